extends RefCounted
## The point to frame: the target, led by its look-ahead, and held down while it jumps.

const Instant = preload("instant.gd")
const Vec = preload("vec.gd")

const LANDING := 0.25  ## Seconds for the view to rise to a new floor.

var _look_ahead: float
var _holds_height: bool
var _last: Vec
var _lead := Vec.new()
var _lift := 0.0


func _init(look_ahead: float, holds_height: bool) -> void:
	_look_ahead = look_ahead
	_holds_height = holds_height


func advance(target: Instant.Sphere, seconds: float) -> Vec:
	var moved := target.centre.minus(_last if _last else target.centre)
	_last = target.centre
	if _look_ahead > 0.0 and seconds > 0.0 and moved.level_length() > 0.0:
		# It changes with distance, not time: a lead that shrank at rest would swing the camera back.
		var wanted := Vec.new(moved.x * _look_ahead / seconds, moved.y * _look_ahead / seconds)
		var share := 1.0 - exp(-moved.level_length() / (2.0 * maxf(wanted.length(), _lead.length())))
		_lead = _lead.towards(wanted, share)
	if _holds_height:
		var held := maxf(0.0, _lift + moved.z)
		_lift = held if target.airborne else minf(held, _lift * exp(-seconds / LANDING))
	return target.centre.plus(Vec.new(_lead.x, _lead.y, -_lift))
