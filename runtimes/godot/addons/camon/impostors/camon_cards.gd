@tool
@abstract class_name CamOnCards
extends GeometryInstance3D
## What [CamOnImpostor] and [CamOnCrowd] share: a file, a clock, and the card that draws it.

const Atlas := preload("atlas.gd")
const ImpostorFile := preload("impostor_file.gd")
const Sun := preload("sun.gd")
const CARD_FOLDS := 3
const EVERYWHERE := 1e9  # metres

static var _atlases: Dictionary[String, WeakRef] = {}

## The .impostor.json, with its pages beside it.
@export_file("*.impostor.json") var file := "":
	set(value):
		file = value
		_load()
## Show the Lit map, or else the albedo, and ignore the scene's lights.
@export var unshaded := false:
	set(value):
		unshaded = value
		_load()
## Line the views up by the Depth map, and give the card the model's shape and shadows. Turn it off for handhelds.
@export var use_depth := true:
	set(value):
		use_depth = value
		_load()
## Blend the four nearest views. Otherwise the nearest is shown, which is cheaper but jumps.
@export var blend_views := true:
	set(value):
		blend_views = value
		_set_uniform(&"blends_views", value)
## Whether [member time] advances.
@export var playing := true
## How fast [member time] advances.
@export var speed_scale := 1.0
## Has Godot import the pages in the GPU's compressed formats. Export to Godot has done so already.
@export_tool_button("Compress Pages") var compress_button := _compress_pages

## Seconds of animation.
var time := 0.0:
	set(value):
		time = value
		if _is_animated:
			_set_uniform(&"seconds", value)

var _atlas: Atlas
var _material: ShaderMaterial
var _is_animated := false
var _card: QuadMesh
var _sunlight := []


# Not _ready and _process, so that a script that extends the node need not call them.
func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE and _atlas == null:
		_load()
	elif what == NOTIFICATION_INTERNAL_PROCESS and _atlas:
		_advance(get_process_delta_time())
		if use_depth:
			_follow_sun()


func _get_configuration_warnings() -> PackedStringArray:
	if _atlas and _atlas.has_plain_pages():
		return ["The pages are not compressed, and take four times the memory. Click Compress Pages."]
	return [] if _atlas else ["Set File to a .impostor.json. If it is set, the Output panel says what is wrong."]


## False outside the tree, without a file, and with one that was refused.
func is_loaded() -> bool:
	return _atlas != null


## The video memory of the file's pages, which all nodes that show it share.
func get_texture_bytes() -> int:
	return _atlas.texture_bytes() if _atlas else 0


func get_clip_names() -> PackedStringArray:
	return _atlas.clips.map(func(clip: Dictionary) -> String: return clip.name) if _atlas else []


## The metres a second at which to move the model so that its feet do not slide.
func get_clip_speed(clip_name := "") -> float:
	return _atlas.clips[_clip_index(clip_name)].speed if _atlas else 0.0


func _advance(delta: float) -> void:
	if playing:
		time += delta * speed_scale


## Subclasses make their cards here, or remove them if there is no atlas.
func _rebuild() -> void:
	pass


func _load() -> void:
	if not is_inside_tree():
		_atlas = null
		return
	var atlas := _shared_atlas(ResourceUID.ensure_path(file)) if file else null
	_material = atlas.material(unshaded, use_depth) if atlas else null
	_atlas = atlas if _material else null
	_sunlight.clear()
	set_process_internal(_atlas != null)
	if _atlas:
		_is_animated = _atlas.clips.any(func(clip: Dictionary) -> bool: return clip.frames > 1)
		_set_uniform(&"blends_views", blend_views)
		_set_uniform(&"seconds", time)
		_card = _new_card()
	_rebuild()
	update_configuration_warnings()
	notify_property_list_changed()


func _compress_pages() -> void:
	if _atlas and _atlas.has_plain_pages():
		_atlas.compress_pages()
		_atlases.clear()
		_load()


func _follow_sun() -> void:
	var sun := Sun.shining_on(self)
	var sunlight := [Vector3.ZERO, Vector2.ZERO]
	if sun and cast_shadow != SHADOW_CASTING_SETTING_OFF:
		var fade := Vector2(minf(sun.directional_shadow_fade_start, 0.999), 1) * sun.directional_shadow_max_distance
		sunlight = [sun.global_basis.z.normalized(), fade]
	if sunlight != _sunlight:
		_sunlight = sunlight
		_set_uniform(&"towards_sun", sunlight[0])
		_set_uniform(&"sun_fade", sunlight[1])


## The distance within which a texel covers more than a pixel.
func _sharp_from(camera: Camera3D, model_scale := 1.0) -> float:
	var projection := camera.get_camera_projection()
	var screen := get_viewport().get_stretch_transform() * get_viewport().get_visible_rect()
	var pixels := _atlas.texel * model_scale * screen.size.y * projection.y.y / 2
	return (EVERYWHERE if pixels > 1 else 0.0) if projection.is_orthogonal() else pixels


static func _shared_atlas(path: String) -> Atlas:
	var key := "%s %d" % [path, FileAccess.get_modified_time(path) if FileAccess.file_exists(path) else 0]
	var atlas: Atlas = _atlases[key].get_ref() if key in _atlases else null
	if atlas == null:
		var data := ImpostorFile.read(path)
		if data:
			atlas = Atlas.new(path, data)
			_atlases[key] = weakref(atlas)
	return atlas


func _new_card() -> QuadMesh:
	var card := QuadMesh.new()
	card.size = Vector2(2, 2)
	card.subdivide_depth = CARD_FOLDS
	card.custom_aabb = _atlas.bounds
	card.material = _material
	return card


func _set_uniform(uniform: StringName, value: Variant) -> void:
	if _material:
		_material.set_shader_parameter(uniform, value)


func _clip_index(clip_name: String) -> int:
	var index := _atlas.find_clip(clip_name)
	if index < 0:
		push_error("CamOn: '%s' has no clip '%s'. Use one of: %s." % [file, clip_name, ", ".join(get_clip_names())])
	return maxi(index, 0)


## The Compatibility renderer keeps custom data in half floats, so the lead in seconds goes in three parts.
func _clip_data(clip_index: int, phase: float) -> Color:
	var lead := phase * _atlas.clip_seconds(clip_index)
	return Color(clip_index, floorf(lead / 1024), fposmod(floorf(lead), 1024), fposmod(lead, 1))


static func _tint_data(colour: Color, is_shown := true) -> Color:
	return Color(colour.srgb_to_linear(), float(is_shown))


static func _largest_scale(of: Basis) -> float:
	var scales := of.get_scale().abs()
	return scales[scales.max_axis_index()]
