extends RefCounted
## Reads one of CamOn's JSON files, and checks it against its schema.

const Decoder = preload("decoder.gd")

var data := {}  ## As parsed, until it is decoded.
var error := ""  ## Why the file was refused, and what to do.
var _path: String
var _schema: Dictionary
var _remake: String


## `remake` is the verb for making such a file anew.
func _init(path: String, schema: Dictionary, remake: String) -> void:
	_path = path
	_schema = schema
	_remake = remake
	_parse()


## Returns whether the file fits the schema. `makers` turn the records of some of its definitions into other values.
func decode(makers: Dictionary[String, Callable]) -> bool:
	if not error:
		var decoder := Decoder.new(_schema, makers)
		data = decoder.decode(data)
		if decoder.fault:
			refuse(decoder.fault)
	return not error


## For the rules that a schema cannot state, too.
func refuse(fault: String) -> void:
	error = "In '%s', %s. Correct that, or %s it again." % [_path, fault, _remake]


func _parse() -> void:
	var format: String = _schema.properties.format["enum"][0]
	var version: int = _schema.properties.version.maximum
	var file := FileAccess.open(_path, FileAccess.READ)
	var text := file.get_as_text() if file else ""
	var json := JSON.new()
	if not file:
		error = "Cannot read '%s': %s. Check the path." % [_path, error_string(FileAccess.get_open_error())]
	elif file.get_length() == 0:
		error = "'%s' is empty. %s it again." % [_path, _remake.capitalize()]
	elif not _is_utf8(FileAccess.get_file_as_bytes(_path), text):
		error = "'%s' is not UTF-8 text. Save it as UTF-8." % _path
	elif json.parse(text) != OK:
		refuse("line %d: %s" % [json.get_error_line() + 1, json.get_error_message().trim_suffix(".")])
	elif json.data is not Dictionary or str(json.data.get("format")) != format:
		error = "'%s' is another kind of file: its format is not %s. Choose another file." % [_path, format]
	elif json.data.get("version") is float and json.data.version > version:
		var versions := [_path, json.data.version, version]
		error = "'%s' has format version %d, and this add-on reads up to %d. Update addons/camon." % versions
	else:
		data = json.data


## Godot stops at the zeros of UTF-16, and puts a replacement character for other bytes that it cannot read.
static func _is_utf8(bytes: PackedByteArray, text: String) -> bool:
	return 0 not in bytes and (char(0xFFFD) not in text or "efbfbd" in bytes.hex_encode())
