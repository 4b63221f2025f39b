extends RefCounted
## What the game lays over the level's cameras: a camera of its own, a lens and an offset, and impulses.

const BlendEntry = preload("blend_entry.gd")
const CameraState = preload("camera_state.gd")
const Framing = preload("framing.gd")
const Instant = preload("instant.gd")
const Situation = preload("situation.gd")
const Vec = preload("vec.gd")
const View = preload("view.gd")

const IMPULSE_FREQUENCY := 9.0
const MOST_IMPULSES := 16

var _impulses: Array = []  ## Pairs of the time at which it began and the impulse.
var _own: Situation.OwnCamera  ## The last one, to blend back from.
var _is_on := false
var _progress := 0.0
var _turn := 0.0


## Takes in the end of a step. Returns whether that makes a cut.
func advance(instant: Instant, seconds: float) -> bool:
	var now := instant.situation
	for impulse in now.impulses:
		_impulses.append([instant.time, impulse])
	_impulses = _impulses.filter(func(pair: Array) -> bool: return instant.time - pair[0] < pair[1].seconds)
	_impulses = _impulses.slice(maxi(0, _impulses.size() - MOST_IMPULSES))
	if now.own_blend > 0.0:
		_progress = clampf(_progress + (seconds if _is_on else -seconds) / now.own_blend, 0.0, 1.0)
	_is_on = now.own_camera != null
	_own = now.own_camera if _is_on else _own
	var is_cut := now.own_blend <= 0.0 and _progress != float(_is_on)
	_progress = float(_is_on) if is_cut else _progress
	return is_cut


## Of the game's own camera in the view.
func share() -> float:
	return BlendEntry.eased(_progress, 1.0, 1.0)


func over(framing: Framing) -> Framing:
	if not _own or _progress == 0.0:
		_turn = 0.0
		return framing
	var pose := _own.pose
	var angles := Vec.new(pose.yaw, pose.pitch, pose.roll).times(PI / 180.0)
	var slope := tan(deg_to_rad(pose.vertical_fov) / 2.0)
	var state := CameraState.new(pose.position, angles, framing.focus, slope, pose.ortho_height / 2.0)
	var own := Framing.of(state, {"orthographic": _own.orthographic, "near": framing.near, "far": framing.far})
	var before := _turn if share() < 1.0 else 0.0
	_turn = before + Vec.wrapped(own.angles.x - framing.angles.x - before)
	return framing.towards(own, share(), _turn)


## What the impulses add to yaw, pitch and roll.
func shake(instant: Instant) -> Vec:
	var total := Vec.new()
	for pair: Array in _impulses:
		var impulse: Situation.Impulse = pair[1]
		var age: float = instant.time - pair[0]
		var away := impulse.position.distance_to(instant.sphere().centre)
		var left := (1.0 - age / impulse.seconds) * maxf(0.0, 1.0 - away / maxf(impulse.reach, 1e-9))
		total = total.plus(View.waves(age * IMPULSE_FREQUENCY, 0), deg_to_rad(impulse.strength) * left * left)
	return total


## The eye with the game's offset, which stops short of a wall.
static func offset_eye(framing: Framing, instant: Instant) -> Vec:
	var axes := framing.axes()
	var eye := framing.focus.minus(axes.out_of(framing.offset))
	var far := instant.situation.offset.length()
	if far == 0.0:
		return eye
	var move := axes.out_of(instant.situation.offset)
	var margin := 2.0 * framing.near / far
	var met := instant.cast(eye, eye.plus(move, 1.0 + margin))
	return eye.plus(move, maxf(0.0, met.share * (1.0 + margin) - margin) if met else 1.0)
