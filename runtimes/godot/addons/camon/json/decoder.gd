extends RefCounted
## Checks parsed JSON against a schema, fills in the defaults, and leaves out what the schema does not name.

const TYPES := {
	"object": [TYPE_DICTIONARY, "an object in { }"],
	"array": [TYPE_ARRAY, "a list in [ ]"],
	"string": [TYPE_STRING, "text in quotes"],
	"boolean": [TYPE_BOOL, "true or false"],
	"number": [TYPE_FLOAT, "a number"],
	"integer": [TYPE_FLOAT, "a whole number"],
}

var fault := ""  ## The first thing that is wrong.
var _schema: Dictionary
var _makers: Dictionary[String, Callable]
var _path: Array = []


func _init(schema: Dictionary, makers: Dictionary[String, Callable]) -> void:
	_schema = schema
	_makers = makers


func decode(data: Dictionary) -> Dictionary:
	return _record(data, _schema)


func _value(value: Variant, rule: Dictionary) -> Variant:
	if rule.has("$ref"):
		var part: String = rule["$ref"].get_file()
		var record: Variant = _value(value, _schema["$defs"][part])
		return _makers[part].call(record) if part in _makers and not fault else record
	var type: String = rule.type
	if typeof(value) != TYPES[type][0] or (type == "integer" and value != floorf(value)):
		_refuse("must be %s, but is %s" % [TYPES[type][1], _shown(value)])
	elif type == "object":
		return _record(value, rule)
	elif type == "array":
		return _list(value, rule.items)
	elif rule.has("minimum") and not (value >= rule.minimum and value <= rule.maximum):
		_refuse("must be from %s to %s, but is %s" % [_shown(rule.minimum), _shown(rule.maximum), _shown(value)])
	elif rule.has("enum") and value not in rule["enum"]:
		_refuse("must be one of %s, but is %s" % [", ".join(rule["enum"]), _shown(value)])
	return int(value) if type == "integer" and not fault else value


func _record(data: Dictionary, rule: Dictionary) -> Dictionary:
	var record := {}
	for key: String in rule.properties:
		var own: Dictionary = rule.properties[key]
		_path.append(key)
		if data.has(key) or own.has("default"):
			record[key] = _value(data.get(key, own.get("default")), own)
		else:
			_refuse("is missing")
		_path.pop_back()
		if fault:
			break
	return record


func _list(values: Array, rule: Dictionary) -> Array:
	var list := []
	while list.size() < values.size() and not fault:
		_path.append(list.size())
		list.append(_value(values[list.size()], rule))
		_path.pop_back()
	return list


func _refuse(cause: String) -> void:
	var place := ""
	for step: Variant in _path:
		place += "[%d]" % step if step is int else "." + step
	fault = "%s %s" % [place.trim_prefix("."), cause]


static func _shown(value: Variant) -> String:
	if value is Dictionary or value is Array:
		return "an object" if value is Dictionary else "a list"
	return String.num_scientific(value) if value is float else JSON.stringify(value).left(40)
