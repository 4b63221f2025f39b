extends SceneTree
## Gives each level file in the request to a director node, and answers with its complaint or its first view.

const DirectorNode = preload("res://addons/camon/director/camon_director.gd")


func _initialize() -> void:
	await process_frame
	var director := DirectorNode.new()
	director.update = DirectorNode.Update.MANUAL
	director.player = Node3D.new()
	director.camera = Camera3D.new()
	for node: Node in [director.player, director.camera, director]:
		root.add_child(node)
	var answer := {}
	for path: String in JSON.parse_string(FileAccess.get_file_as_string("res://request.json")):
		var is_loaded := director.load_level(path)
		director.step(0.1)
		answer[path] = {"error": director.error, "camera": director.camera_id}
		if is_loaded:
			answer[path].name = director.get_item_name(director.camera_id)
			answer[path].view = var_to_str([director.camera.transform, director.camera.fov])
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(answer))
	quit()
