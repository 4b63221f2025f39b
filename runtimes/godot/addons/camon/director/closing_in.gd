extends RefCounted
## The stage in which a camera that avoids walls closes in along its rail. CamOn's closing_in.py is the same.

const Damping = preload("damping.gd")
const Feelers = preload("feelers.gd")
const RigState = preload("rig_state.gd")
const Vec = preload("vec.gd")
const WallMemory = preload("wall_memory.gd")

const STOPS := 12  ## That are tried beyond the dolly.
const STRIDE := 0.125  ## Of its distance to the target.
const PAST := 0.6  ## The sine of the angle by which it may overtake the target, to see into a nook.
const MARGIN := 0.7  ## Radii from the target: what should show too.
const ASIDE := 1.0  ## Radians to either side of the dolly, where that lies.
const FORESIGHT := 0.4  ## Seconds.
const SHORT_OF_A_WALL := 0.8  ## Of the way to it.
const CLOSING := 0.13  ## Seconds. It passes twice.


## Moves the goal along the rail to where it sees the target: there quickly, and back slowly.
static func close_in(state: RigState) -> void:
	if not (state.rides_dolly() and state.is_avoiding()):
		return
	var memory := state.closing
	if memory.tick != state.tick():
		_find_best_stop(state, memory)
	if memory.tick < 0:
		memory.eased = memory.found
		memory.shown = memory.found
	memory.tick = state.tick()
	var is_closing := absf(memory.found) > absf(memory.eased)
	var damping := CLOSING if is_closing else maxf(CLOSING, state.camera.walls.ease_out)
	var most: float = state.dolly.rail.speed_limit * state.seconds
	var moved := clampf(
		Damping.approach(memory.eased, memory.found, damping, state.seconds) - memory.eased, -most, most
	)
	memory.shown = Damping.approach(memory.shown, memory.eased + moved / 2.0, CLOSING, state.seconds)
	memory.eased += moved
	state.mount = state.dolly.ahead_by(memory.shown)[0]
	state.goal = state.mount


## Finds the least way along the rail to where most shows round the target, and whether the target itself shows.
static func _find_best_stop(state: RigState, memory: WallMemory.Closing) -> void:
	var centre := state.target.centre
	var start := state.dolly.ahead_by(0.0)
	var foreseen := _reached(state, centre, state.walls.trail.times(FORESIGHT / Feelers.STEADYING))
	var margins := _margins(state, centre, start[0]) + _margins(state, foreseen, start[0])
	var way := -1.0 if start[1].dot(centre.minus(start[0])) < 0.0 else 1.0
	var stride := way * STRIDE * centre.distance_to(start[0])
	var fewest := INF
	for stop in STOPS + 1:
		var here := state.dolly.ahead_by(stop * stride)
		var away := here[0].distance_to(centre)
		var is_past := way * here[1].dot(here[0].minus(centre)) > PAST * away * here[1].length()
		var is_overhead := here[0].minus(centre).level_length() < state.target.radius
		if stop > 0 and (is_past or is_overhead or away < state.dolly.rail.least_distance):
			break
		var hidden := margins.size() + 1 if state.instant.cast(centre, here[0]) else 0  # It outweighs all margins.
		for point in margins:
			hidden += int(state.instant.cast(point, here[0]) != null)
		if hidden < fewest:
			fewest = hidden
			memory.found = stop * stride
		if hidden == 0:
			break
	memory.sees = fewest <= margins.size()


## Two points beside a place, which a wall hides before it hides a target there.
static func _margins(state: RigState, place: Vec, eye: Vec) -> Array[Vec]:
	var line := Vec.new(eye.x - place.x, eye.y - place.y)
	var move := line.times(MARGIN * state.target.radius / maxf(line.length(), 1e-9))
	return [_reached(state, place, move.yawed(ASIDE)), _reached(state, place, move.yawed(-ASIDE))]


static func _reached(state: RigState, start: Vec, move: Vec) -> Vec:
	var met := state.instant.cast(start, start.plus(move)) if move.length() > 1e-3 else null
	return start.plus(move, SHORT_OF_A_WALL * met.share if met else 1.0)
