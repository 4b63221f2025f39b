extends SceneTree
## Plays an exported level as it is set up, along a walk and with a stick or a mouse, and answers with the eye that
## each frame shows. Godot's --fixed-fps chooses the frame rate.


func _initialize() -> void:
	var level: Node = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
	var hand := Hand.new()
	hand.request = JSON.parse_string(FileAccess.get_file_as_string("res://request.json"))
	hand.director = level.get_node("Director")
	hand.player = level.get_node("Player")
	root.size = Vector2i(1280, 720)
	level.add_child(hand)
	root.add_child(level)


## The request has a place for each physics tick, and radians a second to the left for each second.
class Hand:
	extends Node

	var request: Dictionary
	var director: CamOnDirector
	var player: CharacterBody3D
	var _ticks := 0
	var _eyes := []

	func _ready() -> void:
		player.set_physics_process(false)
		_place()

	func _physics_process(delta: float) -> void:
		if not request.is_mouse:
			_look(_ticks, delta)
		_ticks += 1
		_place()

	func _process(delta: float) -> void:
		var eye := director.camera.get_global_transform_interpolated().origin
		_eyes.append([eye.x, -eye.z, eye.y])
		if request.is_mouse:  # Its events come before the next frame's ticks, with the motion of that frame.
			_look(_eyes.size(), delta)
		if _ticks >= request.walk.size():
			FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(_eyes))
			get_tree().quit()

	func _place() -> void:
		var place: Array = request.walk[mini(_ticks, request.walk.size() - 1)]
		player.position = Vector3(place[0], place[2], -place[1])

	func _look(steps_done: int, delta: float) -> void:
		var speed: float = request.turning[int((steps_done + 0.5) * delta) % request.turning.size()]
		director.look(Vector2(-speed * delta, 0.0))
