extends CharacterBody3D
## A character to try a level with. Its origin is at its feet, and its shape needs a flat bottom to stand on steps.

const Controls = preload("controls.gd")
const Gaits = preload("gaits.gd")

const TURNING := 0.07  ## Seconds by which the figure lags in turning.
const STEPPING := 0.08  ## Seconds by which the figure lags on stairs.
const REACHES: Array[float] = [1.0, 2.0, 4.0]  ## In strides. The longer ones get past a worn or bevelled edge.

@export var director: CamOnDirector
## What is seen of the character. It faces its own +Z.
@export var figure: Node3D
@export var height := 1.8
@export var speed := 4.0
@export var step_height := 0.35
@export var jump_height := 1.0
@export var gravity := 20.0
## A character that falls this far below its start begins again.
@export var longest_fall := 50.0

var _controls := Controls.new()
var _lag := Vector3.ZERO
var _is_acting := false  ## In a cutscene.

@onready var _start := position
@onready var _figure_start := figure.global_transform if figure else global_transform
@onready var _model: Node3D = figure.get_node_or_null("Model") if figure else null
@onready var _gaits := Gaits.new(figure)


func _ready() -> void:
	if director:
		director.camera_changed.connect(_controls.hold.unbind(2))
		director.cut.connect(_controls.hold)
		director.cutscene_advanced.connect(_act)
		director.cutscene_finished.connect(_stop_acting.unbind(1))


func _unhandled_input(event: InputEvent) -> void:
	if director and director.level and director.level.has_orbit:
		director.look(_controls.mouse_look(event))


func _physics_process(delta: float) -> void:
	if _is_acting:
		return
	if director:
		director.look(_controls.look() * delta)
	var direction := _controls.direction(get_viewport().get_camera_3d(), director != null and director.is_orbiting)
	var stood := is_on_floor()
	var altitude := position.y
	velocity = direction * speed + Vector3.UP * (0.0 if stood else velocity.y - gravity * delta)
	if stood and _controls.wants_jump():
		velocity.y = sqrt(2.0 * gravity * jump_height)
	elif stood and direction and _step_up(velocity * delta):
		velocity = Vector3.ZERO
	move_and_slide()
	if figure:
		var stepped := position.y - altitude - get_platform_velocity().y * delta
		_move_figure(direction, stepped if stood and is_on_floor() else 0.0, delta)
	_gaits.move(direction.length() * speed / height, not (stood or is_on_floor()))
	if position.y < _start.y - longest_fall:
		respawn()


func respawn() -> void:
	position = _start
	velocity = Vector3.ZERO
	reset_physics_interpolation()
	if director:
		director.reset()


## The body waits meanwhile, and the model returns to it afterwards.
func _act(time: float) -> void:
	if _model and not _is_acting:
		_model.global_transform = _figure_start
		_model.reset_physics_interpolation()
	_is_acting = true
	_gaits.act(time)


func _stop_acting() -> void:
	_is_acting = false
	if _model:
		_model.transform = Transform3D.IDENTITY
		_gaits.move(0.0, false)
		_model.reset_physics_interpolation()


## Where something stops the stride, tries it a step higher, and takes it if that ends on a floor.
func _step_up(stride: Vector3) -> bool:
	if not test_move(global_transform, stride):
		return false
	var met := KinematicCollision3D.new()
	var rise := Vector3.UP * step_height
	if test_move(global_transform, rise, met):
		rise = met.get_travel()
	var raised := global_transform.translated(rise)
	for strides: float in REACHES:
		var over := stride * strides
		if test_move(raised, over) or not test_move(raised.translated(over), -rise, met):
			return false
		if met.get_angle() <= floor_max_angle:
			global_position = raised.origin + over + met.get_travel()
			_lag -= over - stride
			return true
	return false


## The body takes a step at once. The figure, which the camera follows, takes it smoothly.
func _move_figure(direction: Vector3, stepped: float, delta: float) -> void:
	_lag = (_lag - Vector3.UP * stepped).limit_length(step_height) * exp(-delta / STEPPING)
	figure.global_position = global_position + _lag
	if direction:
		var own := global_basis.inverse() * direction
		figure.rotation.y = lerp_angle(atan2(own.x, own.z), figure.rotation.y, exp(-delta / TURNING))
