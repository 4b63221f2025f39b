extends RefCounted
## The one state that the stages of a dynamic camera read and write.
## The goal meets the constraints at once, and the shown camera trails it.

const Dolly = preload("dolly.gd")
const Instant = preload("instant.gd")
const Span = preload("span.gd")
const Vec = preload("vec.gd")

const STEEPEST := deg_to_rad(89.0)

var camera: Dictionary
var settings: Dictionary
var instant: Instant
var seconds := 0.0
var target: Instant.Sphere
var target_move := Vec.new()
var lead := Vec.new()  ## How far the focus is ahead of the target.
var lift := 0.0  ## How far the focus is below the target.
var dolly: Dolly
var mount: Vec  ## Where the dolly is, or else where the camera was placed.

# The goal.
var goal: Vec
var reach := Vec.new()  ## Its last offset from the mount.
var yaw: float
var pitch: float
var yaws: Span
var pitches: Span
var any_yaw := Span.new(-INF, INF)
var any_pitch := Span.new(-STEEPEST, STEEPEST)
var goal_half_height := 0.0

# What damping remembers.
var position_lag := Vec.new()
var size_lag := 0.0
var last_aim: Vec
var aim_lag := Vec.new()

# The shown camera: the fields of camera_state.gd, set anew on every update.
var eye: Vec
var angles: Vec
var focus: Vec
var slope := 1.0
var half_height := 0.0


func _init(own_camera: Dictionary, rail: Dictionary, first: Instant) -> void:
	camera = own_camera
	settings = camera.dynamics
	instant = first
	target = instant.sphere(camera.target)
	dolly = Dolly.new(rail) if rail and rail.points.size() > 1 else null
	mount = camera.pose.position
	goal = mount
	yaw = deg_to_rad(camera.pose.yaw)
	pitch = deg_to_rad(camera.pose.pitch)
	yaws = _range(settings.yaw_mode, yaw, deg_to_rad(settings.yaw_range), any_yaw)
	pitches = _range(settings.pitch_mode, pitch, deg_to_rad(settings.pitch_range), any_pitch)
	last_aim = Vec.new(yaw, pitch)


static func _range(mode: String, angle: float, spread: float, widest: Span) -> Span:
	if mode == "limited":
		return Span.new(maxf(angle - spread, minf(widest.low, angle)), minf(angle + spread, maxf(widest.high, angle)))
	return widest if mode == "free" else Span.new(angle, angle)
