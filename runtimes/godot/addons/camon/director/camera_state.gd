extends RefCounted
## One camera's position, angles and lens, before any blending.

const Vec = preload("vec.gd")

var eye: Vec
var angles: Vec  ## Yaw, pitch and roll in radians.
var focus: Vec
var slope: float  ## The tangent of half the vertical field of view.
var half_height: float  ## Of an orthographic view.


func _init(own_eye: Vec, own_angles: Vec, own_focus: Vec, own_slope: float, own_half_height: float) -> void:
	eye = own_eye
	angles = own_angles
	focus = own_focus
	slope = own_slope
	half_height = own_half_height
