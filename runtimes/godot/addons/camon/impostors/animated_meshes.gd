extends Node3D
## The meshes of a crowd's near members, if they are animated. Each gets a copy of the model, which is used again.

const TintPasses := preload("tint_passes.gd")

var _scene: PackedScene
var _tinted_material: Variant
var _tints: Dictionary[Node3D, TintPasses] = {}
var _shown: Dictionary[int, Node3D] = {}
var _spare: Array[Node3D] = []
var _players: Dictionary[Node3D, AnimationPlayer] = {}


## `tinted_material` is as TintPasses takes it, or null for no tints.
func _init(scene: PackedScene, tinted_material: Variant) -> void:
	_scene = scene
	_tinted_material = tinted_material


func show_at(places: Dictionary[int, Transform3D], tint_of: Callable) -> void:
	for member: int in _shown.keys():
		if member not in places:
			_shown[member].hide()
			_spare.append(_shown[member])
			_shown.erase(member)
	for member in places:
		var is_new := member not in _shown
		if is_new:
			_shown[member] = _spare.pop_back() if _spare else _add_copy()
			_shown[member].show()
		move(member, places[member])
		if _tinted_material != null:
			_tints[_shown[member]].show_tint(tint_of.call(member).srgb_to_linear())
		if is_new:
			_shown[member].reset_physics_interpolation()


func move(member: int, to: Transform3D) -> void:
	if member in _shown:
		_shown[member].transform = to


## Shows a moment of the animation that has the clip's name, if there is one. `offset` takes root motion out.
func pose(member: int, clip_name: String, seconds: float, offset: Vector3) -> void:
	var player := _players[_shown[member]]
	if player == null:
		return
	for animation in player.get_animation_list():
		if clip_name in [animation, animation.get_file()]:  # with or without its library
			player.assigned_animation = animation
			player.seek(seconds, true, true)
			_shown[member].get_child(0).position = offset
			return


func _add_copy() -> Node3D:
	var holder := Node3D.new()
	var mover := Node3D.new()
	mover.add_child(_scene.instantiate())
	holder.add_child(mover)
	if _tinted_material != null:
		_tints[holder] = TintPasses.new(holder, _tinted_material)
	_players[holder] = holder.find_children("*", "AnimationPlayer", true, false).pop_front()
	if _players[holder]:
		_players[holder].callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	add_child(holder)
	return holder
