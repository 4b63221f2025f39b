extends RefCounted
## One impostor file as the shaders need it. All nodes that show the file share its textures.

const ImpostorFile := preload("impostor_file.gd")
const Pages := preload("pages.gd")
## Without depth and with it.
const SHADED: Array[Shader] = [preload("shaded.gdshader"), preload("shaded_depth.gdshader")]
const UNSHADED: Array[Shader] = [preload("unshaded.gdshader"), preload("unshaded_depth.gdshader")]
const LAYOUTS: Array[String] = ["ring", "hemi", "octa"]  # numbered as in views.gdshaderinc
const TABLE_WIDTH := 1024  # texels; as in views.gdshaderinc
const MOST_CUTOFFS := 15  # the mip levels of the largest page

var clips: Array
var centre: Vector3
## Metres across a texel.
var texel: float
## Holds the card whichever way it faces.
var bounds: AABB
## Turns the model, which faces +Z, to face as its source mesh does.
var to_source: Transform3D
## The name of the material that the Tint map covers, empty for all but skin, or null without that map.
var tinted_material: Variant

var _path: String
var _data: Dictionary
var _uniforms: Dictionary[String, Variant]
var _maps: Dictionary[String, Texture2DArray] = {}


func _init(path: String, data: Dictionary) -> void:
	_path = path
	_data = data
	clips = data.clips
	centre = data.centre
	texel = data.world_size / data.cell
	var half: Vector3 = data.extent.abs() / 2 + Vector3.ONE * texel
	var reach: float = sqrt(2) * minf(half.length(), data.world_size / 2)
	to_source = Transform3D.IDENTITY.rotated(Vector3.UP, deg_to_rad(data.source_yaw))
	tinted_material = data.tint_material if "tint" in ImpostorFile.maps_of(data.pages[0]) else null
	bounds = AABB(centre, Vector3.ZERO).grow(reach)
	_uniforms = {
		"view_layout": LAYOUTS.find(data.layout),
		"grid": Vector2i(data.columns, data.rows),
		"elevations": PackedFloat32Array(data.elevations),
		"centre": centre,
		"half_extent": half,
		"world_size": data.world_size,
		"texel": texel,
		"see_through": data.see_through,
		"depth_range": data.depth_range,
		"page_size": Vector2(Pages.largest(data)),
		"mip_levels": mini(data.mip_levels, MOST_CUTOFFS - 1),
		"alpha_cutoffs": PackedFloat32Array(data.alpha_cutoffs).slice(0, MOST_CUTOFFS),
		"normal_x_sign": -1.0 if data.normal_encoding == "view_flipped_x" else 1.0,
		"is_linear": Pages.is_linear(data),
		"clip_count": clips.size(),
		"table": _table(),
	}
	data.erase("sprites")  # the table has them, in a fraction of the memory


## A new material, or null after an error has been pushed.
func material(unshaded: bool, uses_depth: bool) -> ShaderMaterial:
	var present := ImpostorFile.maps_of(_data.pages[0])
	var made := ShaderMaterial.new()
	uses_depth = uses_depth and "depth" in present
	made.shader = (UNSHADED if unshaded else SHADED)[int(uses_depth)]
	for uniform in _uniforms:
		made.set_shader_parameter(uniform, _uniforms[uniform])
	var colour := "lit" if unshaded and "lit" in present else "albedo"
	var wanted := [colour, "tint"] + (["depth"] if uses_depth else [])
	for map: String in wanted + ([] if unshaded else ["normal", "orm", "emission"]):
		if map not in present:
			continue
		if map not in _maps:
			_maps[map] = Pages.stack(_path, _data, map)
		if _maps[map] == null:
			_maps.erase(map)
			return null
		made.set_shader_parameter("colour_map" if map == colour else map + "_map", _maps[map])
		made.set_shader_parameter("has_" + map, true)
	return made


## The video memory of the maps that have been loaded.
func texture_bytes() -> int:
	return _maps.values().reduce(func(sum: int, map: Texture2DArray) -> int: return sum + map.get_meta("bytes"), 0)


## Whether a map that has been loaded could be compressed, and is not.
func has_plain_pages() -> bool:
	return _maps.values().any(func(map: Texture2DArray) -> bool: return map.get_format() == Image.FORMAT_RGBA8)


func compress_pages() -> void:
	Pages.import_compressed(_path, _data)


## The number of a clip, or -1. No name means the first.
func find_clip(name: String) -> int:
	return clips.find_custom(func(clip: Dictionary) -> bool: return clip.name == name) if name else 0


func clip_seconds(index: int) -> float:
	return clips[index].frames / clips[index].rate if clips[index].rate > 0 else 0.0


## A texel for each clip, then three for each sprite.
func _table() -> ImageTexture:
	var numbers := PackedFloat32Array()
	for clip: Dictionary in clips:
		numbers.append_array([clip.first, clip.frames, clip.rate, float(clip.loops)])
	for sprite: Dictionary in _data.sprites:
		var direction: Vector3 = sprite.direction.normalized()
		var right := Vector3.UP.cross(direction)
		right = right.normalized() if right.length() > 1e-6 else Vector3.RIGHT
		numbers.append_array([sprite.x, sprite.y, sprite.width, sprite.height])
		numbers.append_array([sprite.pivot_x, sprite.pivot_y, sprite.page, -1.0 if sprite.mirrored else 1.0])
		numbers.append_array([right.x, right.z, direction.y, 0.0])
	var rows := ceili(numbers.size() / (4.0 * TABLE_WIDTH))
	numbers.resize(rows * 4 * TABLE_WIDTH)
	var image := Image.create_from_data(TABLE_WIDTH, rows, false, Image.FORMAT_RGBAF, numbers.to_byte_array())
	return ImageTexture.create_from_image(image)
