extends RefCounted
## What the game asks of the camera between two steps: looking round, locking on, impulses, and a camera of its own.

const Axes = preload("axes.gd")
const Situation = preload("situation.gd")
const Turning = preload("turning.gd")
const Vec = preload("vec.gd")

var turning := Turning.new()  ## Radians to the right and down.
var impulses: Array[Situation.Impulse] = []
var lock: Node3D
var lock_offset := Vector3.ZERO
var lock_radius := 1.0
var own_camera: Camera3D
var own_blend := 0.0


## What has left the scene counts as let go.
func add_to(situation: Situation, to_level: Transform3D, seconds: float) -> void:
	if seconds > 0.0:
		var turned := turning.take(seconds)
		situation.look = Vec.new(-turned.x / seconds, -turned.y / seconds)
	situation.impulses = impulses
	impulses = []
	if is_instance_valid(lock) and lock.is_inside_tree() and lock.global_position.is_finite():
		situation.lock = Situation.Lock.new(
			Vec.from_godot(to_level * (lock.global_position + lock_offset)), lock_radius
		)
	if is_instance_valid(own_camera) and own_camera.is_inside_tree():
		situation.own_camera = _as_own(own_camera, to_level)
	situation.own_blend = own_blend


static func _as_own(camera: Camera3D, to_level: Transform3D) -> Situation.OwnCamera:
	var placed := (to_level * camera.get_camera_transform()).orthonormalized()
	var angles := Axes.angles_of(Vec.from_godot(placed.basis.x), Vec.from_godot(-placed.basis.z)).times(180.0 / PI)
	var zoom := camera.get_camera_projection().y.y
	var pose := {"position": Vec.from_godot(placed.origin), "yaw": angles.x, "pitch": angles.y, "roll": angles.z}
	pose.vertical_fov = rad_to_deg(2.0 * atan(1.0 / zoom))
	pose.ortho_height = 2.0 / zoom * to_level.basis.y.length()
	return Situation.OwnCamera.new(pose, camera.projection == Camera3D.PROJECTION_ORTHOGONAL)
