extends SceneTree
## Runs the project's main scene, presses keys, and notes the player and the camera after each physics frame.

var _changes := []


func _initialize() -> void:
	var request: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://request.json"))
	var level: Node = (
		load(request.get("scene", ProjectSettings.get_setting("application/run/main_scene"))).instantiate()
	)
	var director: CamOnDirector = level.get_node("Director")
	var player: CharacterBody3D = level.get_node("Player")
	director.camera_changed.connect(func(id: String, _previous: String) -> void: _changes.append(id))
	root.add_child(level)
	await physics_frame
	var legs := []
	for leg: Dictionary in request.legs:
		if leg.has("from"):
			player.position = _vector(leg.from)
			director.reset()
		await _hold([], 2 if leg.has("from") else 0)
		var moved: Node3D = level.find_child(leg.moves) if leg.has("moves") else null
		var frames := []
		for frame: int in leg.frames:
			if moved:
				moved.position += _vector(leg.by) / leg.frames
			await _hold(leg.get("keys", []), 1)
			var places := [_listed(player.position), _listed(director.camera.position)]
			frames.append(places + [player.is_on_floor(), director.camera_id])
		legs.append(frames)
	var answer := {"legs": legs, "changes": _changes, "title": ProjectSettings.get_setting("application/config/name")}
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(answer))
	quit()


func _hold(keys: Array, frames: int) -> void:
	for key: String in ["W", "A", "S", "D", "Space"]:
		var event := InputEventKey.new()
		event.physical_keycode = OS.find_keycode_from_string(key)
		event.pressed = key in keys
		Input.parse_input_event(event)
	Input.flush_buffered_events()
	for frame in frames:
		await physics_frame


## Requests and answers are in Blender's axes.
func _vector(parts: Array) -> Vector3:
	return Vector3(parts[0], parts[2], -parts[1])


func _listed(vector: Vector3) -> Array:
	return [vector.x, -vector.z, vector.y]
