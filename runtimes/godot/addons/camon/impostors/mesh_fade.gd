extends RefCounted
## Shows a share of a model's pixels: exactly those that a card with the same `mesh_share` leaves out.
##
## It uses the distance fade of Godot's own materials, on copies that are in place only during the swap.

## The fade's range is made so long that the real distance has no effect, whether to the camera or to a light.
const RANGE := 1e9
## Godot drops a share below 0.001 altogether.
const LEAST_SHARE := 0.002

var _model: Node3D
var _was_visible: bool
var _copies: Dictionary[Material, BaseMaterial3D] = {}
var _slots: Array[Slot] = []


class Slot:
	var node: GeometryInstance3D
	var property: String
	var own: Material
	var drawn: Material

	func _init(holder: GeometryInstance3D, name: String, fallback: Material) -> void:
		node = holder
		property = name
		own = holder.get(name)
		drawn = own if own else fallback


func _init(model: Node3D) -> void:
	_model = model
	_was_visible = model.visible


## Returns the share that is shown. A model that cannot be dithered is shown whole, for any share above 0.
func show_share(share: float) -> float:
	share = 0.0 if share < LEAST_SHARE else share
	if share == 0 or share == 1:
		_restore_materials()
	elif _slots or _replace_materials():
		var place := 0.5 - sin(asin(1 - 2 * share) / 3)  # undoes the fade's smoothstep
		for slot in _slots:
			_copies[slot.drawn].distance_fade_min_distance = -place * RANGE
			_copies[slot.drawn].distance_fade_max_distance = (1 - place) * RANGE
	else:
		share = 1.0
	_model.visible = share > 0
	return share


func release() -> void:
	_restore_materials()
	if is_instance_valid(_model):
		_model.visible = _was_visible


func _replace_materials() -> bool:
	var slots: Array[Slot] = []
	for node: Node in [_model] + _model.find_children("*", "GeometryInstance3D", true, false):
		if node is GeometryInstance3D:
			slots.append_array(_slots_of(node))
	if slots.is_empty() or not slots.all(func(slot: Slot) -> bool: return slot.drawn is BaseMaterial3D):
		return false
	_slots = slots
	_copies.clear()  # the materials may have changed since the last swap
	for slot in slots:
		if slot.drawn not in _copies:
			_copies[slot.drawn] = slot.drawn.duplicate()
			_copies[slot.drawn].distance_fade_mode = BaseMaterial3D.DISTANCE_FADE_PIXEL_DITHER
		slot.node.set(slot.property, _copies[slot.drawn])
	return true


func _restore_materials() -> void:
	for slot in _slots:
		if is_instance_valid(slot.node) and slot.node.get(slot.property) == _copies[slot.drawn]:
			slot.node.set(slot.property, slot.own)
	_slots.clear()


static func _slots_of(node: GeometryInstance3D) -> Array[Slot]:
	if node.material_override or node is not MeshInstance3D:
		return [Slot.new(node, "material_override", null)]
	var slots: Array[Slot] = []
	for surface: int in node.get_surface_override_material_count():
		slots.append(Slot.new(node, "surface_material_override/%d" % surface, node.mesh.surface_get_material(surface)))
	return slots
