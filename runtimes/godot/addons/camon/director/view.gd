extends RefCounted
## The director's output: the blended camera, with shake and sway added.

const Axes = preload("axes.gd")
const Framing = preload("framing.gd")
const Instant = preload("instant.gd")
const Vec = preload("vec.gd")

const NEAR_HALVINGS := 4

var position: Vec
var axes: Axes
var vertical_fov: float  ## Degrees.
var orthographic: bool
var ortho_height: float
var near: float
var far: float
var camera: String  ## The id of the newest camera in the blend.
var is_cut: bool  ## This view does not continue the last.


## Each camera's effects come with its share of the blend.
func _init(framing: Framing, eye: Vec, jolt: Vec, shares: Dictionary[String, float], instant: Instant) -> void:
	var unshaken := framing.axes()
	var angles := framing.angles.plus(jolt)
	position = eye
	for id in shares:
		var effects: Dictionary = instant.level.items[id].effects
		if effects.sway:
			var sway := unshaken.out_of(waves(instant.time * effects.sway_frequency, 3))
			position = position.plus(sway, shares[id] * effects.sway)
		if effects.shake:
			var shake := waves(instant.time * effects.shake_frequency, 0)
			angles = angles.plus(shake, shares[id] * deg_to_rad(effects.shake))
	axes = Axes.new(angles.x, angles.y, angles.z)
	vertical_fov = rad_to_deg(2.0 * atan2(framing.half_height, framing.depth))
	if instant.situation.fov_offset != 0.0:
		vertical_fov = clampf(vertical_fov + instant.situation.fov_offset, 1.0, 179.0)
	orthographic = framing.orthographic > 0.5
	ortho_height = 2.0 * framing.half_height
	near = framing.near
	far = framing.far


## Halves the near distance while a wall cuts the near plane, as the edge of a corner may.
func clear_near_plane(instant: Instant) -> void:
	var slope := tan(deg_to_rad(vertical_fov) / 2.0)
	for halving in NEAR_HALVINGS:
		var middle := position.plus(axes.forward, near)
		var rising := axes.out_of(Vec.new(instant.aspect, 1.0)).times(near * slope)
		var falling := axes.out_of(Vec.new(instant.aspect, -1.0)).times(near * slope)
		var corner := middle.plus(rising)
		if not (
			instant.cast(position, corner)
			or instant.cast(corner, middle.minus(rising))
			or instant.cast(middle.plus(falling), middle.minus(falling))
		):
			return
		near /= 2.0


## `space` takes the level's space to the world's.
func apply_to(target: Camera3D, space: Transform3D) -> void:
	var turn := Basis(axes.right.to_godot(), axes.up.to_godot(), -axes.forward.to_godot())
	var size := space.basis.y.length()
	target.global_transform = (space * Transform3D(turn, position.to_godot())).orthonormalized()
	target.keep_aspect = Camera3D.KEEP_HEIGHT
	if orthographic:
		target.set_orthogonal(size * ortho_height, size * near, size * far)
	else:
		target.set_perspective(vertical_fov, size * near, size * far)
	if is_cut:
		target.reset_physics_interpolation()


## Three unrelated wobbles between -1 and 1.
static func waves(cycles: float, first: int) -> Vec:
	return Vec.new(_wave(cycles, first), _wave(cycles, first + 1), _wave(cycles, first + 2))


static func _wave(cycles: float, channel: int) -> float:
	var phase := TAU * cycles * (1.0 + 0.13 * channel) + 1.7 * channel
	return (2.0 * sin(phase) + sin(2.17 * phase)) / 3.0
