@tool
@abstract class_name CamOnCards
extends GeometryInstance3D
## What [CamOnImpostor] and [CamOnCrowd] share: a file, a clock, and a MultiMesh of cards that is never saved.

const Atlas := preload("atlas.gd")
const ImpostorFile := preload("impostor_file.gd")
const CARD_FOLDS := 3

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
## Blend the four nearest views. Otherwise the nearest is shown, which is cheaper but jumps.
@export var blend_views := true:
	set(value):
		blend_views = value
		_set_uniform(&"blends_views", value)
## Whether [member time] advances.
@export var playing := true
## How fast [member time] advances.
@export var speed_scale := 1.0

## Seconds of animation.
var time := 0.0:
	set(value):
		time = value
		if _is_animated:
			_set_uniform(&"seconds", value)

var _atlas: Atlas
var _material: ShaderMaterial
var _is_animated := false
var _cards := MultiMesh.new()


# Not _ready and _process, so that a script that extends the node need not call them.
func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE and _atlas == null:
		_load()
	elif what == NOTIFICATION_INTERNAL_PROCESS and _atlas:
		_advance(get_process_delta_time())


func _get_aabb() -> AABB:
	return _cards.get_aabb()


func _get_configuration_warnings() -> PackedStringArray:
	return [] if _atlas else ["Set File to a .impostor.json. If it is set, the Output panel says what is wrong."]


## False outside the tree, without a file, and with one that was refused.
func is_loaded() -> bool:
	return _atlas != null


func get_clip_names() -> PackedStringArray:
	return _atlas.clips.map(func(clip: Dictionary) -> String: return clip.name) if _atlas else []


## The metres a second at which to move the model so that its feet do not slide.
func get_clip_speed(clip_name := "") -> float:
	return _atlas.clips[_clip_index(clip_name)].speed if _atlas else 0.0


func _advance(delta: float) -> void:
	if playing:
		time += delta * speed_scale


## Subclasses set the number of cards here, and write each one.
func _fill() -> void:
	pass


func _load() -> void:
	if not is_inside_tree():
		_atlas = null
		return
	var atlas := _shared_atlas(ResourceUID.ensure_path(file)) if file else null
	_material = atlas.material(unshaded) if atlas else null
	_atlas = atlas if _material else null
	_cards.instance_count = 0
	set_process_internal(_atlas != null)
	if _atlas:
		_is_animated = _atlas.clips.any(func(clip: Dictionary) -> bool: return clip.frames > 1)
		_set_uniform(&"blends_views", blend_views)
		_set_uniform(&"seconds", time)
		_cards.transform_format = MultiMesh.TRANSFORM_3D
		_cards.use_colors = true
		_cards.use_custom_data = true
		_cards.mesh = _card()
		_fill()
		set_base(_cards.get_rid())
	update_configuration_warnings()
	notify_property_list_changed()


static func _shared_atlas(path: String) -> Atlas:
	var key := "%s %d" % [path, FileAccess.get_modified_time(path) if FileAccess.file_exists(path) else 0]
	var atlas: Atlas = _atlases[key].get_ref() if key in _atlases else null
	if atlas == null:
		var data := ImpostorFile.read(path)
		if data:
			atlas = Atlas.new(path, data)
			_atlases[key] = weakref(atlas)
	return atlas


func _card() -> QuadMesh:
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
func _write_clip(card: int, clip_index: int, phase: float) -> void:
	var lead := phase * _atlas.clip_seconds(clip_index)
	var parts := Color(clip_index, floorf(lead / 1024), fposmod(floorf(lead), 1024), fposmod(lead, 1))
	_cards.set_instance_custom_data(card, parts)


func _write_tint(card: int, colour: Color) -> void:
	_cards.set_instance_color(card, colour.srgb_to_linear())
