@tool
class_name CamOnCrowd
extends CamOnCards
## Shows many copies of one baked model in one draw call. The GPU picks each one's views and frame.
##
## There is a member for each of [member transforms]. The other lists repeat if they are shorter. Assign a list to
## change all members, or call a method to change one.

## Where the members stand, in this node's space.
@export var transforms: Array[Transform3D] = []:
	set(value):
		transforms = value.duplicate()
		_write_members()
## The names of their clips. Without any, all play the first.
@export var clips := PackedStringArray():
	set(value):
		clips = value.duplicate()
		_fill()
## The share of its clip that each has passed when [member time] is 0. Without any, loops are spread evenly.
@export var phases := PackedFloat64Array():
	set(value):
		phases = value.duplicate()
		_fill()
## Multiply their colours where the Tint map allows.
@export var tints := PackedColorArray():
	set(value):
		tints = value.duplicate()
		_write_members()

var _is_interpolated := false


func _notification(what: int) -> void:
	if what == NOTIFICATION_RESET_PHYSICS_INTERPOLATION:
		_reset_members()


func move_member(member: int, to: Transform3D) -> void:
	if _has_member(member):
		transforms[member] = to
		_cards.set_instance_transform(member, to)


func tint_member(member: int, colour: Color) -> void:
	if _has_member(member):
		if tints.size() < transforms.size():
			tints = PackedColorArray(range(transforms.size()).map(_tint_of))
		tints.set(member, colour)  # an assignment by index would call the setter, and write all members again
		_write_tint(member, colour)


## With physics interpolation, call it after a member has jumped, so that it does not glide there.
func reset_member_interpolation(member: int) -> void:
	if _has_member(member) and _is_interpolated:
		_cards.reset_instance_physics_interpolation(member)


## Starts a clip now, from a share of its length.
func play_member(member: int, clip_name: String, from := 0.0) -> void:
	if not _has_member(member):
		return
	if phases.size() < transforms.size():
		phases = PackedFloat64Array(range(transforms.size()).map(_phase_of))
	if clips.size() < transforms.size():
		clips = PackedStringArray(range(transforms.size()).map(_clip_of))
	var index := _clip_index(clip_name)
	var seconds := _atlas.clip_seconds(index)
	clips.set(member, _atlas.clips[index].name)
	phases.set(member, from - time / seconds if seconds > 0 else from)
	_write_clip(member, index, phases[member])
	reset_member_interpolation(member)  # or Godot would blend the clips' numbers


func _advance(delta: float) -> void:
	super(delta)
	if _is_interpolated != is_physics_interpolated_and_enabled():  # no notification tells a script
		_fill()


func _fill() -> void:
	_is_interpolated = is_physics_interpolated_and_enabled()
	RenderingServer.multimesh_set_physics_interpolated(_cards.get_rid(), _is_interpolated)
	_write_members()
	_reset_members()


func _reset_members() -> void:
	if _is_interpolated:
		for member in _cards.instance_count:
			_cards.reset_instance_physics_interpolation(member)


func _write_members() -> void:
	if _atlas == null:
		return
	var is_resized := _cards.instance_count != transforms.size()
	if is_resized:
		_cards.instance_count = transforms.size()
	var indices: Dictionary[String, int] = {}  # so that a wrong name is reported once
	for member in transforms.size():
		var clip_name := _clip_of(member)
		if clip_name not in indices:
			indices[clip_name] = _clip_index(clip_name)
		_cards.set_instance_transform(member, transforms[member])
		_write_clip(member, indices[clip_name], _phase_of(member))
		_write_tint(member, _tint_of(member))
	if is_resized:
		_reset_members()


func _has_member(member: int) -> bool:
	if _atlas and _cards.instance_count != transforms.size():  # the list was changed in place
		_fill()
	if _atlas == null:
		push_error("CamOn: the crowd '%s' shows nothing yet. Give it a file and add it to the tree first." % name)
	elif member < 0 or member >= transforms.size():
		push_error("CamOn: the crowd '%s' has no member %d. Give an index into its transforms." % [name, member])
	else:
		return true
	return false


func _clip_of(member: int) -> String:
	return clips[member % clips.size()] if clips else ""


func _phase_of(member: int) -> float:
	if phases:
		return phases[member % phases.size()]
	var loops: bool = _atlas.clips[maxi(_atlas.find_clip(_clip_of(member)), 0)].loops
	return fposmod(member * (sqrt(5) - 1) / 2, 1) if loops else 0.0  # the golden ratio keeps neighbours apart


func _tint_of(member: int) -> Color:
	return tints[member % tints.size()] if tints else Color.WHITE
