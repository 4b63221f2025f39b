extends RefCounted
## A vector in Blender's axes and in double precision, which Vector3 lacks. It is never changed once made.

const Vec = preload("vec.gd")

var x: float
var y: float
var z: float


func _init(own_x := 0.0, own_y := 0.0, own_z := 0.0) -> void:
	x = own_x
	y = own_y
	z = own_z


static func from_godot(vector: Vector3) -> Vec:
	return Vec.new(vector.x, -vector.z, vector.y)


## Brings an angle into [-PI, PI).
static func wrapped(angle: float) -> float:
	return fposmod(angle + PI, TAU) - PI


func to_godot() -> Vector3:
	return Vector3(x, z, -y)


func plus(other: Vec, times := 1.0) -> Vec:
	return Vec.new(x + times * other.x, y + times * other.y, z + times * other.z)


func minus(other: Vec) -> Vec:
	return Vec.new(x - other.x, y - other.y, z - other.z)


func towards(other: Vec, share: float) -> Vec:
	return Vec.new(x + share * (other.x - x), y + share * (other.y - y), z + share * (other.z - z))


func dot(other: Vec) -> float:
	return x * other.x + y * other.y + z * other.z


func cross(other: Vec) -> Vec:
	return Vec.new(y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x)


func length() -> float:
	return sqrt(x * x + y * y + z * z)


func level_length() -> float:
	return sqrt(x * x + y * y)


func distance_to(other: Vec) -> float:
	return minus(other).length()


## Written out, because a dolly calls it in its innermost loop.
func angle_to(other: Vec) -> float:
	var a := y * other.z - z * other.y
	var b := z * other.x - x * other.z
	var c := x * other.y - y * other.x
	return atan2(sqrt(a * a + b * b + c * c), x * other.x + y * other.y + z * other.z)


func times(factor: float) -> Vec:
	return Vec.new(factor * x, factor * y, factor * z)


## The yaw of a camera that looks along it.
func yaw() -> float:
	return atan2(-x, y)


func pitch() -> float:
	return atan2(z, level_length())


func yawed(angle: float) -> Vec:
	return Vec.new(cos(angle) * x - sin(angle) * y, sin(angle) * x + cos(angle) * y, z)
