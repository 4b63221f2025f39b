extends RefCounted
## Turns that wait for a step. Those of a drawn frame, as from a mouse, are shared among the physics ticks that the
## frame spans. Else ticks would get whole frames, two or three or none, and the view would judder.

const FINEST_SHARE := 1e-6  ## A crumb that rounding leaves would count as a touch of the stick.

var _due := Vector2.ZERO  ## Radians for the next step.
var _of_frame := Vector2.ZERO  ## Radians of the current frame which no tick has taken.
var _frame_left := 0.0  ## Seconds of that frame which no tick has taken.
var _before_frame := 0.0  ## Seconds of the next tick which passed before that frame.


## The next step takes this whole.
func add(radians: Vector2) -> void:
	_due += radians


## The ticks of the current frame each take their share of this.
func add_over_frame(radians: Vector2) -> void:
	_of_frame += radians


## The new frame is expected to last `seconds`, and begins `since_tick` seconds after the last tick.
func begin_frame(seconds: float, since_tick: float) -> void:
	_due += _of_frame
	_of_frame = Vector2.ZERO
	_frame_left = seconds
	_before_frame = since_tick


## Returns the radians of a step that lasts that long.
func take(seconds: float) -> Vector2:
	var spanned := maxf(seconds - _before_frame, 0.0)
	var share := snappedf(spanned / _frame_left, FINEST_SHARE) if spanned < _frame_left else 1.0
	var taken := _due + _of_frame * share
	_due = Vector2.ZERO
	_of_frame *= 1.0 - share
	_frame_left -= spanned
	_before_frame = 0.0
	return taken
