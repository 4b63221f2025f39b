extends RefCounted
## The stages of an orbit camera, which the stick turns round its target. CamOn's orbit.py has the same ones.

const Axes = preload("axes.gd")
const Damping = preload("damping.gd")
const Instant = preload("instant.gd")
const RigState = preload("rig_state.gd")
const Vec = preload("vec.gd")

const LOCKING := 0.2  ## Seconds.
const LOCK_ASIDE := deg_to_rad(14.0)  ## So that the player does not hide the other.
const LOCK_SWING := 0.8  ## Radians in that time, at most.
const LOCK_FILL := 0.9  ## Of the frame, within which both stay.
const LOCK_FARTHEST := 2.5  ## Times the distance.


## Turns as the stick says, within the pitch limits.
static func steer(state: RigState) -> void:
	if (state.look.x != 0.0 or state.look.y != 0.0) and state.seconds > 0.0:
		state.steered_at = state.instant.time
	state.yaw += state.look.x * state.seconds * (1.0 - state.locked)
	state.pitch = state.pitches.nearest(state.pitch + state.look.y * state.seconds)


## Swings behind a moving target as a trailer does, so that one who comes towards the camera does not spin it.
static func recentre(state: RigState) -> void:
	var moved := state.target_move
	var pull: float = state.camera.orbit.recentring * state.freedom() / state.camera.orbit.distance
	state.yaw -= pull * (moved.x * cos(state.yaw) + moved.y * sin(state.yaw))
	var resting := state.pitches.nearest(deg_to_rad(state.camera.pose.pitch))
	state.pitch = Damping.approach(state.pitch, resting, 1.0, pull * moved.level_length())


## Swings behind the target, as seen from what it is locked on to.
static func lock_on(state: RigState) -> void:
	var lock := state.instant.situation.lock
	state.locked = Damping.approach(state.locked, float(lock != null), LOCKING, state.seconds)
	if lock:
		state.lock = Instant.Sphere.new(state.instant.from_world(lock.centre), lock.radius, 1.0, false)
		var line := state.lock.centre.minus(state.target.centre)
		var behind := line.yaw() + (-LOCK_ASIDE if state.camera.orbit.shoulder < 0.0 else LOCK_ASIDE)
		var turn := clampf(Vec.wrapped(behind - state.yaw), -LOCK_SWING, LOCK_SWING)
		var apart := minf(1.0, line.level_length() / maxf(state.target.radius, 0.01))  # Overhead there is no behind.
		state.yaw += Damping.approach(0.0, turn, LOCKING, state.seconds * state.locked * apart)


## Puts the eye at its distance behind a point that trails the focus, over the shoulder.
static func place_on_boom(state: RigState) -> void:
	var orbit: Dictionary = state.camera.orbit
	var axes := Axes.new(state.yaw, state.pitch)
	state.focus_lag = Damping.vector_lag(state.focus_lag, state.target_move, orbit.damping, state.seconds)
	var pivot := state.focus.minus(state.focus_lag).plus(Vec.new(0.0, 0.0, orbit.height))
	var place := Vec.new(orbit.shoulder, 0.0, -orbit.distance)
	if state.locked > 1e-6:
		place = place.towards(_showing_both(state, axes, pivot, place), state.locked * _facing_lock(state))
	state.eye = pivot.plus(axes.out_of(place))
	state.angles = Vec.new(state.yaw, state.pitch, deg_to_rad(state.camera.pose.roll))


## 1 within 26° of what it is locked on to, and 0 beyond 66°, where it would have to back far away.
static func _facing_lock(state: RigState) -> float:
	var line := state.lock.centre.minus(state.target.centre).yawed(-state.yaw)
	var apart := line.level_length()
	return clampf(1.0 + 2.0 * (line.y - 0.9 * apart) / max(apart, state.target.radius, 0.01), 0.0, 1.0)


## The nearest place, in the camera's axes, from which the frame holds the target and the lock.
static func _showing_both(state: RigState, axes: Axes, pivot: Vec, place: Vec) -> Vec:
	var slopes := [LOCK_FILL * state.slope * state.instant.aspect, LOCK_FILL * state.slope]
	var highs := [-INF, -INF]
	var lows := [-INF, -INF]
	var back := -place.z
	for axis in 2:
		for sphere: Instant.Sphere in [state.target, state.lock]:
			var at := axes.into(sphere.centre.minus(pivot))
			var rim: float = sphere.radius * sqrt(1.0 + slopes[axis] ** 2) - slopes[axis] * at.z
			highs[axis] = maxf(highs[axis], rim + [at.x, at.y][axis])
			lows[axis] = maxf(lows[axis], rim - [at.x, at.y][axis])
		back = maxf(back, (highs[axis] + lows[axis]) / (2.0 * slopes[axis]))
	var x := clampf(place.x, highs[0] - slopes[0] * back, slopes[0] * back - lows[0])
	var y := clampf(place.y, highs[1] - slopes[1] * back, slopes[1] * back - lows[1])
	return place.towards(Vec.new(x, y, -back), minf(1.0, -LOCK_FARTHEST * place.z / back))
