extends SceneTree
## Gives each requested file to a node, and answers with the errors that this pushed.


class Listener:
	extends Logger

	var errors := PackedStringArray()

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		_rationale: String,
		_notifies: bool,
		_type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		errors.append(code)


func _initialize() -> void:
	await process_frame
	var listener := Listener.new()
	OS.add_logger(listener)
	var request: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://request.json"))
	var answer := {"classes": ProjectSettings.get_global_class_list()}
	for name: String in request:
		listener.errors.clear()
		var node: Node3D = CamOnCrowd.new() if request[name].has("member") else CamOnImpostor.new()
		node.file = request[name].file
		node.set("clip", request[name].get("clip", ""))
		root.add_child(node)
		if node is CamOnCrowd:
			node.play_member(request[name].member, "")
		elif request[name].has("mesh"):
			node.mesh = node.get_node(request[name].mesh)
		elif request[name].has("stops"):
			node.animation_player = _stopped_player(node, request[name].stops)
		await process_frame
		await process_frame
		answer[name] = {"loaded": node.is_loaded(), "clips": node.get_clip_names(), "errors": Array(listener.errors)}
		node.free()
	OS.remove_logger(listener)
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(answer))
	quit()


func _stopped_player(parent: Node, clip: String) -> AnimationPlayer:
	var player := AnimationPlayer.new()
	parent.add_child(player)
	player.add_animation_library("", AnimationLibrary.new())
	player.get_animation_library("").add_animation(clip, Animation.new())
	player.play(clip)
	player.stop()
	return player
