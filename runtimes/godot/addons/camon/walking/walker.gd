extends CharacterBody3D
## A character to try a level with. Its origin is at its feet.
##
## Its capsule ends a step above the ground and stands on a ray, which carries it up stairs.

const Controls = preload("controls.gd")

const TURNING := 0.07  ## Seconds by which the figure lags in turning.
const STEPPING := 0.08  ## Seconds by which the figure lags on stairs.

@export var director: CamOnDirector
## What is seen of the character. It faces its own +Z.
@export var figure: Node3D
@export var speed := 4.0
@export var jump_height := 1.0
@export var gravity := 20.0
## A character that falls this far below its start begins again.
@export var longest_fall := 50.0

var _controls := Controls.new()

@onready var _start := position


func _ready() -> void:
	if director:
		director.camera_changed.connect(_controls.hold.unbind(2))
		director.cut.connect(_controls.hold)


func _physics_process(delta: float) -> void:
	var direction := _controls.direction(get_viewport().get_camera_3d())
	var stood := is_on_floor()
	var height := position.y
	var rise := velocity.y - gravity * delta
	if stood and _controls.wants_jump():
		rise = sqrt(2.0 * gravity * jump_height)
	velocity = direction * speed + Vector3.UP * rise
	move_and_slide()
	if figure:
		_move_figure(direction, position.y - height if stood and is_on_floor() else 0.0, delta)
	if position.y < _start.y - longest_fall:
		respawn()


func respawn() -> void:
	position = _start
	velocity = Vector3.ZERO
	reset_physics_interpolation()
	if director:
		director.reset()


## The body takes a step at once. The figure, which the camera follows, takes it smoothly.
func _move_figure(direction: Vector3, stepped: float, delta: float) -> void:
	var lag := clampf(figure.position.y - stepped, -floor_snap_length, floor_snap_length)
	figure.position.y = lag * exp(-delta / STEPPING)
	if direction:
		var own := global_basis.inverse() * direction
		figure.rotation.y = lerp_angle(atan2(own.x, own.z), figure.rotation.y, exp(-delta / TURNING))
