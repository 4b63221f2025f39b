extends RefCounted
## Finds nodes by the names that their objects had in Blender.

var _nodes: Dictionary[String, Array] = {}


func _init(root: Node) -> void:
	var waiting := root.get_children()
	for node in waiting:  # It grows meanwhile, so that nodes nearer the root come first.
		waiting.append_array(node.get_children())
		if node is Node3D:
			_nodes.get_or_add(node.name, []).append(node)


## The node of a target or a platform, or null. Of several with its name, it is the nearest to where the item was.
func find_item(item: Dictionary, position: Vector3) -> Node3D:
	var own: String = item.node if item.get("node") else item.name
	var found := _find(item.name.rsplit("/", true, 1)[0] + "/" + own) if "/" in item.id else []
	var nearest: Node3D = null
	var least := INF
	for node: Node3D in found if found else _find(own):
		var distance := node.global_position.distance_to(position)
		if distance < least - 0.001:
			least = distance
			nearest = node
	return nearest


## An object in a collection instance is named "Instance/Object".
func _find(blender_name: String) -> Array:
	var found: Array = _nodes.get(blender_name.validate_node_name(), [])
	if found or "/" not in blender_name:
		return found
	var split := blender_name.rsplit("/", true, 1)
	for instance: Node in _find(split[0]):
		found.append_array(_find(split[1]).filter(instance.is_ancestor_of))
	return found
