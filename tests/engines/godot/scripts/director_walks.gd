extends SceneTree
## Plays walks in the form of the conformance vectors: through the bare director, or through its node and a camera.

const DirectorNode = preload("res://addons/camon/director/camon_director.gd")
const Director = preload("res://addons/camon/director/director.gd")
const LevelFile = preload("res://addons/camon/director/level_file.gd")
const Placement = preload("res://addons/camon/director/placement.gd")
const Situation = preload("res://addons/camon/director/situation.gd")
const Vec = preload("res://addons/camon/director/vec.gd")

var _is_cut := false


func _initialize() -> void:
	await process_frame
	var request: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://request.json"))
	var answer := {}
	for key: String in request:
		answer[key] = _through_nodes(request[key]) if request[key].through_nodes else _bare(request[key])
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(answer, "", false, true))
	quit()


func _bare(walk: Dictionary) -> Array:
	var director := Director.new(LevelFile.new(walk.level_file).level)
	var views := []
	for step: Dictionary in walk.steps:
		if step.reset:
			director.reset()
		var situation := Situation.new()
		for seen: Dictionary in step.targets:
			situation.targets[seen.id] = Situation.Sighting.new(_vec(seen.position), seen.airborne, seen.presence)
		for placed: Dictionary in step.platforms:
			var half := deg_to_rad(placed.yaw) / 2.0
			situation.platforms[placed.id] = Placement.new(_vec(placed.position), Vec.new(0, 0, sin(half)), cos(half))
		for switch: Dictionary in step.switches:
			situation.switches[switch.id] = switch.enabled
		situation.events.assign(step.events)
		_steer(situation, step)
		situation.rays = _cast.bind(walk.walls) if walk.walls else Callable()
		var view := director.step(situation, step.seconds, walk.aspect)
		var vectors := [view.position, view.axes.forward, view.axes.up].map(_listed)
		views.append([view.camera, view.is_cut] + vectors + [view.vertical_fov, view.orthographic, view.ortho_height])
	return views


func _steer(situation: Situation, step: Dictionary) -> void:
	situation.look = Vec.new(deg_to_rad(step.look_left), deg_to_rad(step.look_up))
	for ball: Dictionary in step.lock:
		situation.lock = Situation.Lock.new(_vec(ball.centre), ball.radius)
	for blow: Dictionary in step.impulses:
		situation.impulses.append(Situation.Impulse.new(_vec(blow.position), blow.strength, blow.seconds, blow.reach))
	for pose: Dictionary in step.own_camera:
		situation.own_camera = Situation.OwnCamera.new(pose.merged({"position": _vec(pose.position)}, true), false)
	situation.own_blend = step.own_blend
	situation.fov_offset = step.fov_offset
	situation.offset = _vec(step.offset)


func _cast(start: Vec, end: Vec, boxes: Array) -> Situation.Contact:
	var nearest: Situation.Contact = null
	for box: Dictionary in boxes:
		var met := Situation.Contact.new(0.0, null)
		var leaves := 1.0
		for axis: String in ["x", "y", "z"]:
			var way: float = end[axis] - start[axis] if end[axis] != start[axis] else 1e-30
			var shares := [(box.low[axis] - start[axis]) / way, (box.high[axis] - start[axis]) / way]
			if shares.min() > met.share:
				met = Situation.Contact.new(shares.min(), Vec.new())
				met.normal[axis] = -signf(way)
			leaves = minf(leaves, shares.max())
		if met.normal and met.share <= leaves and (not nearest or met.share < nearest.share):
			nearest = met
	return nearest


func _through_nodes(walk: Dictionary) -> Array:
	var screen := SubViewport.new()
	screen.size = Vector2i(roundi(walk.aspect * 10000.0), 10000)
	screen.render_target_update_mode = SubViewport.UPDATE_DISABLED
	root.add_child(screen)
	var director := DirectorNode.new()
	director.update = DirectorNode.Update.MANUAL
	director.level_file = walk.level_file
	director.camera = Camera3D.new()
	director.cut.connect(func() -> void: _is_cut = true)
	screen.add_child(director.camera)
	screen.add_child(director)
	var nodes := {}
	var before := {"events": [], "switches": []}
	var views := []
	for step: Dictionary in walk.steps:
		_move_nodes(director, step, nodes)
		_call_methods(director, step, before)
		before = step
		_is_cut = false
		director.step(step.seconds)
		var camera := director.camera
		var vectors := [camera.position, -camera.basis.z, camera.basis.y].map(Vec.from_godot).map(_listed)
		var is_orthographic := camera.projection == Camera3D.PROJECTION_ORTHOGONAL
		views.append([director.camera_id, _is_cut] + vectors + [camera.fov, is_orthographic, camera.size])
	screen.free()
	return views


func _move_nodes(director: DirectorNode, step: Dictionary, nodes: Dictionary) -> void:
	var ids: Array = (step.targets + step.platforms).map(func(item: Dictionary) -> String: return item.id)
	for id: String in nodes.keys():
		if id not in ids:
			director.call(nodes[id].get_meta("binder"), id, null)
			nodes.erase(id)
	for item: Dictionary in step.targets + step.platforms:
		if not nodes.has(item.id):
			nodes[item.id] = Node3D.new()
			director.add_child(nodes[item.id])
			nodes[item.id].set_meta("binder", "bind_platform" if item.has("yaw") else "bind_target")
			director.call(nodes[item.id].get_meta("binder"), item.id, nodes[item.id])
		nodes[item.id].position = _vec(item.position).to_godot()
		nodes[item.id].rotation_degrees.y = item.get("yaw", 0.0)


func _call_methods(director: DirectorNode, step: Dictionary, before: Dictionary) -> void:
	if step.reset:
		director.reset()
	for seen: Dictionary in step.targets:
		director.set_airborne(seen.id, seen.airborne)
		director.set_presence(seen.id, seen.presence)
	for switch: Dictionary in step.switches:
		director.set_enabled(switch.id, switch.enabled)
	for event: String in before.events + step.events:
		director.set_event(event, event in step.events)


func _vec(parts: Dictionary) -> Vec:
	return Vec.new(parts.x, parts.y, parts.z)


func _listed(vector: Vec) -> Array:
	return [vector.x, vector.y, vector.z]
