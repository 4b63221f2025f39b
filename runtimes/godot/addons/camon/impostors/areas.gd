extends Node3D
## A crowd's cards, in a MultiMesh for each area of the ground, so that Godot can cull them area by area.

const MOST_AREAS := 16
const LEAST_MEMBERS := 256  # for each area; fewer do not repay a draw call

## For each member, the MultiMesh that has its card, and the card's number there.
var cards_of: Array[MultiMesh] = []
var slot_of := PackedInt32Array()


## Makes room for a card at each of the places. The cards are blank until they are written.
func split(places: Array[Transform3D], card: Mesh) -> void:
	for area in get_children():
		area.free()
	var areas: Dictionary[Vector2i, MultiMesh] = {}
	var counts: Dictionary[MultiMesh, int] = {}
	var ground := _ground_under(places)
	var grid := _grid_for(ground.size, places.size())
	cards_of.resize(places.size())
	slot_of.resize(places.size())
	for member in places.size():
		var at := Vector2(places[member].origin.x, places[member].origin.z)
		var cell := Vector2i((at - ground.position) / ground.size * Vector2(grid))
		if cell not in areas:
			areas[cell] = _add_area(card)
		cards_of[member] = areas[cell]
		slot_of[member] = counts.get(areas[cell], 0)
		counts[areas[cell]] = slot_of[member] + 1
	for cards in counts:
		cards.instance_count = counts[cards]


func set_interpolated(is_interpolated: bool) -> void:
	for area: MultiMeshInstance3D in get_children():
		RenderingServer.multimesh_set_physics_interpolated(area.multimesh.get_rid(), is_interpolated)


func bounds() -> AABB:
	var boxes := get_children().map(func(area: MultiMeshInstance3D) -> AABB: return area.get_aabb())
	return boxes.reduce(func(all: AABB, box: AABB) -> AABB: return all.merge(box)) if boxes else AABB()


func _add_area(card: Mesh) -> MultiMesh:
	var area := MultiMeshInstance3D.new()
	area.multimesh = MultiMesh.new()
	area.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	area.multimesh.use_colors = true
	area.multimesh.use_custom_data = true
	area.multimesh.mesh = card
	add_child(area)
	return area.multimesh


static func _ground_under(places: Array[Transform3D]) -> Rect2:
	var box := AABB(places[0].origin, Vector3.ZERO) if places else AABB()
	for place in places:
		box = box.expand(place.origin)
	return Rect2(box.position.x, box.position.z, box.size.x, box.size.z).grow(1)


## Columns and rows that make the areas about square.
static func _grid_for(size: Vector2, members: int) -> Vector2i:
	var areas := clampi(floori(float(members) / LEAST_MEMBERS), 1, MOST_AREAS)
	var columns := clampi(roundi(sqrt(areas * size.aspect())), 1, areas)
	return Vector2i(columns, floori(float(areas) / columns))
