extends SceneTree
## Starts the main scene of an exported game, where no file can be written, and prints its first camera.


func _initialize() -> void:
	var level: Node = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
	root.add_child(level)
	await process_frame
	print("Playing ", level.get_node("Director").camera_id)
	quit()
