extends RefCounted
## One round of feeling for walls, for the boom from the target's chest to where the eye would be without them.
## CamOn's feelers.py is the same.

const Axes = preload("axes.gd")
const RigState = preload("rig_state.gd")
const Vec = preload("vec.gd")
const WallMemory = preload("wall_memory.gd")

const ANGLES: Array[float] = [0.14, -0.14, 0.32, -0.32, 0.56, -0.56, 0.9, -0.9]  ## Radians from the boom.
const CHEST := 0.3  ## Radii above the target's middle, from where they start.
const FORESIGHTS: Array[float] = [0.35, 0.7]  ## Seconds.
const STEADYING := 0.15  ## Seconds, for the velocity.
const EASING_OFF := 1.2  ## Of the boom, by which a feeler a radian aside allows more than it finds.
const SWING := 1.4  ## Radians a second for a feeler that is wholly blocked.
const FALLOFF := 0.4  ## Radians, over which that fades.
const CHASE := 0.9  ## Radians a second towards the target's trail, for each foreseen place that the eye cannot see.
const TURNING := 0.6  ## Of the comfortable distance, down to which it pulls in ahead of the stick.
const HASTE := 0.35  ## Of the way to what a feeler allows, at a walk.
const WALKING := 1.2  ## Radii a second.
const COMFORT := 1.1  ## Times the distance from which the target just fits the frame.
const EDGE := 0.05  ## Of a feeler. A greater change in one tick means that it has passed an edge.
const HALVINGS := 6  ## Of the tick, to find when.
const FORESEEN_STOP := 0.7  ## Of the way to a wall ahead, where the target is foreseen to stop.
const STEEPEST := deg_to_rad(60.0)
const ROUND_THE_EYE := [
	[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0.7, 0, 0.7], [-0.7, 0, 0.7], [0.7, 0, -0.7], [-0.7, 0, -0.7]
]

var felt: Dictionary[String, WallMemory.Feeler] = {}  ## By name, for the next round to compare with.

var _state: RigState
var _chest: Vec
var _boom: Vec
var _comfort: float
var _margin: float
var _hurry: float
var _wary := INF  ## The least share of the boom that a feeler allows.
var _swing := 0.0


func _init(state: RigState) -> void:
	_state = state
	_chest = chest_of(state)
	_boom = state.eye.minus(_chest)
	_hurry = clampf(state.walls.trail.length() / STEADYING / maxf(WALKING * state.target.radius, 1e-6), 1.0, 3.0)
	var whole := maxf(_boom.length(), 1e-6)
	_comfort = clampf(comfort_of(state) / whole, 1e-6, 1.0)
	_margin = state.camera.walls.clearance / whole


static func chest_of(state: RigState) -> Vec:
	return state.target.centre.plus(Vec.new(0.0, 0.0, CHEST * state.target.radius))


static func comfort_of(state: RigState) -> float:
	return COMFORT * state.target.radius / state.slope


static func climbed(boom: Vec, angle: float) -> Vec:
	if angle == 0.0:
		return boom
	var pitch := minf(boom.pitch() + angle, maxf(boom.pitch(), STEEPEST))
	return Vec.new(0.0, cos(pitch), sin(pitch)).yawed(boom.yaw()).times(boom.length())


func findings() -> WallMemory.Findings:
	var memory := _state.walls
	var level := _feel("level", _chest, _boom, _margin)
	var boom := climbed(_boom, memory.shown.climb)
	var room := _feel("boom", _chest, boom, _margin)
	for angle in ANGLES:
		_feel_beside(boom, angle)
	for seconds in FORESIGHTS:
		_foresee(boom, seconds)
	var wary := maxf(_comfort * (1.0 if _state.look.x == 0.0 else TURNING), _wary)
	if memory.eye and _state.look.x == 0.0:  # What is only near is heeded without haste.
		wary = maxf(wary, lerpf(memory.eased.room, wary, minf(1.0, HASTE * _hurry)))
	var may_swing: bool = _state.camera.kind == "orbit" or not (_state.dolly or _state.settings.distance_mode == "free")
	var end := _chest.plus(boom, minf(room, memory.shown.room)).plus(memory.detour)
	return WallMemory.Findings.new(minf(room, wary), _swing if may_swing else 0.0, _climb(level), _push(end))


## The share of a line that is free, less a margin. Of three rays the middle counts, so posts do not.
func free_share(start: Vec, line: Vec, margin := 0.0) -> float:
	var met := _state.instant.cast(start, start.plus(line, 1.0 + margin))
	if not met:
		return 1.0
	var aside := atan2(_state.camera.walls.thinnest, met.share * line.length() * (1.0 + margin))
	var left := _state.instant.cast(start, start.plus(line.yawed(aside), 1.0 + margin))
	var right := _state.instant.cast(start, start.plus(line.yawed(-aside), 1.0 + margin))
	var shares := [met.share, left.share if left else 1.0, right.share if right else 1.0]
	shares.sort()
	var share: float = shares[1] * (1.0 + margin)
	return maxf(share - margin, share / 2.0)


## A feeler's free share over the last tick. If it passed an edge, each side counts for its time.
## Else a hair's difference in the target's place could move the edge by a whole tick, and the camera with it.
## Under the stick, too many edges sweep by for that to be worth its rays.
func _feel(name: String, start: Vec, line: Vec, margin := 0.0) -> float:
	var share := free_share(start, line, margin)
	var last: WallMemory.Feeler = _state.walls.feelers.get(name)
	felt[name] = WallMemory.Feeler.new(start, line, share)
	if not last or _state.freedom() < 1.0 or absf(share - last.share) < EDGE:
		return share
	var moment := 0.5
	for halving in HALVINGS:
		var then := free_share(last.start.towards(start, moment), last.line.towards(line, moment), margin)
		moment += (0.25 if absf(then - last.share) < absf(then - share) else -0.25) / 2 ** halving
	return lerpf(share, last.share, moment)


func _feel_beside(boom: Vec, angle: float) -> void:
	var share := _feel("beside %s" % angle, _chest, boom.yawed(angle), _margin)
	_wary = minf(_wary, share + EASING_OFF * absf(angle))
	_swing -= signf(angle) * SWING * (1.0 - share) * exp(-absf(angle) / FALLOFF) * _state.freedom()


## How far the boom must rise to have a comfortable length before a wall.
func _climb(free_part: float) -> float:
	var pitch := absf(_boom.pitch())
	return clampf(acos(free_part / _comfort * cos(pitch)) - pitch, 0.0, STEEPEST) if free_part < _comfort else 0.0


## Tries the boom as it will be after that time, and swings to keep the target in sight there.
func _foresee(boom: Vec, seconds: float) -> void:
	var turning := _state.look.x
	var ahead := _state.walls.trail.times(seconds / STEADYING)
	if ahead.length() < 0.01 and turning == 0.0:
		_wary = minf(_wary, 1.0)
		return
	var met := _state.instant.cast(_chest, _chest.plus(ahead, 1.0 / FORESEEN_STOP))
	var start := _chest.plus(ahead, met.share if met else 1.0)
	_wary = minf(_wary, _feel("boom in %s" % seconds, start, boom.yawed(turning * seconds / 2.0), _margin))
	if turning == 0.0 and _state.walls.eye:
		var unseen := 1.0 - _feel("eye in %s" % seconds, start, _state.walls.eye.minus(start))
		var to_trail := Vec.wrapped(ahead.yaw() + PI - boom.yaw())
		_swing += _hurry * CHASE * minf(1.0, 3.0 * unseen) * clampf(2.0 * to_trail, -1.0, 1.0) * (1.0 - _state.locked)


## The move that gives an eye its clearance.
func _push(eye: Vec) -> Vec:
	var axes := Axes.new(_state.angles.x, 0.0)
	var clearance: float = _state.camera.walls.clearance
	var push := Vec.new()
	for way: Array in ROUND_THE_EYE:
		var end := eye.plus(axes.out_of(Vec.new(way[0], way[1], way[2])), 1.5 * clearance)
		var met := _state.instant.cast(eye, end)
		if met:
			var gap := met.normal.dot(eye.plus(push).minus(eye.towards(end, met.share)))
			push = push.plus(met.normal, maxf(0.0, clearance - gap))
	return push
