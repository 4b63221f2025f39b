extends RefCounted
## A camera's right, up and forward. Yaw turns left, pitch looks up, and roll lifts the right side.

const Vec = preload("vec.gd")

var right: Vec
var up: Vec
var forward: Vec


func _init(yaw: float, pitch: float, roll := 0.0) -> void:
	right = Vec.new(cos(yaw), sin(yaw), 0.0)
	up = Vec.new(sin(yaw) * sin(pitch), -cos(yaw) * sin(pitch), cos(pitch))
	forward = Vec.new(-sin(yaw) * cos(pitch), cos(yaw) * cos(pitch), sin(pitch))
	if roll != 0.0:
		var rolled := out_of(Vec.new(cos(roll), sin(roll)))
		up = out_of(Vec.new(-sin(roll), cos(roll)))
		right = rolled


## Yaw, pitch and roll. Straight up or down, the turn counts as yaw.
static func angles_of(to_right: Vec, ahead: Vec) -> Vec:
	var flat := ahead.level_length()
	var yaw := atan2(-ahead.x, ahead.y) if flat > 1e-5 else atan2(to_right.y, to_right.x)
	var pitch := atan2(ahead.z, flat)
	var unrolled: Vec = new(yaw, pitch).into(to_right)
	return Vec.new(yaw, pitch, atan2(unrolled.y, unrolled.x))


func into(vector: Vec) -> Vec:
	return Vec.new(right.dot(vector), up.dot(vector), forward.dot(vector))


func out_of(parts: Vec) -> Vec:
	return Vec.new(
		right.x * parts.x + up.x * parts.y + forward.x * parts.z,
		right.y * parts.x + up.y * parts.y + forward.y * parts.z,
		right.z * parts.x + up.z * parts.y + forward.z * parts.z
	)
