extends SceneTree
## Plays the level of test_godot_playing.py as a game would, and answers with what it saw.

var _level: Node
var _director: CamOnDirector
var _seen := {"finished": []}


func _initialize() -> void:
	_level = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
	_director = _level.get_node("Director")
	_director.cutscene_finished.connect(func(shot: String) -> void: _seen.finished.append(shot))
	root.add_child(_level)
	await _note("start", 2)
	await _note("waited", 28)
	_level.get_node("Overlay").visible = true
	_director.look(Vector2(PI, 0.0))
	await _note("turned", 150)
	_seen.overlay = _level.get_node("Overlay").get_child(0).text
	_press("W", true)
	await _note("walking", 20)
	await _note("walking on", 4)
	_press("W", false)
	await _note("stopped", 30)
	_director.lock_on(_level.find_child("Lift"))
	await _note("locked", 90)
	_director.lock_on(null)
	_seen.refused = not _director.play_cutscene("No Such Shot")
	_director.play_cutscene("Arrival")
	await _note("cutscene", 31)
	await _note("after", 120)
	var own := Camera3D.new()
	_level.add_child(own)
	own.position = Vector3(0, 9, 0)
	_director.blend_to(own, 0.2)
	await _note("own", 20)
	_director.add_impulse(Vector3.ZERO, 5.0)
	await _note("shaken", 2)
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(_seen))
	quit()


func _note(moment: String, frames: int) -> void:
	for frame in frames:
		await physics_frame
	var model := _level.get_node("Player/Figure/Model")
	var skeleton: Skeleton3D = model.find_children("*", "Skeleton3D")[0]
	var bones := {}
	for bone: String in ["Head", "Foot.L"]:
		bones[bone] = _listed(
			skeleton.global_transform * skeleton.get_bone_global_pose(skeleton.find_bone(bone)).origin
		)
	_seen[moment] = (
		bones
		. merged(
			{
				"eye": _listed(_director.camera.global_position),
				"forward": _listed(-_director.camera.global_basis.z),
				"player": _listed(_level.get_node("Player").position),
				"lift": _listed(_level.find_child("Lift").global_position),
				"clip": model.get_node("AnimationPlayer").assigned_animation,
			}
		)
	)


func _press(key: String, is_down: bool) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = OS.find_keycode_from_string(key)
	event.pressed = is_down
	Input.parse_input_event(event)
	Input.flush_buffered_events()


func _listed(vector: Vector3) -> Array:
	return [vector.x, -vector.z, vector.y]
