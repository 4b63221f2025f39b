extends RefCounted
## The one state that the stages of a dynamic camera read and write.
## The goal meets the constraints at once, and the shown camera trails it.

const Dolly = preload("dolly.gd")
const Instant = preload("instant.gd")
const RigState = preload("rig_state.gd")
const Span = preload("span.gd")
const Vec = preload("vec.gd")
const WallMemory = preload("wall_memory.gd")

const STEEPEST := deg_to_rad(89.0)
const TICKS_A_SECOND := 30  ## Rays keep to the level's clock, so that any frame rate gives the same.
## What an orbit takes over from another, and what else changes as a camera runs.
const INHERITED: Array[StringName] = [
	"target", "yaw", "pitch", "steered_at", "focus_lag", "locked", "lock", "lead", "lift"
]
const RUNNING: Array[StringName] = [
	"mount", "reach", "goal_half_height", "position_lag", "size_lag", "last_aim", "aim_lag"
]

var camera: Dictionary
var settings: Dictionary
var instant: Instant
var seconds := 0.0
var look := Vec.new()  ## Radians a second during this update, to the left and up.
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

# What an orbit remembers.
var steered_at := -INF  ## When the stick was last used.
var focus_lag := Vec.new()
var locked := 0.0  ## How far it has locked on.
var lock: Instant.Sphere

var avoids_walls: bool
var walls := WallMemory.new()
var closing := WallMemory.Closing.new()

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
	lock = target
	avoids_walls = camera.walls.avoids and not camera.orthographic
	if camera.kind == "orbit":
		var least := deg_to_rad(camera.orbit.least_pitch)
		yaws = any_yaw
		pitches = Span.new(least, maxf(least, deg_to_rad(camera.orbit.greatest_pitch)))


## Whether the camera is on its dolly, and on no boom from it.
func rides_dolly() -> bool:
	return dolly != null and settings.distance_mode == "free"


func is_avoiding() -> bool:
	return avoids_walls and instant.situation.rays.is_valid()


func tick() -> int:
	return floori(instant.time * TICKS_A_SECOND + 1e-6)


## How far the camera may turn by itself, from 0 to 1. The stick and locking on come first.
func freedom() -> float:
	return clampf(instant.time - steered_at - camera.orbit.recentring_delay, 0.0, 1.0) * (1.0 - locked)


## Goes on from another orbit, with all that it remembers.
func take_over(earlier: RigState) -> void:
	for name in INHERITED:
		set(name, earlier.get(name))
	walls = earlier.walls.copy()


## A state that can be updated without changing this one.
func copy() -> RigState:
	var twin := RigState.new(camera, {}, instant)
	twin.take_over(self)
	for name in RUNNING:
		twin.set(name, get(name))
	twin.closing = closing.copy()
	twin.dolly = dolly.copy() if dolly else null
	return twin


static func _range(mode: String, angle: float, spread: float, widest: Span) -> Span:
	if mode == "limited":
		return Span.new(maxf(angle - spread, minf(widest.low, angle)), minf(angle + spread, maxf(widest.high, angle)))
	return widest if mode == "free" else Span.new(angle, angle)
