extends RefCounted
## A dynamic camera. It keeps a goal, which meets the constraints at once, and shows a camera that lags behind it.

const Axes = preload("axes.gd")
const CameraState = preload("camera_state.gd")
const Dolly = preload("dolly.gd")
const Focus = preload("focus.gd")
const Instant = preload("instant.gd")
const Span = preload("span.gd")
const Vec = preload("vec.gd")

const STEEPEST := deg_to_rad(89.0)
const AIM_PASSES := 4

var _camera: Dictionary
var _settings: Dictionary
var _dolly: Dolly
var _focus: Focus
var _any_yaw := Span.new(-INF, INF)
var _any_pitch := Span.new(-STEEPEST, STEEPEST)
var _yaws: Span
var _pitches: Span
var _angles: Vec  ## The goal's yaw and pitch.
var _mount: Vec  ## Where the dolly is, or else where the camera was placed.
var _reach := Vec.new()  ## From the mount to the goal.
var _lag := Vec.new()  ## From the camera to the goal.
var _aimed: Vec
var _aim_lag := Vec.new()
var _half_height := 0.0
var _size_lag := 0.0
var _slope := 1.0
var _aspect := 1.0


func _init(camera: Dictionary, rail: Dictionary) -> void:
	_camera = camera
	_settings = camera.dynamics
	_dolly = Dolly.new(rail) if rail and rail.points.size() > 1 else null
	_focus = Focus.new(_settings.look_ahead, _settings.holds_height)
	_angles = Vec.new(deg_to_rad(camera.pose.yaw), deg_to_rad(camera.pose.pitch))
	_aimed = _angles
	_yaws = _range(_settings.yaw_mode, _angles.x, deg_to_rad(_settings.yaw_range), _any_yaw)
	_pitches = _range(_settings.pitch_mode, _angles.y, deg_to_rad(_settings.pitch_range), _any_pitch)
	_mount = camera.pose.position


## The first call has no seconds, and so no lag.
func advance(instant: Instant, seconds: float) -> CameraState:
	var target := instant.sphere(_camera.target)
	var focus := _focus.advance(target, seconds)
	_set_lens(instant, target.radius, seconds)
	if _dolly:
		target.centre = focus
		_mount = _dolly.advance(instant, target, atan(_slope * _aspect), seconds)
	_follow(_goal(_mount if _dolly else _mount.plus(_reach), focus, target.radius).minus(_mount), seconds)
	var eye := _mount.plus(_reach).minus(_lag)
	var is_free: bool = _settings.holds_framing
	var aimed := _aim(focus.minus(eye), _any_yaw if is_free else _yaws, _any_pitch if is_free else _pitches)
	_aim_lag = Vec.new(
		_lagging(_aim_lag.x, Vec.wrapped(aimed.x - _aimed.x), _settings.damping_aim, seconds),
		_lagging(_aim_lag.y, aimed.y - _aimed.y, _settings.damping_aim, seconds)
	)
	_aimed = aimed
	var angles := Vec.new(aimed.x - _aim_lag.x, aimed.y - _aim_lag.y, deg_to_rad(_camera.pose.roll))
	return CameraState.new(eye, angles, focus, _slope, _half_height - _size_lag)


## On an upright screen the view widens until the shorter side shows what it did.
func _set_lens(instant: Instant, radius: float, seconds: float) -> void:
	var widening := maxf(1.0, minf(instant.level.aspect, 1.0) / instant.aspect)
	_aspect = instant.aspect
	_slope = widening * tan(deg_to_rad(_camera.pose.vertical_fov) / 2.0)
	var half_height: float = widening * _camera.pose.ortho_height / 2.0
	if _settings.distance_mode == "fit":
		half_height = maxf(half_height, radius / _settings.fill / minf(1.0, _aspect))
	_size_lag = _lagging(_size_lag, half_height - _half_height, _settings.damping_depth, seconds)
	_half_height = half_height


## Turns as far as the limits allow, and moves for the rest.
func _goal(eye: Vec, focus: Vec, radius: float) -> Vec:
	_angles = _aim(focus.minus(eye), _yaws, _pitches)
	var axes := Axes.new(_angles.x, _angles.y)
	var seen := axes.into(focus.minus(eye))
	var depth := _wanted_depth(seen.z, radius)
	var moves := depth != seen.z
	var right := seen.x - _safe_across(depth).nearest(seen.x) if moves or _yaws.ends_at(_angles.x) else 0.0
	var up := seen.y - _safe_upwards(depth).nearest(seen.y) if moves or _pitches.ends_at(_angles.y) else 0.0
	return eye.plus(axes.out_of(Vec.new(right, up, seen.z - depth)))


func _follow(reach: Vec, seconds: float) -> void:
	var axes := Axes.new(_angles.x, _angles.y)
	var lag := axes.into(_lag)
	var moved := axes.into(reach.minus(_reach))
	var sideways := _lagging(lag.x, moved.x, _settings.damping_sideways, seconds)
	var vertical := _lagging(lag.y, moved.y, _settings.damping_vertical, seconds)
	_lag = axes.out_of(Vec.new(sideways, vertical, _lagging(lag.z, moved.z, _settings.damping_depth, seconds)))
	_reach = reach


func _wanted_depth(depth: float, radius: float) -> float:
	var least := maxf(_camera.near, 0.01)
	var mode: String = _settings.distance_mode
	if mode == "free" or mode == "fixed":
		return maxf(least, depth if mode == "free" else _settings.distance)
	if mode == "fit" and not _camera.orthographic:
		var slope: float = _settings.fill * _slope * minf(1.0, _aspect)
		depth = radius * sqrt(1.0 + slope * slope) / slope
	least = maxf(least, _settings.least_distance)
	return clampf(depth, least, maxf(least, _settings.greatest_distance))


## The safe zone in metres from the middle of the view, on the plane at that depth.
func _safe_across(depth: float) -> Span:
	return _safe_span(_half_view_at(depth) * _aspect, _settings.safe_x, _settings.safe_width)


func _safe_upwards(depth: float) -> Span:
	return _safe_span(_half_view_at(depth), _settings.safe_y, _settings.safe_height)


func _half_view_at(depth: float) -> float:
	return _half_height if _camera.orthographic else _slope * depth


## The least turn from the goal's angles that brings the line into the safe zone, one axis at a time.
func _aim(line: Vec, yaws: Span, pitches: Span) -> Vec:
	var angles := _angles
	var flat := maxf(line.level_length(), 1e-6)
	var bearing := atan2(-line.x, line.y)
	for attempt in AIM_PASSES:
		var yaw := angles.x
		var pitch := angles.y
		var seen := Axes.new(yaw, pitch).into(line)
		var plane := maxf(absf(seen.z), 0.01)
		var inside := _safe_across(plane).nearest(seen.x)
		if seen.z <= 0.0 or inside != seen.x:
			var lean := inside / plane * cos(pitch)
			var sine := inside / plane * line.z * sin(pitch) / (flat * sqrt(1.0 + lean * lean))
			var facing := bearing + atan(lean)
			var aside := asin(clampf(sine, -1.0, 1.0))
			if seen.z > 0.0 and cos(yaw - facing) < 0.0:  # Steeply below: of the two solutions, keep the near one.
				aside = PI - aside
			yaw = yaws.nearest(yaw + Vec.wrapped(facing + aside - yaw))
		var elevation := atan2(line.z, flat * cos(yaw - bearing))
		var upwards := _safe_upwards(plane)
		pitch = clampf(pitch, elevation - atan2(upwards.high, plane), elevation - atan2(upwards.low, plane))
		if absf(pitch) > STEEPEST and absf(elevation) > PI / 2.0:  # The target has passed underneath.
			yaw = yaws.nearest(yaw + Vec.wrapped(bearing - yaw))
		pitch = pitches.nearest(pitch)
		if yaw == angles.x and pitch == angles.y:
			break
		angles = Vec.new(yaw, pitch)
	return angles


static func _safe_span(half: float, middle: float, size: float) -> Span:
	return Span.new(half * (2.0 * middle - 1.0 - size), half * (2.0 * middle - 1.0 + size))


static func _range(mode: String, angle: float, spread: float, widest: Span) -> Span:
	if mode == "limited":
		return Span.new(maxf(angle - spread, minf(widest.low, angle)), minf(angle + spread, maxf(widest.high, angle)))
	return widest if mode == "free" else Span.new(angle, angle)


## How far a damped value trails a goal that moved evenly. It is exact, so any frame rate gives the same.
static func _lagging(lag: float, moved: float, damping: float, seconds: float) -> float:
	if damping <= 0.0 or seconds <= 0.0:
		return 0.0
	var kept := exp(-seconds / damping)
	return lag * kept + moved * (1.0 - kept) * damping / seconds
