extends RefCounted
## Stacks the pages of one map into a texture array with mipmaps. Pages that Godot has compressed stay so.

const ImpostorFile := preload("impostor_file.gd")
const IMPORT_SETTINGS := "page_imports.cfg"
const BLOCK := 4  # texels along the side of a compressed block


## Null after an error has been pushed.
static func stack(path: String, data: Dictionary, map: String) -> Texture2DArray:
	var layers: Array[Image] = []
	for page: Dictionary in data.pages:
		var file: String = page.files[ImpostorFile.maps_of(page).find(map)].file
		var image := _image(path.get_base_dir().path_join(file))
		if image == null:
			push_error("CamOn: the page '%s' is missing or damaged. Copy it beside '%s'." % [file, path])
			return null
		if image.get_size() != Vector2i(page.width, page.height):
			var cause := "the page '%s' of '%s' is not %d by %d pixels" % [file, path, page.width, page.height]
			push_error("CamOn: %s. Import it without a size limit, or bake it again." % cause)
			return null
		layers.append(image)
	var stays_compressed := not is_linear(data) and layers.all(_is_compressed_like.bind(layers[0]))
	for index in layers.size():
		layers[index] = _enlarged(layers[index], largest(data)) if stays_compressed else _plain(layers[index], data)
	var texture := Texture2DArray.new()
	texture.create_from_images(layers)
	texture.set_meta("bytes", layers.size() * layers[0].get_data_size())
	return texture


## Changes the pages' import settings to those of IMPORT_SETTINGS. It works only in the editor.
static func import_compressed(path: String, data: Dictionary) -> void:
	var wanted := ConfigFile.new()
	wanted.load((ImpostorFile as Script).resource_path.get_base_dir().path_join(IMPORT_SETTINGS))
	var changed := PackedStringArray()
	for page: Dictionary in data.pages:
		for file: Dictionary in page.files:
			var settings := ConfigFile.new()
			changed.append(path.get_base_dir().path_join(file.file))
			settings.load(changed[-1] + ".import")
			for section: String in ["all", file.map].filter(wanted.has_section):
				for key in wanted.get_section_keys(section):
					settings.set_value("params", key, wanted.get_value(section, key))
			settings.save(changed[-1] + ".import")
	Engine.get_singleton("EditorInterface").get_resource_filesystem().reimport_files(changed)


static func largest(data: Dictionary) -> Vector2i:
	var size := Vector2i.ZERO
	for page: Dictionary in data.pages:
		size = size.max(Vector2i(page.width, page.height))
	return size


static func is_linear(data: Dictionary) -> bool:
	return data.pages[0].files[0].file.get_extension() == "exr"


static func _image(path: String) -> Image:
	var image: Image
	if ResourceLoader.exists(path):
		var imported := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
		image = imported.get_image() if imported is Texture2D else imported as Image
	elif FileAccess.file_exists(path):
		image = Image.load_from_file(path)
	return null if image == null or image.is_empty() else image.duplicate()


static func _is_compressed_like(image: Image, first: Image) -> bool:
	return image.is_compressed() and image.has_mipmaps() and image.get_format() == first.get_format()


static func _plain(image: Image, data: Dictionary) -> Image:
	if image.is_compressed():
		image.decompress()
	image.clear_mipmaps()
	image.convert(Image.FORMAT_RGBAH if is_linear(data) else Image.FORMAT_RGBA8)
	image.crop(largest(data).x, largest(data).y)  # this enlarges a small last page
	if data.mip_levels > 0:
		image.generate_mipmaps()
	return image


## A compressed image cannot be cropped, so its rows of blocks are lengthened, level by level.
static func _enlarged(image: Image, size: Vector2i) -> Image:
	if image.get_size() == size:
		return image
	var own := image.get_data()
	var block_bytes := Image.create_empty(BLOCK, BLOCK, false, image.get_format()).get_data_size()
	var whole := Image.create_empty(size.x, size.y, true, image.get_format())
	var bytes := PackedByteArray()
	for level in image.get_mipmap_count() + 1:
		var blocks := _blocks(image.get_size(), level)
		for row in blocks.y:
			var start := image.get_mipmap_offset(level) + row * blocks.x * block_bytes
			bytes.resize(whole.get_mipmap_offset(level) + row * _blocks(size, level).x * block_bytes)
			bytes.append_array(own.slice(start, start + blocks.x * block_bytes))
	bytes.resize(whole.get_data_size())
	return Image.create_from_data(size.x, size.y, true, image.get_format(), bytes)


static func _blocks(size: Vector2i, level: int) -> Vector2i:
	return Vector2i((Vector2(size) / (BLOCK << level)).ceil())
