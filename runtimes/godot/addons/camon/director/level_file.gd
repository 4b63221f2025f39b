extends RefCounted
## Reads NAME.camon.json, with the rules that its schema cannot state.

const JsonFile = preload("../json/json_file.gd")
const Level = preload("level.gd")
const Vec = preload("vec.gd")
const SCHEMA: JSON = preload("level.schema.json")

## For each place that holds an id, the lists in which it may be found.
const REFERENCES := {
	"player": ["targets"],
	"default_camera": ["cameras"],
	"groups.members.target": ["targets"],
	"rails.platform": ["platforms"],
	"rails.boss": ["targets"],
	"rails.extras": ["groups"],
	"cameras.platform": ["platforms"],
	"cameras.target": ["targets", "groups"],
	"cameras.transitions.source": ["cameras"],
	"cameras.dynamics.rail": ["rails"],
	"zones.platform": ["platforms"],
	"zones.camera": ["cameras"],
	"gradients.platform": ["platforms"],
	"gradients.start_camera": ["cameras"],
	"gradients.end_camera": ["cameras"],
	"paintings.platform": ["platforms"],
	"paintings.layers.camera": ["cameras"],
}

var level: Level  ## Null if the file was refused.
var error := ""  ## Why it was, and what to do.


func _init(path: String) -> void:
	var file := JsonFile.new(path, SCHEMA.data, "export")
	if file.decode({"Vector": _in_blender_axes.bind(str(file.data.get("axes")))}):
		var read := Level.new(file.data)
		var faults := _faults(read)
		if faults:
			file.refuse(faults[0])
		elif read.data.cameras.is_empty():
			file.error = "'%s' has no game camera. Add a zone with a camera, and export again." % path
		else:
			level = read
	error = file.error


static func _in_blender_axes(parts: Dictionary, axes: String) -> Vec:
	match axes:
		"gltf":
			return Vec.new(parts.x, -parts.z, parts.y)
		"unity":
			return Vec.new(-parts.x, -parts.z, parts.y)
		"unreal":
			return Vec.new(parts.x, -parts.y, parts.z)
	return Vec.new(parts.x, parts.y, parts.z)


static func _faults(read: Level) -> Array[String]:
	var faults: Array[String] = []
	for list in Level.LISTS:
		for index: int in read.data[list].size():
			var item: Dictionary = read.data[list][index]
			var place := "%s[%d]" % [list, index]
			if not item.id or not is_same(read.items[item.id], item):
				faults.append("%s.id must be unique and not empty, but is '%s'" % [place, item.id])
			if list in Level.REGIONS:
				faults.append_array(_mesh_faults(item, place))
	for place: String in REFERENCES:
		for id: String in _values_at(read.data, place):
			if id and read.lists.get(id, "") not in REFERENCES[place]:
				faults.append("%s is '%s', which is no id among the %s" % [place, id, " or ".join(REFERENCES[place])])
	return faults


static func _mesh_faults(region: Dictionary, place: String) -> Array[String]:
	var count: int = region.vertices.size()
	var triangles: Array = region.triangles
	if triangles.size() % 3 != 0 or (triangles and triangles.max() >= count):
		return ["%s.triangles must hold three numbers below %d for each triangle" % [place, count]]
	for layer: Dictionary in region.get("layers", []):
		if layer.weights.size() != count:
			return ["%s.layers must hold one weight for each of %d vertices" % [place, count]]
	return []


static func _values_at(data: Dictionary, place: String) -> Array:
	var values := [data]
	for key in place.split("."):
		var inner := []
		for record: Dictionary in values:
			inner.append_array(record[key] if record[key] is Array else [record[key]])
		values = inner
	return values
