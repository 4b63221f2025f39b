extends Node
## Plays Blender's timeline on the scenery, so that platforms move. In a cutscene, it keeps to the shot's time.

const CLIP := "Timeline"

@export var director: CamOnDirector
@export var scenery: Node3D

var _player: AnimationPlayer
var _resume_at := NAN


func _ready() -> void:
	_player = scenery.get_node_or_null("AnimationPlayer") if scenery else null
	if not (_player and _player.has_animation(CLIP)):
		return
	var clip := _player.get_animation(CLIP)
	clip.loop_mode = Animation.LOOP_LINEAR if _ends_as_it_starts(clip) else Animation.LOOP_PINGPONG
	_player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS
	_player.play(CLIP)
	if director:
		director.cutscene_advanced.connect(_keep_to)
		director.cutscene_finished.connect(_resume.unbind(1))


func _keep_to(time: float) -> void:
	if is_nan(_resume_at):
		_resume_at = _player.current_animation_position
		_player.pause()
	_player.seek(clampf(time, 0.0, _player.get_animation(CLIP).length), true)


## Where it was, since the player may be standing on a platform.
func _resume() -> void:
	if not is_nan(_resume_at):
		_player.play(CLIP)
		_player.seek(_resume_at, true)
		_resume_at = NAN


static func _ends_as_it_starts(clip: Animation) -> bool:
	for track in clip.get_track_count():
		if clip.track_get_type(track) == Animation.TYPE_POSITION_3D:
			if (
				clip.position_track_interpolate(track, 0.0).distance_to(
					clip.position_track_interpolate(track, clip.length)
				)
				> 0.05
			):
				return false
	return true
