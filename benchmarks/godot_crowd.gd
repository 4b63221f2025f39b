extends SceneTree
## Times a field of walking knights as meshes and as impostors. godot_crowd.py runs it.

const SPACING := 2.2
const WARM_UP := 2

var _request: Dictionary
var _viewport := SubViewport.new()
var _sun := DirectionalLight3D.new()


func _initialize() -> void:
	_request = JSON.parse_string(FileAccess.get_file_as_string("res://request.json"))
	root.size = Vector2i(64, 64)
	await process_frame
	_build_stage()
	var answer := {"device": RenderingServer.get_video_adapter_name(), "rows": []}
	var makers := {"Empty field": Node3D.new, "Meshes": _meshes, "CamOnImpostor nodes": _nodes, "CamOnCrowd": _crowd}
	makers["CamOnCrowd without depth"] = _crowd.bind(false)
	for label: String in makers:
		var knights: Node3D = makers[label].call()
		_viewport.add_child(knights)
		var row := {"label": label}
		for shadows: bool in [false, true]:
			_sun.shadow_enabled = shadows
			row["shadows" if shadows else "plain"] = await _measure()
		answer.rows.append(row)
		knights.free()
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(answer))
	quit()


func _build_stage() -> void:
	_viewport.size = Vector2i(_request.width, _request.height)
	_viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(_viewport)
	var camera := Camera3D.new()
	camera.fov = 45
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(0.6, 0.7, 0.85)
	camera.environment.ambient_light_energy = 0.5
	var ground := CSGBox3D.new()
	ground.size = Vector3(400, 1, 400)
	ground.position.y = -0.5
	ground.material = StandardMaterial3D.new()
	ground.material.albedo_color = Color(0.25, 0.35, 0.2)
	_sun.rotation_degrees = Vector3(-45, 50, 0)
	_sun.light_energy = 0.7
	for node: Node3D in [camera, ground, _sun]:
		_viewport.add_child(node)
	camera.look_at_from_position(Vector3(0, 16, 28), Vector3(0, 0, -16))


## A wedge that fills the view, so that none is culled.
func _places() -> Array[Transform3D]:
	var places: Array[Transform3D] = []
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var row := 0
	while places.size() < _request.count:
		var aside := int(8 + 0.62 * row)
		for column in range(-aside, aside + 1):
			var at := Vector3(column + random.randf_range(-0.2, 0.2), 0, -row) * SPACING
			places.append(Transform3D(Basis(Vector3.UP, random.randf_range(-1, 1)), at))
		row += 1
	return places.slice(0, _request.count)


func _phase(member: int) -> float:
	return fposmod(member * 0.618, 1)


func _meshes() -> Node3D:
	var holder := Node3D.new()
	var scene: PackedScene = load(_request.mesh)
	for place in _places():
		var knight: Node3D = scene.instantiate()
		var player: AnimationPlayer = knight.get_node("AnimationPlayer")
		var walk := player.get_animation(_request.clip)
		walk.loop_mode = Animation.LOOP_LINEAR
		player.play(_request.clip)
		player.ready.connect(player.seek.bind(_phase(holder.get_child_count()) * walk.length))
		knight.transform = place
		holder.add_child(knight)
	return holder


func _nodes() -> Node3D:
	var holder := Node3D.new()
	for place in _places():
		var knight := CamOnImpostor.new()
		knight.file = _request.impostor
		knight.phase = _phase(holder.get_child_count())
		knight.transform = place
		holder.add_child(knight)
	return holder


func _crowd(uses_depth := true) -> Node3D:
	var crowd := CamOnCrowd.new()
	crowd.use_depth = uses_depth
	crowd.file = _request.impostor
	crowd.transforms = _places()
	crowd.phases = range(_request.count).map(_phase)
	return crowd


## Reading the picture back makes each frame wait until it has really been drawn.
func _measure() -> Dictionary:
	var milliseconds: Array[float] = []
	for frame: int in WARM_UP + _request.frames:
		var began := Time.get_ticks_usec()
		await RenderingServer.frame_post_draw
		_viewport.get_texture().get_image()
		milliseconds.append((Time.get_ticks_usec() - began) / 1000.0)
	var seen := Viewport.RENDER_INFO_TYPE_VISIBLE
	return {
		"milliseconds": milliseconds.slice(WARM_UP),
		"draw_calls": _viewport.get_render_info(seen, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME),
		"triangles": _viewport.get_render_info(seen, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME),
	}
