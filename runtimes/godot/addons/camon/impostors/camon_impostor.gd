@tool
class_name CamOnImpostor
extends CamOnCards
## Shows one baked model as a card that faces the camera, and swaps it with the real mesh when that is near.

const MeshFade := preload("mesh_fade.gd")

## The clip that plays. Empty means the first.
@export var clip := "":
	set(value):
		clip = value
		_fill()
## The share of the clip that has passed when [member time] is 0.
@export_range(0, 1, 0.001, "or_greater", "or_less") var phase := 0.0:
	set(value):
		phase = value
		_fill()
## Multiplies the colour where the Tint map allows.
@export_color_no_alpha var tint := Color.WHITE:
	set(value):
		tint = value
		_fill()

@export_group("Swap")
## The real model, in the same place: a child or a sibling. In the running game this node shows and hides it.
@export var mesh: Node3D:
	set(value):
		_release_mesh()
		mesh = value
## From the camera to the model's centre. At 0, it is where a texel covers one pixel.
@export_range(0, 500, 0.1, "or_greater", "suffix:m") var switch_distance := 0.0
## How long the dithered swap is, as a share of the switch distance. It ends there.
@export_range(0, 1, 0.01) var fade_width := 0.1
## The mesh's player. While it has an animation with a clip's name, the card keeps in step with it.
@export var animation_player: AnimationPlayer

var _cards := MultiMesh.new()
var _fade: MeshFade
var _mesh_share := 0.0


func _notification(what: int) -> void:
	if what == NOTIFICATION_EXIT_TREE:
		_release_mesh()


func _get_aabb() -> AABB:
	return _cards.get_aabb()


func _validate_property(property: Dictionary) -> void:
	if property.name == "clip":
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		property.hint_string = ",".join(get_clip_names())


## Starts a clip from its first frame.
func play(clip_name: String) -> void:
	clip = clip_name
	phase = 0.0
	time = 0.0
	playing = true


## 1 where only the mesh shows, and 0 where only the card does.
func get_mesh_share() -> float:
	return _mesh_share


func _advance(delta: float) -> void:
	if Engine.is_editor_hint():  # what the swap changes would be saved with the scene
		super(delta)
		return
	if not _follow_player():
		super(delta)
	var camera := get_viewport().get_camera_3d()
	if not is_instance_valid(mesh):
		_release_mesh()
	elif mesh == self or mesh.is_ancestor_of(self):
		push_error("CamOn: hiding '%s' would hide its impostor too. Make the mesh a child or a sibling." % mesh.name)
		mesh = null
	elif camera:
		_fade = _fade if _fade else MeshFade.new(mesh)
		var share := _fade.show_share(_share_from(camera))
		if share != _mesh_share:
			_show_share(share)


func _rebuild() -> void:
	_cards.instance_count = 0
	if _atlas:
		_cards.transform_format = MultiMesh.TRANSFORM_3D
		_cards.use_colors = true
		_cards.use_custom_data = true
		_cards.mesh = _card
		_fill()
		set_base(_cards.get_rid())


func _fill() -> void:
	if _atlas:
		_cards.instance_count = 1
		# Godot's own box would be empty while the card is hidden, and stay so.
		_cards.custom_aabb = _atlas.to_source * _atlas.bounds
		_cards.set_instance_transform(0, _atlas.to_source)
		_cards.set_instance_custom_data(0, _clip_data(_clip_index(clip), phase))
		_cards.set_instance_color(0, _tint_data(tint))
		_show_share(_mesh_share)


func _load() -> void:
	_release_mesh()
	super()


func _follow_player() -> bool:
	var animation := String(animation_player.assigned_animation) if is_instance_valid(animation_player) else ""
	var clip_name := animation if _atlas.find_clip(animation) >= 0 else animation.get_file()  # without its library
	if not animation or _atlas.find_clip(clip_name) < 0:
		return false
	if clip != clip_name or phase != 0:
		clip = clip_name
		phase = 0.0
	time = animation_player.current_animation_position if animation_player.is_animation_active() else 0.0
	return true


func _share_from(camera: Camera3D) -> float:
	var distance := camera.get_camera_transform().origin.distance_to(
		global_transform * _atlas.to_source * _atlas.centre
	)
	var reach := switch_distance if switch_distance > 0 else _sharp_from(camera, _largest_scale(global_basis))
	return clampf((1 - distance / reach) / maxf(fade_width, 1e-6), 0, 1) if reach > 0 else 0.0


## The node itself stays visible, since the mesh may be its child.
func _show_share(share: float) -> void:
	_mesh_share = share
	_set_uniform(&"mesh_share", share)
	_cards.visible_instance_count = 0 if share == 1 else _cards.instance_count


func _release_mesh() -> void:
	if _fade:
		_fade.release()
		_fade = null
		_show_share(0.0)
