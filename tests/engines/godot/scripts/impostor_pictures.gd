extends SceneTree
## Renders each requested stage to res://pictures/NAME.png, in a world of its own.

var _answer := {}
var _kept: Array[RefCounted] = []  # else each stage would load its textures and compile its shaders again


func _initialize() -> void:
	root.size = Vector2i(64, 64)
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	DirAccess.make_dir_absolute("res://pictures")
	await process_frame
	var stages: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://request.json"))
	for name: String in stages:
		await _photograph(name, stages[name])
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(_answer))
	quit()


func _photograph(name: String, stage: Dictionary) -> void:
	var viewport := SubViewport.new()
	viewport.size = Vector2i(stage.size, stage.size)
	viewport.size_2d_override = Vector2i.ONE * stage.get("size_2d", 0)
	viewport.size_2d_override_stretch = stage.has("size_2d")
	viewport.own_world_3d = true
	viewport.transparent_bg = true
	viewport.mesh_lod_threshold = 0
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(viewport)
	var camera := _camera(stage.camera)
	viewport.add_child(camera)
	var nodes := {}
	for thing: Dictionary in stage.things:
		var node := _node(thing, nodes)
		nodes[thing.get("id", "")] = node
		viewport.add_child(node)
		_act(node, thing)
	for pose: Array in stage.get("earlier_poses", []) + [stage.camera.pose]:
		camera.transform = _transform(pose)
		await process_frame
		await RenderingServer.frame_post_draw
	viewport.get_texture().get_image().save_png("res://pictures/%s.png" % name)
	_answer[name] = stage.get("reads", []).map(_read.bind(nodes, viewport))
	viewport.free()


## A node's property, what one of its methods returns, or the number of draw calls.
func _read(wanted: Array, nodes: Dictionary, viewport: Viewport) -> Variant:
	if wanted == ["draw calls"]:
		return viewport.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)
	var node: Node = nodes[wanted[0]]
	return node.call(wanted[1]) if node.has_method(wanted[1]) else node.get_indexed(wanted[1])


func _camera(lens: Dictionary) -> Camera3D:
	var camera := Camera3D.new()
	if lens.has("fov"):
		camera.set_perspective(lens.fov, 0.1, lens.get("far", 500))
	else:
		camera.set_orthogonal(lens.width, 0.1, 60)
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.3, 0.3, 0.3)
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	return camera


func _node(thing: Dictionary, nodes: Dictionary) -> Node3D:
	var node: Node3D
	if thing.kind.ends_with(".glb"):
		_kept.append(load(thing.kind))
		node = _kept[-1].instantiate()
	elif thing.kind == "impostor":
		node = CamOnImpostor.new()
	elif thing.kind == "crowd":
		node = CamOnCrowd.new()
	else:
		node = ClassDB.instantiate(thing.kind)
	for property: String in thing.get("set", {}):
		var value: Variant = _value(thing.set[property], nodes)
		if property == "transforms":
			value = Array(value, TYPE_TRANSFORM3D, "", null)
		node.set(property, value)
	return node


func _act(node: Node3D, thing: Dictionary) -> void:
	if thing.has("clip"):
		var player: AnimationPlayer = node.get_node("AnimationPlayer")
		player.play(thing.clip)
		player.seek(thing.time, true)
		player.pause()
	if thing.has("shader"):
		var material := ShaderMaterial.new()
		material.shader = Shader.new()
		material.shader.code = thing.shader
		for part: MeshInstance3D in node.find_children("*", "MeshInstance3D"):
			part.material_override = material
	for call: Array in thing.get("calls", []):
		node.callv(call[0], _value(call.slice(1), {}))
	if node is CamOnImpostor or node is CamOnCrowd:
		_kept.append(node._atlas)


## JSON has no colours, scenes, transforms or nodes, so they come as objects with one key.
func _value(value: Variant, nodes: Dictionary) -> Variant:
	if value is Array:
		return value.map(_value.bind(nodes))
	if value is not Dictionary:
		return value
	if value.has("colour"):
		return Color(value.colour)
	if value.has("scene"):
		return load(value.scene)
	if value.has("pose"):
		return _transform(value.pose)
	return nodes[value.node].get_node(value.get("path", "."))


func _transform(rows: Array) -> Transform3D:
	var columns := range(4).map(func(at: int) -> Vector3: return Vector3(rows[0][at], rows[1][at], rows[2][at]))
	return Transform3D(columns[0], columns[1], columns[2], columns[3])
