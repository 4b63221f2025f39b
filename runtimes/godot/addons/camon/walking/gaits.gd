extends RefCounted
## Animates a character by how it moves, with whichever of the clips Idle, Walk, Run and Jump its model has.

const PACES := {"Walk": 0.9, "Run": 2.2}  ## Body heights a second, at which those play at their own speed.
const FADE := 0.15  ## Seconds.

var _player: AnimationPlayer


func _init(figure: Node3D) -> void:
	_player = figure.find_child("AnimationPlayer", true, false) if figure else null
	if not _player:
		return
	_player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS
	_player.deterministic = true  # Godot's importer drops the tracks of bones that a clip leaves at rest.
	for clip: String in ["Idle", "Walk", "Run"]:
		if _player.has_animation(clip):
			_player.get_animation(clip).loop_mode = Animation.LOOP_LINEAR


## `pace` is in body heights a second.
func move(pace: float, is_airborne: bool) -> void:
	if not _player:
		return
	var wanted := ["Idle"] if pace < 0.05 else ["Walk", "Run", "Idle"] if pace < 1.4 else ["Run", "Walk", "Idle"]
	var clips := ((["Jump"] if is_airborne else []) + wanted).filter(_player.has_animation)
	if clips:
		_player.speed_scale = clampf(pace / PACES[clips[0]], 0.5, 2.5) if clips[0] in PACES else 1.0
		if _player.assigned_animation != clips[0]:
			_player.play(clips[0], 0.0 if _player.assigned_animation == "Timeline" else FADE)


## Poses it as Blender's timeline does, which also takes it from its start to its place there.
func act(time: float) -> void:
	if _player and _player.has_animation("Timeline"):
		if _player.assigned_animation != "Timeline":
			_player.stop()
			_player.assigned_animation = "Timeline"
		_player.seek(maxf(time, 0.0), true)
