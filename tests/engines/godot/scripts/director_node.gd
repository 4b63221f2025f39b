extends SceneTree
## Uses the director node as a game would, on the level of test_godot_director.py, and answers with what it saw.

const DirectorNode = preload("res://addons/camon/director/camon_director.gd")

var _seen := {}
var _signals := []
var _director := DirectorNode.new()
var _level := Node3D.new()


func _initialize() -> void:
	await process_frame
	root.add_child(_level)
	_director.update = DirectorNode.Update.MANUAL
	_director.camera_changed.connect(func(id: String, previous: String) -> void: _signals.append([id, previous]))
	_director.cut.connect(func() -> void: _signals.append("cut"))
	root.add_child(_director)
	_set_up()
	_switch()
	_follow_nodes()
	await _run_by_itself()
	await _draw_between_ticks()
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(_seen))
	quit()


func _set_up() -> void:
	_note("no level")
	_director.level_file = "res://game.camon.json"
	_add(Node3D.new(), "Lift.001", _level, Vector3(500, 0, 0))
	_add(Node3D.new(), "Lift.001", _add(Node3D.new(), "Tower", _level), Vector3(100, 0, 0))
	_add(Node3D.new(), "Cart", _level, Vector3(200, 0, 0))
	_add(Node3D.new(), "Cart", _add(Node3D.new(), "Wing", _level), Vector3(300, 0, 0))
	var skeleton: Skeleton3D = _add(Skeleton3D.new(), "Skeleton3D", _add(Node3D.new(), "Ogre", _level, Vector3.UP))
	skeleton.add_bone("rig_Head")
	skeleton.set_bone_pose_position(0, Vector3(3, 2, 0))
	_note("no camera")
	_director.camera = _add(Camera3D.new(), "Camera", root)
	_note("no player")
	_add(Node3D.new(), "Hero", _level, Vector3(-5, 0, 0))
	_director.bind_by_name()
	_note("start")
	_seen.properties = var_to_str(_director.get_custom_properties("West Wing"))


func _switch() -> void:
	_level.get_node("Hero").position.x = 5.0
	_note("east")
	_director.set_enabled("Secret", true)
	_note("secret")
	_director.set_enabled("secret", false)
	_director.set_enabled("No Such Zone", false)
	_director.trigger("no such event")
	_director.trigger("roar")
	_note("roar")
	_note("roaring", 0.8)
	_note("roared", 0.3)
	_director.set_event("map", true)
	_note("map", 2.0)
	_director.set_event("map", false)
	_note("no map")
	_director.step(-1.0)
	_director.reset()
	_note("reset")


func _follow_nodes() -> void:
	_level.get_node("Hero").position.x = 25.0
	_note("fight")
	_level.get_node("Ogre").free()
	_note("won", 0.1)
	_level.get_node("Hero").position.x = 300.0
	_note("cart")
	var lift: Node3D = _level.get_node("Tower/Lift_001")
	lift.position.y = 10.0
	lift.rotation_degrees = Vector3(20, 90, 0)
	_level.get_node("Hero").position = lift.position
	_note("lift")
	_level.transform = Transform3D(Basis(Vector3.UP, PI), Vector3(0, 7, 0))
	_director.level_root = _level
	_note("moved level")


func _run_by_itself() -> void:
	for update: int in [DirectorNode.Update.PHYSICS, DirectorNode.Update.IDLE]:
		_director.update = update
		_director.player = _add(Node3D.new(), "Other", _level, Vector3(10 * update - 5, 0, 0))
		for frame in 3:
			await physics_frame
		_seen["update %d" % update] = _director.camera_id


## Frames come faster than physics ticks, and the camera rides a lift that moves on every frame.
func _draw_between_ticks() -> void:
	physics_interpolation = true
	Engine.physics_ticks_per_second = 25
	var lift: Node3D = _level.get_node("Tower/Lift_001")
	lift.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	_director.player = _add(Node3D.new(), "Rider", lift)
	_seen.lags = []
	for frame in 8:
		lift.position.y += 1.0
		await process_frame
		await create_timer(0.0).timeout  # Timers run after the nodes.
		_seen.lags.append(_director.camera.get_camera_transform().origin.distance_to(_director.camera.position))


func _note(moment: String, seconds := 0.0) -> void:
	_director.step(seconds)
	_seen[moment] = {"camera": _director.camera_id, "error": _director.error, "signals": _signals}
	_signals = []
	if not _director.error:
		var placed := _director.camera.global_transform
		_seen[moment].regions = _director.get_regions()
		_seen[moment].eye = [placed.origin.x, -placed.origin.z, placed.origin.y]
		_seen[moment].forward = [-placed.basis.z.x, placed.basis.z.z, -placed.basis.z.y]


func _add(node: Node3D, title: String, parent: Node, position := Vector3.ZERO) -> Node3D:
	node.name = title
	node.position = position
	parent.add_child(node)
	return node
