@tool
class_name CamOnCrowd
extends CamOnCards
## Shows many copies of one baked model in a few draw calls, and the real mesh for those near the camera.
##
## There is a member for each of [member transforms]. The other lists repeat if they are shorter. Assign a list to
## change all members, or call a method to change one.

const Areas := preload("areas.gd")
const NearMembers := preload("near_members.gd")
const StillMeshes := preload("still_meshes.gd")
const AnimatedMeshes := preload("animated_meshes.gd")
## The node draws nothing itself, so its parts get these.
const PASSED_ON: Array[StringName] = [
	&"layers",
	&"cast_shadow",
	&"extra_cull_margin",
	&"visibility_range_begin",
	&"visibility_range_end",
	&"ignore_occlusion_culling",
]

## Where the members stand, in this node's space.
@export var transforms: Array[Transform3D] = []:
	set(value):
		transforms = value.duplicate()
		_write_members(not _is_interpolated)  # new areas would stop the members from gliding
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
		var had_none := tints.is_empty()
		tints = value.duplicate()
		if had_none and _meshes:  # they have no tint passes yet
			_rebuild()
		_write_members()

@export_group("Swap")
## The real model. In the running game, it takes the place of the cards near the camera.
@export var mesh: PackedScene:
	set(value):
		mesh = value
		_rebuild()
## From the camera to the centre of an unscaled member. At 0, it is where a texel covers one pixel.
@export_range(0, 500, 0.1, "or_greater", "suffix:m") var switch_distance := 0.0
## At most so many members are meshes at once: the nearest.
@export_range(0, 1000, 1, "or_greater") var most_meshes := 256

var _areas := Areas.new()
var _near: NearMembers
var _meshes: Node3D  # StillMeshes or AnimatedMeshes
var _passed_on := []
var _is_interpolated := false


func _init() -> void:
	add_child(_areas, false, INTERNAL_MODE_BACK)


func _notification(what: int) -> void:
	if what == NOTIFICATION_RESET_PHYSICS_INTERPOLATION:
		_reset_members()


func _get_aabb() -> AABB:
	return _areas.bounds()


## The members that are meshes just now, nearest first.
func get_mesh_members() -> PackedInt32Array:
	return PackedInt32Array(_near.members.keys() if _near else [])


func move_member(member: int, to: Transform3D) -> void:
	if _has_member(member):
		transforms[member] = to
		_write_place(member)


func tint_member(member: int, colour: Color) -> void:
	if _has_member(member):
		if tints.size() < transforms.size():
			tints = PackedColorArray(range(transforms.size()).map(_tint_of))
		tints.set(member, colour)  # an assignment by index would call the setter, and write all members again
		_write_tint(member)
		if _near:
			_near.ask_again()


## With physics interpolation, call it after a member has jumped, so that it does not glide there.
func reset_member_interpolation(member: int) -> void:
	if _has_member(member) and _is_interpolated:
		_areas.cards_of[member].reset_instance_physics_interpolation(_areas.slot_of[member])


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
	_areas.cards_of[member].set_instance_custom_data(_areas.slot_of[member], _clip_data(index, phases[member]))
	reset_member_interpolation(member)  # or Godot would blend the clips' numbers


func _advance(delta: float) -> void:
	super(delta)
	if _is_interpolated != is_physics_interpolated_and_enabled():  # no notification tells a script
		_fill()
	if _near and get_viewport().get_camera_3d():
		_swap(get_viewport().get_camera_3d())
	_pass_properties_on()


func _pass_properties_on() -> void:
	var values := PASSED_ON.map(func(property: StringName) -> Variant: return get(property))
	if values == _passed_on:
		return
	_passed_on = values
	for holder: Node in [_areas, _meshes] if _meshes else [_areas]:
		for part in holder.find_children("*", "GeometryInstance3D", true, false):
			for index in values.size():
				part.set(PASSED_ON[index], values[index])


func _swap(camera: Camera3D) -> void:
	var size := _largest_scale(global_basis)
	var reach := switch_distance if switch_distance > 0 else _sharp_from(camera, size) / size
	var before := _near.members
	if _near.update(to_local(camera.get_camera_transform().origin), reach, most_meshes):
		var places: Dictionary[int, Transform3D] = {}
		for member: int in before.merged(_near.members):
			if member in _near.members:
				places[member] = _mesh_place(member)
			if (member in before) != (member in _near.members):
				_write_tint(member)
				reset_member_interpolation(member)
		var parts := _meshes.get_child_count()
		_meshes.show_at(places, _tint_of)
		if _meshes.get_child_count() != parts:
			_passed_on.clear()
	if _is_animated:
		for member in _near.members:
			_pose_mesh(member)


func _pose_mesh(member: int) -> void:
	var index := maxi(_atlas.find_clip(_clip_of(member)), 0)
	var clip: Dictionary = _atlas.clips[index]
	var period := _atlas.clip_seconds(index)
	var seconds := time + _phase_of(member) * period
	var span: float = period if clip.loops else period * (clip.frames - 1) / clip.frames
	seconds = fposmod(seconds, span) if clip.loops and span > 0 else clampf(seconds, 0, span)
	var travelled: Vector3 = clip.root_motion * seconds / span if span > 0 else Vector3.ZERO
	_meshes.pose(member, clip.name, seconds, _atlas.to_source * -travelled)


func _mesh_place(member: int) -> Transform3D:
	return transforms[member] * _atlas.to_source.inverse()


func _rebuild() -> void:
	if _meshes:
		_meshes.free()
	_meshes = null
	_near = null
	if _atlas == null:
		_areas.split([], null)
		return
	if mesh and not Engine.is_editor_hint():
		var tinted: Variant = _atlas.tinted_material if tints else null
		_meshes = AnimatedMeshes.new(mesh, tinted) if _is_animated else StillMeshes.new(mesh, tinted)
		add_child(_meshes, false, INTERNAL_MODE_BACK)
	_is_interpolated = is_physics_interpolated_and_enabled()
	_write_members(true)


func _fill() -> void:
	_is_interpolated = is_physics_interpolated_and_enabled()
	_areas.set_interpolated(_is_interpolated)
	_write_members()
	_reset_members()


func _reset_members() -> void:
	if _is_interpolated:
		for member in _areas.slot_of.size():
			_areas.cards_of[member].reset_instance_physics_interpolation(_areas.slot_of[member])


func _write_members(splits := false) -> void:
	if _atlas == null:
		return
	splits = splits or _areas.slot_of.size() != transforms.size()
	if splits:
		_areas.split(transforms, _card)
		_areas.set_interpolated(_is_interpolated)
		_near = NearMembers.new(transforms.size()) if _meshes else null
		_passed_on.clear()
	var indices: Dictionary[String, int] = {}  # so that a wrong name is reported once
	for member in transforms.size():
		var clip_name := _clip_of(member)
		if clip_name not in indices:
			indices[clip_name] = _clip_index(clip_name)
		var data := _clip_data(indices[clip_name], _phase_of(member))
		_areas.cards_of[member].set_instance_custom_data(_areas.slot_of[member], data)
		_write_place(member)
		_write_tint(member)
	if splits:
		_reset_members()


func _write_place(member: int) -> void:
	_areas.cards_of[member].set_instance_transform(_areas.slot_of[member], transforms[member])
	if _near:
		_near.place(member, transforms[member] * _atlas.centre, _largest_scale(transforms[member].basis))
		if _is_animated and member in _near.members:  # at once, so that it glides if this is a physics tick
			_meshes.move(member, _mesh_place(member))


func _write_tint(member: int) -> void:
	var is_card := _near == null or member not in _near.members
	_areas.cards_of[member].set_instance_color(_areas.slot_of[member], _tint_data(_tint_of(member), is_card))


func _has_member(member: int) -> bool:
	if _atlas and _areas.slot_of.size() != transforms.size():  # the list was changed in place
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
