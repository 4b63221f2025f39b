extends RefCounted
## Where a platform is, and how it has turned since the export.

const Placement = preload("placement.gd")
const Vec = preload("vec.gd")

var position: Vec
var axis: Vec  ## With `w`, the turn's quaternion.
var w: float


func _init(at: Vec, turn_axis: Vec, turn_w: float) -> void:
	var size := sqrt(turn_axis.dot(turn_axis) + turn_w * turn_w)
	position = at
	axis = Vec.new().plus(turn_axis, 1.0 / size)
	w = turn_w / size


## Rotates a vector. A `way` of -1 applies the inverse rotation.
func turned(vector: Vec, way := 1.0) -> Vec:
	var across := axis.cross(vector)
	return vector.plus(across, 2.0 * w * way).plus(axis.cross(across), 2.0)


func towards(later: Placement, share: float) -> Placement:
	var side := -1.0 if axis.dot(later.axis) + w * later.w < 0.0 else 1.0
	var between := axis.plus(axis, -share).plus(later.axis, side * share)
	return Placement.new(position.towards(later.position, share), between, lerpf(w, side * later.w, share))
