extends RefCounted
## Godot's physics as the ray query of cameras that avoid walls. Characters and targets are no walls.

const Situation = preload("situation.gd")
const Vec = preload("vec.gd")

var _query := PhysicsRayQueryParameters3D.new()
var _physics: PhysicsDirectSpaceState3D
var _to_world: Transform3D
var _is_target: Callable
var _walls: Dictionary[int, bool] = {}


## `is_target` tells whether a node belongs to one of the level's targets.
func _init(is_target: Callable) -> void:
	_is_target = is_target


## Call before each step.
func prepare(world: World3D, to_world: Transform3D, mask: int) -> void:
	_physics = world.direct_space_state
	_to_world = to_world
	_query.collision_mask = mask


## Call when a target has been bound.
func forget() -> void:
	_walls.clear()
	_query.exclude = []


func cast(start: Vec, end: Vec) -> Situation.Contact:
	_query.from = _to_world * start.to_godot()
	_query.to = _to_world * end.to_godot()
	var hit := _physics.intersect_ray(_query)
	while hit and not _walls.has(hit.collider_id):
		if hit.collider is CharacterBody3D or (hit.collider is Node and _is_target.call(hit.collider)):
			_query.exclude += [hit.rid]
			hit = _physics.intersect_ray(_query)
		else:
			_walls[hit.collider_id] = true
	if not hit:
		return null
	var line := _query.to - _query.from
	var normal: Vector3 = -hit.normal if hit.normal.dot(line) > 0.0 else hit.normal
	var share: float = (hit.position - _query.from).length() / maxf(line.length(), 1e-9)
	return Situation.Contact.new(minf(share, 1.0), Vec.from_godot((normal * _to_world.basis).normalized()))
