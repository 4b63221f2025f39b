extends Node3D
## The meshes of a crowd's near members, if they hold still. Each part of the model is one MultiMesh for all of them.

const TintPasses := preload("tint_passes.gd")

var _places_in_model: Dictionary[MultiMesh, Transform3D] = {}


## `tinted_material` is as TintPasses takes it, or null for no tints.
func _init(scene: PackedScene, tinted_material: Variant) -> void:
	var model := scene.instantiate()
	if tinted_material != null:
		TintPasses.new(model, tinted_material)
	physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF  # a slot passes from one member to another
	_add_parts(model, Transform3D.IDENTITY)
	model.free()


func show_at(places: Dictionary[int, Transform3D], tint_of: Callable) -> void:
	for copies in _places_in_model:
		if copies.instance_count != places.size():
			copies.instance_count = places.size()
		var slot := 0
		for member in places:
			copies.set_instance_transform(slot, places[member] * _places_in_model[copies])
			copies.set_instance_custom_data(slot, tint_of.call(member).srgb_to_linear().inverted())
			copies.set_instance_color(slot, Color.WHITE)
			slot += 1


func _add_parts(node: Node, above: Transform3D) -> void:
	if node is Node3D and not node.visible:
		return
	var place: Transform3D = above * node.transform if node is Node3D else above
	if node is MeshInstance3D and node.mesh:
		var part := MultiMeshInstance3D.new()
		part.multimesh = MultiMesh.new()
		part.multimesh.transform_format = MultiMesh.TRANSFORM_3D
		part.multimesh.use_custom_data = true
		part.multimesh.use_colors = true  # or the Compatibility renderer would take vertex colours for black
		part.multimesh.mesh = _with_own_materials(node)
		part.material_override = node.material_override
		_places_in_model[part.multimesh] = place
		add_child(part)
	for child in node.get_children():
		_add_parts(child, place)


## A MultiMesh has no materials of its own for single surfaces, so a copy of the mesh gets them.
static func _with_own_materials(node: MeshInstance3D) -> Mesh:
	var mesh := node.mesh
	for surface in node.get_surface_override_material_count():
		if node.get_surface_override_material(surface):
			mesh = mesh.duplicate() if mesh == node.mesh else mesh
			mesh.surface_set_material(surface, node.get_surface_override_material(surface))
	return mesh
