extends RefCounted
## A level's items by id. Each is a dictionary with all the keys of the level file, and vectors in Blender's axes.

const Vec = preload("vec.gd")

const REGIONS: Array[String] = ["zones", "gradients", "paintings"]
const LISTS: Array[String] = ["targets", "groups", "platforms", "rails", "cameras", "zones", "gradients", "paintings"]

var data: Dictionary
var aspect: float
var player: Dictionary
var avoids_walls := false
var has_orbit := false
var items: Dictionary[String, Dictionary] = {}
var lists: Dictionary[String, String] = {}  ## The list that holds each id.


func _init(decoded: Dictionary) -> void:
	data = decoded
	aspect = data.aspect
	for list in LISTS:
		for item: Dictionary in data[list]:
			items[item.id] = item
			lists[item.id] = list
	for camera: Dictionary in data.cameras:
		has_orbit = has_orbit or camera.kind == "orbit"
		avoids_walls = (
			avoids_walls or (camera.kind in ["dynamic", "orbit"] and camera.walls.avoids and not camera.orthographic)
		)
	player = items.get(data.player, {"id": "", "node": "", "position": Vec.new(), "offset": Vec.new(), "radius": 0.5})


func is_among(list: String, id: String) -> bool:
	return lists.get(id, "") == list


## The id of the item in one of those lists that has this id, or else this name; "" if there is none.
func find(id_or_name: String, among: Array[String]) -> String:
	if lists.get(id_or_name, "") in among:
		return id_or_name
	for list in among:
		for item: Dictionary in data[list]:
			if item.name == id_or_name:
				return item.id
	return ""


func custom_properties(id: String) -> Dictionary:
	var found := {}
	for property: Dictionary in items[id].properties:
		found[property.name] = _value_of(property)
	return found


static func _value_of(property: Dictionary) -> Variant:
	var type: String = property.type
	if type == "text":
		return property.text
	if type == "json":
		var json := JSON.new()
		return json.data if json.parse(property.text) == OK else property.text
	var wanted: int = {"bool": TYPE_BOOL, "int": TYPE_INT, "float": TYPE_FLOAT}[type.trim_suffix("s")]
	var values: Array = property.numbers.map(func(number: float) -> Variant: return type_convert(number, wanted))
	if type.ends_with("s"):
		return values
	return values[0] if values else type_convert(0, wanted)
