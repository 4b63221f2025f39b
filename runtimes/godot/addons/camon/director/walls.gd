extends RefCounted
## The stages that keep a camera clear of walls. CamOn's walls.py has the same ones.

const Damping = preload("damping.gd")
const Feelers = preload("feelers.gd")
const RigState = preload("rig_state.gd")
const Vec = preload("vec.gd")
const WallMemory = preload("wall_memory.gd")

const PULLING := 0.13  ## Seconds, like the next three. Each passes twice.
const SWINGING := 0.14
const CLIMBING := 0.2
const PUSHING := 0.1
const RETURNING := 0.12  ## Seconds, for a detour to fade.
const TOP_SPEED := 7.0  ## The target's radii a second, at which a detour is made up.
const LONGEST_HIDDEN := 1.0  ## Seconds, before a cut.
const WIDEST := 1.35  ## Times the lens's slope, where the target would not fit the frame.


## Keeps the target's steady velocity, by which walls are foreseen.
static func follow_trail(state: RigState) -> void:
	if state.is_avoiding():
		state.walls.trail = Damping.vector_lag(state.walls.trail, state.target_move, Feelers.STEADYING, state.seconds)


## Swings the goal round the focus, as the feelers ask.
static func swing_clear(state: RigState) -> void:
	if state.walls.shown.swing != 0.0:
		var yaw := state.yaws.nearest(state.yaw + state.walls.shown.swing * state.seconds)
		state.goal = state.focus.plus(state.goal.minus(state.focus).yawed(yaw - state.yaw))
		state.yaw = yaw


## Eases towards what the feelers last found: in quickly, and out slowly.
static func give_way(state: RigState) -> void:
	if not state.is_avoiding():
		return
	var memory := state.walls
	var pulling: float = (
		PULLING if memory.found.room < memory.eased.room else maxf(state.camera.walls.ease_out, PULLING)
	)
	var halfway := _towards(memory.shown, memory.eased, PULLING, state.seconds / 2.0)
	memory.eased = _towards(memory.eased, memory.found, pulling, state.seconds)
	memory.shown = _towards(halfway, memory.eased, PULLING, state.seconds / 2.0)


## On each tick, feels anew. Starts afresh, as a cut, if the target has been hidden for long.
static func feel_walls(state: RigState) -> void:
	var memory := state.walls
	var tick := state.tick()
	if not state.is_avoiding() or tick == memory.tick:
		return
	_escape_moving_wall(state)
	var feelers := Feelers.new(state)
	var chest := Feelers.chest_of(state)
	# A rail is left only in need.
	memory.found = WallMemory.Findings.none() if state.closing.sees else feelers.findings()
	memory.feelers = feelers.felt
	var is_hidden := memory.eye != null and feelers.free_share(chest, memory.eye.minus(chest)) < 1.0
	var waited := float(tick - memory.tick) / RigState.TICKS_A_SECOND
	memory.hidden_for = memory.hidden_for + waited if is_hidden else 0.0
	memory.tick = tick
	if not memory.eye or memory.hidden_for > LONGEST_HIDDEN + 1e-6:
		memory.shown = WallMemory.Findings.new(memory.found.room, memory.shown.swing, memory.shown.climb, Vec.new())
		memory.eased = memory.shown
		memory.has_cut = memory.eye != null
		memory.hidden_for = 0.0
		memory.eye = _end_of_boom(state)
		memory.detour = Vec.new()
	memory.way_back = null
	if not state.instant.cast(chest, memory.eye):
		memory.last_sight = [memory.eye, chest]
	var is_cut_off := memory.detour.length() > 0.01 and state.instant.cast(memory.eye, _end_of_boom(state)) != null
	if is_cut_off or (memory.hidden_for > 0.0 and state.freedom() < 1.0):  # Then it cannot swing clear.
		var sight := memory.last_sight if memory.last_sight else [chest, chest]
		memory.way_back = sight[0] if state.instant.cast(sight[1], memory.eye) else sight[1]


## Moves the eye to the end of the boom, round walls and never through one. Keeps the target in place on screen.
static func slide_along_walls(state: RigState) -> void:
	var memory := state.walls
	if not (state.is_avoiding() and memory.eye):
		return
	var chest := Feelers.chest_of(state)
	var goal := _end_of_boom(state)
	var stride := TOP_SPEED * state.target.radius * state.seconds
	var eye: Vec
	if memory.way_back:
		if memory.hidden_for == 0.0 and state.freedom() == 1.0:  # Nothing presses, so a small detour needs no leap.
			stride = minf(stride, memory.detour.length() * state.seconds / RETURNING)
		eye = memory.eye.towards(
			memory.way_back, minf(0.5, stride / maxf(memory.eye.distance_to(memory.way_back), 1e-9))
		)
	else:
		var left := 1.0 - stride / maxf(memory.detour.length(), 1e-9)
		eye = goal.plus(memory.detour, maxf(exp(-state.seconds / RETURNING), left))
	var wanted := chest.minus(state.eye)
	var away := INF if state.rides_dolly() else wanted.length()  # A dolly is near only for want of rail.
	state.slope *= clampf(minf(Feelers.comfort_of(state), away) / maxf(chest.distance_to(goal), 1e-6), 1.0, WIDEST)
	var near_plane: float = state.camera.near * sqrt(1.0 + state.slope ** 2 * (1.0 + state.instant.aspect ** 2))
	memory.eye = _slid(state, memory.eye, eye, near_plane)
	memory.detour = memory.eye.minus(goal)
	state.eye = memory.eye
	var line := chest.minus(state.eye)
	state.angles = state.angles.plus(Vec.new(Vec.wrapped(line.yaw() - wanted.yaw()), line.pitch() - wanted.pitch()))


## Puts the eye back in front of a wall that has run over it, and so now blocks a line that was clear.
static func _escape_moving_wall(state: RigState) -> void:
	var memory := state.walls
	if memory.hidden_for > 0.0 or memory.last_sight.is_empty():
		return
	var met := state.instant.cast(memory.last_sight[1], memory.last_sight[0])
	if met:
		var place: Vec = memory.last_sight[1].towards(memory.last_sight[0], met.share)
		if place.distance_to(memory.eye) < 2.0 * state.camera.walls.clearance:
			var front := place.plus(met.normal, state.camera.walls.clearance / 2.0)
			memory.detour = memory.detour.plus(front.minus(memory.eye))
			memory.eye = front


static func _end_of_boom(state: RigState) -> Vec:
	var chest := Feelers.chest_of(state)
	var shown := state.walls.shown
	return chest.plus(Feelers.climbed(state.eye.minus(chest), shown.climb), shown.room).plus(shown.push)


static func _towards(
	now: WallMemory.Findings, goal: WallMemory.Findings, pulling: float, seconds: float
) -> WallMemory.Findings:
	return WallMemory.Findings.new(
		Damping.approach(now.room, goal.room, pulling, seconds),
		Damping.approach(now.swing, goal.swing, SWINGING, seconds),
		Damping.approach(now.climb, goal.climb, CLIMBING, seconds),
		now.push.towards(goal.push, Damping.approach(0.0, 1.0, PUSHING, seconds))
	)


## Where a move ends that slides along the walls that it meets, and stays a margin from them.
static func _slid(state: RigState, start: Vec, end: Vec, margin: float) -> Vec:
	for attempt in 3:
		var move := end.minus(start)
		if move.length() < 1e-9:
			break
		var beyond := end.plus(move, margin / move.length())
		var met := state.instant.cast(start, beyond)
		if not met:
			return end
		var gap := met.normal.dot(start.minus(start.towards(beyond, met.share)))
		var depth := minf(gap, margin) - gap - met.normal.dot(move)
		if depth < 1e-7:
			return end
		end = end.plus(met.normal, depth)
	return start
