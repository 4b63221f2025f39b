extends RefCounted
## The safe zone: the part of the screen in which a dynamic camera keeps its focus.

const Axes = preload("axes.gd")
const RigState = preload("rig_state.gd")
const Span = preload("span.gd")
const Vec = preload("vec.gd")

const AIM_PASSES := 4


## Its extent from left to right at that depth, in metres from the middle of the view.
static func across(state: RigState, depth: float) -> Span:
	return _span(_half_height_at(state, depth) * state.instant.aspect, state.settings.safe_x, state.settings.safe_width)


## The same from bottom to top.
static func upwards(state: RigState, depth: float) -> Span:
	return _span(_half_height_at(state, depth), state.settings.safe_y, state.settings.safe_height)


## The yaw and pitch nearest to the goal's that bring a line of sight into the safe zone.
static func least_turn(state: RigState, line: Vec, yaws: Span, pitches: Span) -> Vec:
	var angles := Vec.new(state.yaw, state.pitch)
	var flat := maxf(line.level_length(), 1e-6)
	var bearing := atan2(-line.x, line.y)
	for attempt in AIM_PASSES:
		var yaw := angles.x
		var pitch := angles.y
		var seen := Axes.new(yaw, pitch).into(line)
		var plane := maxf(absf(seen.z), 0.01)
		var inside := across(state, plane).nearest(seen.x)
		if seen.z <= 0.0 or inside != seen.x:
			var lean := inside / plane * cos(pitch)
			var sine := inside / plane * line.z * sin(pitch) / (flat * sqrt(1.0 + lean * lean))
			var facing := bearing + atan(lean)
			var aside := asin(clampf(sine, -1.0, 1.0))
			if seen.z > 0.0 and cos(yaw - facing) < 0.0:  # Steeply below: of the two solutions, keep the near one.
				aside = PI - aside
			yaw = yaws.nearest(yaw + Vec.wrapped(facing + aside - yaw))
		var elevation := atan2(line.z, flat * cos(yaw - bearing))
		var edges := upwards(state, plane)
		pitch = clampf(pitch, elevation - atan2(edges.high, plane), elevation - atan2(edges.low, plane))
		if absf(pitch) > RigState.STEEPEST and absf(elevation) > PI / 2.0:  # The target has passed underneath.
			yaw = yaws.nearest(yaw + Vec.wrapped(bearing - yaw))
		pitch = pitches.nearest(pitch)
		if yaw == angles.x and pitch == angles.y:
			break
		angles = Vec.new(yaw, pitch)
	return angles


static func _half_height_at(state: RigState, depth: float) -> float:
	return state.goal_half_height if state.camera.orthographic else state.slope * depth


static func _span(half: float, middle: float, size: float) -> Span:
	return Span.new(half * (2.0 * middle - 1.0 - size), half * (2.0 * middle - 1.0 + size))
