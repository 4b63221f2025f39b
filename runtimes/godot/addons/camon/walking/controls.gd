extends RefCounted
## Keys, the mouse and a gamepad, as a way to go and to look. They are read directly, so no input map is needed.

const DEAD_ZONE := 0.2
const STICK_TURN := 2.6  ## Radians a second.
const MOUSE_TURN := 0.004  ## Radians a pixel.
const SAME_PUSH := deg_to_rad(30.0)

var _ahead := Vector3.FORWARD
var _held_push := Vector2.ZERO


## Call when the camera changes: the player goes on the same way until the keys change.
func hold() -> void:
	_held_push = _push()


## Level, and at most 1 long. Under an orbit camera nothing is held, since the player steers by turning it.
func direction(camera: Camera3D, is_orbiting: bool) -> Vector3:
	var push := _push()
	if is_orbiting or not (push and _held_push) or absf(push.angle_to(_held_push)) > SAME_PUSH:
		_held_push = Vector2.ZERO
		if camera:
			_ahead = _ahead_of(camera.global_basis)
	return _ahead * push.y + _ahead.cross(Vector3.UP) * push.x


## The right stick, or Q and E, in radians a second to the right and down.
func look() -> Vector2:
	var turn := Vector2(_key(KEY_E, KEY_PAGEDOWN) - _key(KEY_Q, KEY_DELETE), 0.0)
	for pad in Input.get_connected_joypads():
		var stick := Vector2(Input.get_joy_axis(pad, JOY_AXIS_RIGHT_X), Input.get_joy_axis(pad, JOY_AXIS_RIGHT_Y))
		if stick.length() > DEAD_ZONE:
			turn += stick
	return STICK_TURN * turn


## The radians by which an event turns the view. A click takes the mouse, and Esc frees it.
func mouse_look(event: InputEvent) -> Vector2:
	if event is InputEventMouseButton and event.pressed:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event is InputEventKey and event.physical_keycode == KEY_ESCAPE:
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		return MOUSE_TURN * event.screen_relative
	return Vector2.ZERO


func wants_jump() -> bool:
	for pad in Input.get_connected_joypads():
		if Input.is_joy_button_pressed(pad, JOY_BUTTON_A):
			return true
	return Input.is_physical_key_pressed(KEY_SPACE)


## To the right and upwards on the screen.
static func _push() -> Vector2:
	var push := Vector2(_key(KEY_D, KEY_RIGHT) - _key(KEY_A, KEY_LEFT), _key(KEY_W, KEY_UP) - _key(KEY_S, KEY_DOWN))
	for pad in Input.get_connected_joypads():
		var stick := Vector2(Input.get_joy_axis(pad, JOY_AXIS_LEFT_X), -Input.get_joy_axis(pad, JOY_AXIS_LEFT_Y))
		if stick.length() > DEAD_ZONE:
			push += stick
	return push.limit_length()


static func _key(letter: Key, arrow: Key) -> float:
	return float(Input.is_physical_key_pressed(letter) or Input.is_physical_key_pressed(arrow))


## For a camera that looks straight down, it is the top of the screen.
static func _ahead_of(view: Basis) -> Vector3:
	var ahead := view.y if absf(view.z.y) > 0.99 else -view.z
	return ahead.slide(Vector3.UP).normalized()
