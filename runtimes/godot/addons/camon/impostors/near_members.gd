extends RefCounted
## Finds the members of a crowd that are near the camera, without looking at all of them on every frame.

## Candidates are gathered this share of the reach further out, and serve until the camera has gone that far.
const SLACK := 0.25
## A member stays near until it is this many times its reach away, so that one at the border does not flicker.
const LINGER := 1.03

## The near members, as a set.
var members: Dictionary[int, bool] = {}

var _centres := PackedVector3Array()
var _sizes := PackedFloat32Array()
var _candidates: Dictionary[int, bool] = {}
var _gathered_at := Vector3.ZERO
var _gathered_reach := -1.0
var _last_question := []


func _init(count: int) -> void:
	_centres.resize(count)
	_sizes.resize(count)


## A member of twice the size is near from twice as far.
func place(member: int, centre: Vector3, size: float) -> void:
	_centres[member] = centre
	_sizes[member] = size
	ask_again()
	if _is_candidate(member):
		_candidates[member] = true


## Makes the next update answer afresh, even if the camera has not moved.
func ask_again() -> void:
	_last_question.clear()


## Keeps the nearest `most` of those within reach of the eye. Returns false if nothing can have changed.
func update(eye: Vector3, reach: float, most: int) -> bool:
	if _last_question == [eye, reach, most]:
		return false
	_last_question = [eye, reach, most]
	if reach > _gathered_reach or eye.distance_to(_gathered_at) > SLACK * _gathered_reach:
		_gather(eye, reach)
	var found := PackedVector2Array()  # a distance and a member
	for member in _candidates:
		var distance := eye.distance_to(_centres[member]) / (LINGER if member in members else 1.0)
		if distance < reach * _sizes[member]:
			found.append(Vector2(distance, member))
	found.sort()
	members = {}
	for pair in found.slice(0, most):
		members[int(pair.y)] = true
	return true


func _gather(eye: Vector3, reach: float) -> void:
	_gathered_at = eye
	_gathered_reach = (1 + SLACK) * reach  # room for a lens that zooms in
	_candidates.clear()
	for member in _centres.size():
		if _is_candidate(member):
			_candidates[member] = true


func _is_candidate(member: int) -> bool:
	return _gathered_at.distance_to(_centres[member]) < _gathered_reach * (LINGER * _sizes[member] + SLACK)
