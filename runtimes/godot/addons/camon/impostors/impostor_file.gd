extends RefCounted
## Reads and checks a `.impostor.json`. What passes can be used without further checks.

const JsonFile := preload("../json/json_file.gd")
const SCHEMA: JSON = preload("impostor.schema.json")
const MOST_RINGS := 32
const LARGEST_PAGE := 16384


## The file's contents, or nothing after an error has been pushed.
static func read(path: String) -> Dictionary:
	var schema: Dictionary = SCHEMA.data.duplicate(true)
	schema["$defs"].Sprite.properties.erase("outline")  # it is not drawn, and would double the time to load
	var file := JsonFile.new(path, schema, "bake")
	if file.decode({"Triple": _vector}):
		for check: Callable in [_fault_in_views, _fault_in_pages, _fault_in_clips, _fault_in_sprites]:
			var fault: String = check.call(file.data)
			if fault:
				file.refuse(fault)
				break
	if file.error:
		push_error("CamOn: " + file.error)
	return {} if file.error else file.data


static func maps_of(page: Dictionary) -> Array:
	return page.files.map(func(file: Dictionary) -> String: return file.map)


static func _vector(parts: Dictionary) -> Vector3:
	return Vector3(parts.x, parts.y, parts.z)


static func _fault_in_views(data: Dictionary) -> String:
	if data.layout != "ring":
		return ""
	if data.elevations.size() != data.rows or data.rows > MOST_RINGS:
		return "elevations must hold one angle for each of at most %d rows" % MOST_RINGS
	for row: int in range(1, data.rows):
		if data.elevations[row] <= data.elevations[row - 1]:
			return "elevations must rise"
	return ""


static func _fault_in_pages(data: Dictionary) -> String:
	if data.pages.is_empty() or "albedo" not in maps_of(data.pages[0]):
		return "pages must hold an albedo map"
	if data.alpha_cutoffs.size() != data.mip_levels + 1:
		return "alpha_cutoffs must hold one number for each level from 0 to mip_levels"
	for page: Dictionary in data.pages:
		if maps_of(page) != maps_of(data.pages[0]):
			return "pages must all name the same maps"
		if maxi(page.width, page.height) > LARGEST_PAGE:
			return "pages must be at most %d pixels across" % LARGEST_PAGE
		for file: Dictionary in page.files:
			if "/" in file.file or "\\" in file.file or ":" in file.file:
				return "pages must be files in the same folder"
	return ""


static func _fault_in_clips(data: Dictionary) -> String:
	var frames := 0
	for clip: Dictionary in data.clips:
		frames += clip.frames
	if frames == 0 or data.sprites.size() != frames * data.columns * data.rows:
		return "sprites must hold one sprite for each view and frame"
	for clip: Dictionary in data.clips:
		if clip.first + clip.frames > frames:
			return "the clip '%s' must keep its frames below %d" % [clip.name, frames]
	return ""


static func _fault_in_sprites(data: Dictionary) -> String:
	for index: int in data.sprites.size():
		var sprite: Dictionary = data.sprites[index]
		var page: Dictionary = data.pages[sprite.page] if sprite.page < data.pages.size() else {}
		if not page or sprite.x + sprite.width > page.width or sprite.y + sprite.height > page.height:
			return "sprites[%d] must lie within a page" % index
		if sprite.frame * data.columns * data.rows + sprite.view != index:
			return "sprites[%d] must be in order of frame, then view" % index
	return ""
