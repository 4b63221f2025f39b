extends SceneTree
## Saves a frame of each scene in the request, at the size given for it.


func _initialize() -> void:
	var request: Array = JSON.parse_string(FileAccess.get_file_as_string("res://request.json"))
	var pictures := []
	for wanted: Dictionary in request:
		var screen := SubViewport.new()
		screen.size = Vector2i(wanted.width, wanted.height)
		screen.own_world_3d = true
		screen.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		screen.add_child(load(wanted.scene).instantiate())
		root.add_child(screen)
		for frame in 2:
			await RenderingServer.frame_post_draw
		pictures.append("frame%d.png" % pictures.size())
		screen.get_texture().get_image().save_png("res://" + pictures[-1])
		screen.queue_free()
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(pictures))
	quit()
