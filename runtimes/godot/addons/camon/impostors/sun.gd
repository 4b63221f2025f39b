extends RefCounted
## Finds the sun whose shadows fall on a card. The Compatibility renderer cannot shade a card by its depth, so there
## the shader does that itself, and must be told the direction.

static var _lights: Array[DirectionalLight3D] = []
static var _is_watching := false


## The strongest DirectionalLight3D with shadows in the node's world, or null.
static func shining_on(node: Node3D) -> DirectionalLight3D:
	if not _is_watching:
		_is_watching = true
		node.get_tree().node_added.connect(_notice)
		_lights.assign(node.get_tree().root.find_children("*", "DirectionalLight3D", true, false))
	var strongest: DirectionalLight3D
	for index in range(_lights.size() - 1, -1, -1):
		if not (is_instance_valid(_lights[index]) and _lights[index].is_inside_tree()):
			_lights.remove_at(index)
			continue
		var light := _lights[index]
		var casts := light.shadow_enabled and light.is_visible_in_tree() and light.get_world_3d() == node.get_world_3d()
		if casts and (strongest == null or light.light_energy > strongest.light_energy):
			strongest = light
	return strongest


static func _notice(node: Node) -> void:
	if node is DirectionalLight3D and node not in _lights:
		_lights.append(node)
