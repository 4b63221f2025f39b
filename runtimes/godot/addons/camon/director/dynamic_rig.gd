extends RefCounted
## A dynamic or orbit camera's behaviour, as stages that run in order. CamOn's dynamic_rig.py has the same ones.

const Axes = preload("axes.gd")
const CameraState = preload("camera_state.gd")
const ClosingIn = preload("closing_in.gd")
const Damping = preload("damping.gd")
const Instant = preload("instant.gd")
const Orbit = preload("orbit.gd")
const RigState = preload("rig_state.gd")
const SafeZone = preload("safe_zone.gd")
const Vec = preload("vec.gd")
const Walls = preload("walls.gd")

const LANDING := 0.25  ## Seconds for the view to rise to a new floor.

var own_state: RigState
var _stages: Array[Callable] = [find_target, Walls.follow_trail, look_ahead, hold_height, set_lens]


func _init(camera: Dictionary, rail: Dictionary, instant: Instant) -> void:
	own_state = RigState.new(camera, rail, instant)
	if camera.kind == "dynamic":
		_stages.append_array([place_on_mount, ClosingIn.close_in, Walls.swing_clear])
		_stages.append_array([turn_goal, move_goal, damp_position, aim, damp_aim])
	else:
		_stages.append_array([Orbit.steer, Orbit.recentre, Orbit.lock_on, Walls.swing_clear, Orbit.place_on_boom])
	_stages.append_array([Walls.give_way, Walls.feel_walls, Walls.slide_along_walls])


## Updates the state, or a copy of it. The first update takes no seconds, and so has no lag.
func run_stages(on: RigState, instant: Instant, seconds: float) -> CameraState:
	on.instant = instant
	on.seconds = seconds
	for stage in _stages:
		stage.call(on)
	return CameraState.new(on.eye, on.angles, on.focus, on.slope, on.half_height)


## Puts the focus on the target, and notes how far that has moved.
static func find_target(state: RigState) -> void:
	var target := state.instant.sphere(state.camera.target)
	state.target_move = target.centre.minus(state.target.centre)
	state.target = target
	state.focus = target.centre


## Moves the focus ahead of a moving target.
static func look_ahead(state: RigState) -> void:
	var ahead: float = state.settings.look_ahead
	var moved := state.target_move
	if ahead > 0.0 and state.seconds > 0.0 and moved.level_length() > 0.0:
		# The lead changes with distance, not time: one that shrank at rest would swing the camera back.
		var wanted := Vec.new(moved.x * ahead / state.seconds, moved.y * ahead / state.seconds)
		var share := 1.0 - exp(-moved.level_length() / (2.0 * maxf(wanted.length(), state.lead.length())))
		state.lead = state.lead.towards(wanted, share)
	state.focus = state.focus.plus(state.lead)


## Keeps the focus down while the target jumps.
static func hold_height(state: RigState) -> void:
	if state.settings.holds_height:
		var held := maxf(0.0, state.lift + state.target_move.z)
		state.lift = held if state.target.airborne else minf(held, state.lift * exp(-state.seconds / LANDING))
		state.focus = state.focus.minus(Vec.new(0.0, 0.0, state.lift))


## Sets the size of the view. On an upright screen it widens until the shorter side shows what it did.
static func set_lens(state: RigState) -> void:
	var aspect := state.instant.aspect
	var widening := maxf(1.0, minf(state.instant.level.aspect, 1.0) / aspect)
	state.slope = widening * tan(deg_to_rad(state.camera.pose.vertical_fov) / 2.0)
	var wanted: float = widening * state.camera.pose.ortho_height / 2.0
	if state.settings.distance_mode == "fit":
		wanted = maxf(wanted, state.target.radius / state.settings.fill / minf(1.0, aspect))
	state.size_lag = Damping.lag(
		state.size_lag, wanted - state.goal_half_height, state.settings.damping_depth, state.seconds
	)
	state.goal_half_height = wanted
	state.half_height = wanted - state.size_lag


## Moves the dolly and starts the goal there. Without a dolly, the goal starts where it was.
static func place_on_mount(state: RigState) -> void:
	if state.dolly:
		var target := Instant.Sphere.new(state.focus, state.target.radius, state.target.weight, state.target.airborne)
		var half_view := atan(state.slope * state.instant.aspect)
		state.mount = state.dolly.advance(state.instant, target, half_view, state.seconds)
		state.goal = state.mount
	else:
		state.goal = state.mount.plus(state.reach)


## Turns the goal until the focus is in the safe zone, as far as the limits allow.
static func turn_goal(state: RigState) -> void:
	var turned := SafeZone.least_turn(state, state.focus.minus(state.goal), state.yaws, state.pitches)
	state.yaw = turned.x
	state.pitch = turned.y


## Moves the goal to an allowed distance, and sideways or up where turning was not enough.
static func move_goal(state: RigState) -> void:
	var axes := Axes.new(state.yaw, state.pitch)
	var seen := axes.into(state.focus.minus(state.goal))
	var wanted := _allowed_distance(state, seen.z)
	var move := Vec.new(0.0, 0.0, seen.z - wanted)
	if wanted != seen.z or state.yaws.ends_at(state.yaw):
		move.x = seen.x - SafeZone.across(state, wanted).nearest(seen.x)
	if wanted != seen.z or state.pitches.ends_at(state.pitch):
		move.y = seen.y - SafeZone.upwards(state, wanted).nearest(seen.y)
	state.goal = state.goal.plus(axes.out_of(move))


## Lets the eye trail the goal, with a damping of its own along each of the goal's axes.
static func damp_position(state: RigState) -> void:
	var axes := Axes.new(state.yaw, state.pitch)
	var reach := state.goal.minus(state.mount)
	var lag := axes.into(state.position_lag)
	var moved := axes.into(reach.minus(state.reach))
	var sideways := Damping.lag(lag.x, moved.x, state.settings.damping_sideways, state.seconds)
	var vertical := Damping.lag(lag.y, moved.y, state.settings.damping_vertical, state.seconds)
	var depth := Damping.lag(lag.z, moved.z, state.settings.damping_depth, state.seconds)
	state.reach = reach
	state.position_lag = axes.out_of(Vec.new(sideways, vertical, depth))
	state.eye = state.mount.plus(reach).minus(state.position_lag)


## Turns the shown camera until the focus, as seen from the eye, is in the safe zone.
static func aim(state: RigState) -> void:
	var yaws := state.any_yaw if state.settings.holds_framing else state.yaws
	var pitches := state.any_pitch if state.settings.holds_framing else state.pitches
	var turned := SafeZone.least_turn(state, state.focus.minus(state.eye), yaws, pitches)
	state.angles = Vec.new(turned.x, turned.y, deg_to_rad(state.camera.pose.roll))


## Lets the shown yaw and pitch trail the aim.
static func damp_aim(state: RigState) -> void:
	var damping: float = state.settings.damping_aim
	var yaw_lag := Damping.lag(state.aim_lag.x, Vec.wrapped(state.angles.x - state.last_aim.x), damping, state.seconds)
	var pitch_lag := Damping.lag(state.aim_lag.y, state.angles.y - state.last_aim.y, damping, state.seconds)
	state.last_aim = state.angles
	state.aim_lag = Vec.new(yaw_lag, pitch_lag)
	state.angles = state.angles.minus(state.aim_lag)


static func _allowed_distance(state: RigState, depth: float) -> float:
	var least := maxf(state.camera.near, 0.01)
	var mode: String = state.settings.distance_mode
	if mode == "free" or mode == "fixed":
		return maxf(least, depth if mode == "free" else state.settings.distance)
	if mode == "fit" and not state.camera.orthographic:
		var slope: float = state.settings.fill * state.slope * minf(1.0, state.instant.aspect)
		depth = state.target.radius * sqrt(1.0 + slope * slope) / slope
	least = maxf(least, state.settings.least_distance)
	return clampf(depth, least, maxf(least, state.settings.greatest_distance))
