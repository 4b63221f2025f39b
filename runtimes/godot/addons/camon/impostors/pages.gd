extends RefCounted
## Stacks the pages of one map into a texture array with mipmaps.
##
## The imported textures are only read. No material uses them, so the editor never switches them to lossy compression.

const ImpostorFile := preload("impostor_file.gd")


## Null after an error has been pushed.
static func stack(path: String, data: Dictionary, map: String) -> Texture2DArray:
	var layers: Array[Image] = []
	var size := largest(data)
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
		image.convert(Image.FORMAT_RGBAH if is_linear(data) else Image.FORMAT_RGBA8)
		image.crop(size.x, size.y)  # this enlarges a small last page
		if data.mip_levels > 0:
			image.generate_mipmaps()
		layers.append(image)
	var texture := Texture2DArray.new()
	texture.create_from_images(layers)
	return texture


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
		var imported := load(path)
		image = imported.get_image() if imported is Texture2D else imported as Image
	elif FileAccess.file_exists(path):
		image = Image.load_from_file(path)
	if image == null or image.is_empty():
		return null
	image = image.duplicate()
	image.clear_mipmaps()
	return null if image.is_compressed() and image.decompress() != OK else image
