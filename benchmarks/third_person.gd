extends SceneTree
## Takes the player of an exported level along a walk, with a scripted stick, under CamOn's camera and a SpringArm3D.

const SECONDS := 1.0 / 60.0

var _request: Dictionary
var _yaw := 0.0
var _idle := INF


func _initialize() -> void:
	_request = JSON.parse_string(FileAccess.get_file_as_string("res://request.json"))
	var level: Node = load(_request.scene).instantiate()
	var director: CamOnDirector = level.get_node("Director")
	var player: CharacterBody3D = level.get_node("Player")
	director.update = CamOnDirector.Update.MANUAL
	root.size = Vector2i(1280, 720)
	root.add_child(level)
	await physics_frame
	player.set_physics_process(false)
	await physics_frame
	director.step(0.0)
	var arm := _spring_arm(level, player, director)
	var cameras: Array[Camera3D] = [director.camera, arm.get_child(0)]
	var rows := [[], []]
	var times := []
	var cuts := []
	director.cut.connect(func() -> void: cuts.append(true))
	for frame: int in _request.walk.size():
		var place := Vector3(_request.walk[frame][0], _request.walk[frame][2], -_request.walk[frame][1])
		var stick: float = _request.stick[int(frame * SECONDS) % _request.stick.size()]
		_swing(arm, place - player.position, stick)
		player.position = place
		arm.position = place + Vector3.UP * 0.65 * player.height
		director.look(Vector2(-stick * SECONDS, 0.0))
		var began := Time.get_ticks_usec()
		director.step(SECONDS)
		times.append((Time.get_ticks_usec() - began) / 1000.0)
		await physics_frame
		for index in 2:
			rows[index].append(
				[_seen(cameras[index], player), cameras[index].global_position.distance_to(arm.position)]
			)
	var answer := {"camon": rows[0], "arm": rows[1], "times": times, "cuts": cuts.size()}
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(answer))
	quit()


## With the same length, tilt and lens, and a ball for its shape.
func _spring_arm(level: Node, player: CharacterBody3D, director: CamOnDirector) -> SpringArm3D:
	var settings: Dictionary = director.level.items[director.camera_id]
	var arm := SpringArm3D.new()
	arm.shape = SphereShape3D.new()
	arm.shape.radius = 0.2
	arm.spring_length = settings.orbit.distance
	arm.rotation.x = deg_to_rad(settings.pose.pitch)
	arm.add_excluded_object(player.get_rid())
	arm.add_child(Camera3D.new())
	arm.get_child(0).fov = settings.pose.vertical_fov
	level.add_child(arm)
	_yaw = deg_to_rad(settings.pose.yaw)
	return arm


## It recentres as CamOn's orbit does.
func _swing(arm: SpringArm3D, moved: Vector3, stick: float) -> void:
	_idle = 0.0 if stick else _idle + SECONDS
	var pull := 2.0 * clampf(_idle - 1.5, 0.0, 1.0) / arm.spring_length
	_yaw += stick * SECONDS - pull * (moved.x * cos(_yaw) - moved.z * sin(_yaw))
	arm.rotation.y = _yaw


## The share of ten points up the player's middle that are in frame and in sight.
func _seen(camera: Camera3D, player: CharacterBody3D) -> float:
	var seen := 0.0
	for index in 10:
		var point: Vector3 = player.position + Vector3.UP * player.height * (index + 0.5) / 10.0
		var query := PhysicsRayQueryParameters3D.create(camera.global_position, point, 1, [player.get_rid()])
		if camera.is_position_in_frustum(point) and not player.get_world_3d().direct_space_state.intersect_ray(query):
			seen += 0.1
	return seen
