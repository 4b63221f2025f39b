extends SceneTree
## Moves a member a metre in each physics tick, and notes where each frame draws it.

var _crowds: Dictionary[String, CamOnCrowd] = {}
var _answer := {}
var _ticks := 0


func _initialize() -> void:
	physics_interpolation = true
	Engine.physics_ticks_per_second = 10
	root.size = Vector2i(64, 64)
	for name: String in ["gliding", "reset", "off"]:
		var crowd := CamOnCrowd.new()
		crowd.file = "res://ring/it.impostor.json"
		crowd.transforms = [Transform3D.IDENTITY]
		root.add_child(crowd)
		_crowds[name] = crowd
		_answer[name] = []
	await process_frame
	_crowds.off.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	await process_frame
	physics_frame.connect(_step)
	for _frame in 20:
		await RenderingServer.frame_post_draw
		for name in _crowds:
			var area: MultiMeshInstance3D = _crowds[name].find_children("*", "MultiMeshInstance3D", true, false)[0]
			_answer[name].append(RenderingServer.multimesh_get_buffer(area.get_base())[3])
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(_answer))
	quit()


func _step() -> void:
	_ticks += 1
	for crowd: CamOnCrowd in _crowds.values():
		crowd.move_member(0, Transform3D(Basis.IDENTITY, Vector3(_ticks, 0, 0)))
	_crowds.reset.reset_member_interpolation(0)
