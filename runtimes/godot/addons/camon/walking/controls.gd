extends RefCounted
## Keys and a gamepad as a direction relative to the camera. They are read directly, so that no input map is needed.

const DEAD_ZONE := 0.2
const SAME_PUSH := deg_to_rad(30.0)

var _ahead := Vector3.FORWARD
var _held_push := Vector2.ZERO


## Call when the camera changes: the player goes on the same way until the keys change.
func hold() -> void:
	_held_push = _push()


## Level, and at most 1 long.
func direction(camera: Camera3D) -> Vector3:
	var push := _push()
	if not (push and _held_push) or absf(push.angle_to(_held_push)) > SAME_PUSH:
		_held_push = Vector2.ZERO
		if camera:
			_ahead = _ahead_of(camera.global_basis)
	return _ahead * push.y + _ahead.cross(Vector3.UP) * push.x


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
