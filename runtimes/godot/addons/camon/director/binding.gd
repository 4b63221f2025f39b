extends RefCounted
## The node, or the bone, that stands for a target or a platform.

const Placement = preload("placement.gd")
const Vec = preload("vec.gd")

var _node: Node3D
var _bone := -1
var _body: CharacterBody3D
var _rest: Quaternion
var _turn := Quaternion.IDENTITY


## `to_level` takes the world's space to the level's.
func _init(node: Node3D, to_level: Transform3D) -> void:
	_node = node
	_turn = _turn_of(to_level * _world(false))
	_rest = _turn
	var carrier: Node = node
	while carrier and carrier is not CharacterBody3D:
		carrier = carrier.get_parent()
	_body = carrier


## Follows a bone of the node, or of a skeleton below it. Returns whether there is one.
func attach_to_bone(bone: String) -> bool:
	for skeleton: Node in [_node] + _node.find_children("*", "Skeleton3D", true, false):
		if skeleton is Skeleton3D:
			_bone = skeleton.find_bone(bone.replace(":", "_").replace("/", "_"))  # As Godot's importer spells it.
			if _bone >= 0:
				_node = skeleton
				return true
	return false


## Whether a node is this one, or is carried by it.
func holds(node: Node) -> bool:
	return is_present() and (_node == node or _node.is_ancestor_of(node))


func is_present() -> bool:
	return is_instance_valid(_node) and _node.is_inside_tree()


func is_airborne() -> bool:
	if not is_instance_valid(_body):
		return false
	return _body.motion_mode == CharacterBody3D.MOTION_MODE_GROUNDED and not _body.is_on_floor()


func position(to_level: Transform3D, interpolated: bool) -> Vec:
	return Vec.from_godot(to_level * _world(interpolated).origin)


func placement(to_level: Transform3D, interpolated: bool) -> Placement:
	var now := to_level * _world(interpolated)
	_turn = _turn_of(now)
	var turn := _turn * _rest.inverse()
	return Placement.new(Vec.from_godot(now.origin), Vec.from_godot(Vector3(turn.x, turn.y, turn.z)), turn.w)


## A node that is scaled to nothing keeps the turn that it last had.
func _turn_of(placed: Transform3D) -> Quaternion:
	return placed.basis.get_rotation_quaternion() if absf(placed.basis.determinant()) > 1e-18 else _turn


func _world(interpolated: bool) -> Transform3D:
	var world := _node.get_global_transform_interpolated() if interpolated else _node.global_transform
	return world * (_node as Skeleton3D).get_bone_global_pose(_bone) if _bone >= 0 else world
