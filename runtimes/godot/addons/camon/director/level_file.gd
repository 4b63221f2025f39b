extends RefCounted
## Reads NAME.camon.json, with the rules that its schema cannot state.

const Decoder = preload("decoder.gd")
const Level = preload("level.gd")

const FORMAT := "camon-level"
const VERSION := 1
## For each place that holds an id, the lists in which it may be found.
const REFERENCES := {
	"player": ["targets"],
	"groups.members.target": ["targets"],
	"rails.platform": ["platforms"],
	"rails.boss": ["targets"],
	"rails.extras": ["groups"],
	"cameras.platform": ["platforms"],
	"cameras.target": ["targets", "groups"],
	"cameras.transitions.source": ["cameras"],
	"cameras.dynamics.rail": ["rails"],
	"zones.platform": ["platforms"],
	"zones.camera": ["cameras"],
	"gradients.platform": ["platforms"],
	"gradients.start_camera": ["cameras"],
	"gradients.end_camera": ["cameras"],
	"paintings.platform": ["platforms"],
	"paintings.layers.camera": ["cameras"],
}

var level: Level  ## Null if the file was refused.
var error := ""  ## Why it was, and what to do.
var _path: String


func _init(path: String) -> void:
	_path = path
	var data := _parse()
	if error:
		return
	var decoder := Decoder.new()
	var decoded := decoder.decode(data)
	var read: Level = null if decoder.fault else Level.new(decoded)
	var faults: Array[String] = [decoder.fault]
	if read:
		faults = _faults(read)
	if faults:
		error = "In '%s', %s. Correct that, or export the file again." % [path, faults[0]]
	elif decoded.cameras.is_empty():
		error = "'%s' has no game camera. Add a zone with a camera, and export again." % path
	else:
		level = read


func _parse() -> Dictionary:
	var file := FileAccess.open(_path, FileAccess.READ)
	var text := file.get_as_text() if file else ""
	var json := JSON.new()
	if not file:
		error = "Cannot read '%s': %s. Check the path." % [_path, error_string(FileAccess.get_open_error())]
	elif file.get_length() == 0:
		error = "'%s' is empty. Export it again." % _path
	elif not _is_utf8(FileAccess.get_file_as_bytes(_path), text):
		error = "'%s' is not UTF-8 text. Save it as UTF-8." % _path
	elif json.parse(text) != OK:
		var where := [_path, json.get_error_line() + 1, json.get_error_message().trim_suffix(".")]
		error = "'%s', line %d: %s. Correct that, or export it again." % where
	elif json.data is not Dictionary or str(json.data.get("format")) != FORMAT:
		error = "'%s' is another kind of file: its format is not %s. Choose another file." % [_path, FORMAT]
	elif json.data.get("version") is float and json.data.version > VERSION:
		var versions := [_path, json.data.version, VERSION]
		error = "'%s' has format version %d, and this add-on reads up to %d. Update addons/camon." % versions
	return {} if error else json.data


## Godot stops at the zeros of UTF-16, and puts a replacement character for other bytes that it cannot read.
static func _is_utf8(bytes: PackedByteArray, text: String) -> bool:
	return 0 not in bytes and (char(0xFFFD) not in text or "efbfbd" in bytes.hex_encode())


static func _faults(read: Level) -> Array[String]:
	var faults: Array[String] = []
	for list in Level.LISTS:
		for index: int in read.data[list].size():
			var item: Dictionary = read.data[list][index]
			var place := "%s[%d]" % [list, index]
			if not item.id or not is_same(read.items[item.id], item):
				faults.append("%s.id must be unique and not empty, but is '%s'" % [place, item.id])
			if list in Level.REGIONS:
				faults.append_array(_mesh_faults(item, place))
	for place: String in REFERENCES:
		for id: String in _values_at(read.data, place):
			if id and read.lists.get(id, "") not in REFERENCES[place]:
				faults.append("%s is '%s', which is no id among the %s" % [place, id, " or ".join(REFERENCES[place])])
	return faults


static func _mesh_faults(region: Dictionary, place: String) -> Array[String]:
	var count: int = region.vertices.size()
	var triangles: Array = region.triangles
	if triangles.size() % 3 != 0 or (triangles and triangles.max() >= count):
		return ["%s.triangles must hold three numbers below %d for each triangle" % [place, count]]
	for layer: Dictionary in region.get("layers", []):
		if layer.weights.size() != count:
			return ["%s.layers must hold one weight for each of %d vertices" % [place, count]]
	return []


static func _values_at(data: Dictionary, place: String) -> Array:
	var values := [data]
	for key in place.split("."):
		var inner := []
		for record: Dictionary in values:
			inner.append_array(record[key] if record[key] is Array else [record[key]])
		values = inner
	return values
