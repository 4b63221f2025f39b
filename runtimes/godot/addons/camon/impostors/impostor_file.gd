extends RefCounted
## Reads and checks a `.impostor.json`. What passes can be used without further checks.

const FORMAT := "camon-impostor"
const VERSION := 1
const LAYOUTS: Array[String] = ["ring", "hemi", "octa"]
const MOST_RINGS := 32
const LARGEST_PAGE := 16384

# A shape is a dictionary of shapes, a list of one shape, or the words for what a value must be.
const TEXT := "text"
const FLAG := "true or false"
const NUMBER := "a number"
const POSITIVE := "a number above 0"
const COUNT := "a whole number from 0"
const SIZE := "a whole number from 1"
const VECTOR := {"x": NUMBER, "y": NUMBER, "z": NUMBER}
const SPRITE := {
	"direction": VECTOR,
	"mirrored": FLAG,
	"frame": COUNT,
	"view": COUNT,
	"page": COUNT,
	"x": COUNT,
	"y": COUNT,
	"width": SIZE,
	"height": SIZE,
	"pivot_x": NUMBER,
	"pivot_y": NUMBER,
}
const SHAPE := {
	"layout": TEXT,
	"columns": SIZE,
	"rows": SIZE,
	"elevations": [NUMBER],
	"cell": SIZE,
	"world_size": POSITIVE,
	"centre": VECTOR,
	"extent": VECTOR,
	"normal_encoding": TEXT,
	"mip_levels": COUNT,
	"alpha_cutoffs": [NUMBER],
	"clips": [{"name": TEXT, "first": COUNT, "frames": SIZE, "rate": NUMBER, "loops": FLAG, "speed": NUMBER}],
	"pages": [{"width": SIZE, "height": SIZE, "files": [{"map": TEXT, "file": TEXT}]}],
	"sprites": [SPRITE],
}


## The file's contents, or nothing after an error has been pushed.
static func read(path: String) -> Dictionary:
	var json := JSON.new()
	var problem := ""
	if not FileAccess.file_exists(path):
		problem = "there is no such file. Copy it into the project with its pages"
	elif json.parse(FileAccess.get_file_as_string(path)) != OK:
		problem = "it is not JSON in UTF-8 (%s). Bake it again" % json.get_error_message()
	else:
		problem = _problem_of(json.data)
	if problem:
		refuse(path, problem)
		return {}
	return json.data


static func refuse(path: String, problem: String) -> void:
	push_error("CamOn cannot show the impostor '%s': %s." % [path, problem])


static func vector(value: Dictionary) -> Vector3:
	return Vector3(value.x, value.y, value.z)


static func maps_of(page: Dictionary) -> Array:
	return page.files.map(func(file: Dictionary) -> String: return file.map)


static func _problem_of(data: Variant) -> String:
	if data is not Dictionary or str(data.get("format")) != FORMAT or not _is(data.get("version"), SIZE):
		return "it is not a CamOn impostor file. Choose a .impostor.json"
	if data.version > VERSION:
		return "it has version %d, and this add-on reads up to %d. Update the add-on" % [data.version, VERSION]
	var fault := _misfit(data, SHAPE).trim_prefix(".")
	for check: Callable in [_fault_in_views, _fault_in_drawing, _fault_in_pages, _fault_in_clips, _fault_in_sprites]:
		fault = fault if fault else check.call(data)
	return fault + ". Bake it again" if fault else ""


static func _misfit(value: Variant, shape: Variant) -> String:
	if shape is String:
		return "" if _is(value, shape) else " must be " + shape
	if typeof(value) != typeof(shape):
		return " must be a list" if shape is Array else " must be an object"
	if shape is Array:
		for index: int in value.size():
			var misfit := _misfit(value[index], shape[0])
			if misfit:
				return "[%d]%s" % [index, misfit]
		return ""
	for key: String in shape:
		var misfit := _misfit(value.get(key), shape[key])
		if misfit:
			return "." + key + misfit
	return ""


static func _is(value: Variant, kind: String) -> bool:
	if kind == TEXT or kind == FLAG:
		return value is String if kind == TEXT else value is bool
	if value is not float or not is_finite(value):
		return false
	if kind == COUNT or kind == SIZE:
		return value == floorf(value) and value >= int(kind == SIZE)
	return kind == NUMBER or value > 0


static func _fault_in_views(data: Dictionary) -> String:
	if data.layout not in LAYOUTS:
		return "layout must be ring, hemi or octa"
	if data.layout != "ring":
		return ""
	if data.elevations.size() != data.rows or data.rows > MOST_RINGS:
		return "elevations must hold one angle for each of at most %d rows" % MOST_RINGS
	for row: int in range(1, data.rows):
		if data.elevations[row] <= data.elevations[row - 1]:
			return "elevations must rise"
	return ""


static func _fault_in_drawing(data: Dictionary) -> String:
	if data.normal_encoding not in ["view", "view_flipped_x"]:
		return "normal_encoding must be view or view_flipped_x"
	if data.alpha_cutoffs.size() != data.mip_levels + 1:
		return "alpha_cutoffs must hold one number for each level from 0 to mip_levels"
	return ""


static func _fault_in_pages(data: Dictionary) -> String:
	if data.pages.is_empty() or "albedo" not in maps_of(data.pages[0]):
		return "pages must hold an albedo map"
	for page: Dictionary in data.pages:
		if maps_of(page) != maps_of(data.pages[0]):
			return "pages must all name the same maps"
		if maxf(page.width, page.height) > LARGEST_PAGE:
			return "pages must be at most %d pixels across" % LARGEST_PAGE
		for file: Dictionary in page.files:
			if "/" in file.file or "\\" in file.file or ":" in file.file:
				return "pages must be files in the same folder"
	return ""


static func _fault_in_clips(data: Dictionary) -> String:
	var frames := 0.0
	for clip: Dictionary in data.clips:
		frames += clip.frames
	if frames == 0 or data.sprites.size() != frames * data.columns * data.rows:
		return "sprites must hold one sprite for each view and frame"
	for clip: Dictionary in data.clips:
		if clip.first + clip.frames > frames or clip.rate < 0:
			return "the clip '%s' must keep its frames below %d, and its rate from 0" % [clip.name, frames]
	return ""


static func _fault_in_sprites(data: Dictionary) -> String:
	for index: int in data.sprites.size():
		var sprite: Dictionary = data.sprites[index]
		var page: Dictionary = data.pages[int(sprite.page)] if sprite.page < data.pages.size() else {}
		if not page or sprite.x + sprite.width > page.width or sprite.y + sprite.height > page.height:
			return "sprites[%d] must lie within a page" % index
		if sprite.frame * data.columns * data.rows + sprite.view != index:
			return "sprites[%d] must be in order of frame, then view" % index
	return ""
