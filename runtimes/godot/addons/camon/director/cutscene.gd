extends RefCounted
## Plays one of the shots that were solved in Blender, or all of them in order, from NAME.cuts.json.

const JsonFile = preload("../json/json_file.gd")
const Situation = preload("situation.gd")
const Vec = preload("vec.gd")
const SCHEMA: JSON = preload("cuts.schema.json")

var name: String
var blend: float
var error := ""  ## Why it cannot play, or empty.
var is_cut := false  ## The last view did not continue the one before.
var _list: Dictionary
var _cuts: Array
var _time := NAN
var _take := []  ## The cut that is shown, and how many jumps within it have passed.


func _init(path: String, shot: String, blend_seconds: float) -> void:
	name = shot
	blend = blend_seconds
	var file := JsonFile.new(path, SCHEMA.data, "export")
	if file.decode({"Vector": func(parts: Dictionary) -> Vec: return Vec.new(parts.x, parts.y, parts.z)}):
		_list = file.data
		_cuts = _list.cuts.filter(func(cut: Dictionary) -> bool: return cut.poses and (not shot or cut.shot == shot))
		if _cuts.is_empty():
			var names: Array = _list.cuts.map(func(cut: Dictionary) -> String: return cut.shot)
			file.error = (
				"'%s' has no shot '%s' to play, only %s. Check the name, or export again." % [path, shot, names]
			)
	error = file.error


## Seconds from the first frame of Blender's timeline.
func timeline_time() -> float:
	return _list.timeline_start + _time


## Lets time pass, and returns the view then, or null at the end. Gaps between shots are skipped.
func advance(seconds: float) -> Situation.OwnCamera:
	_time = _cuts[0].start if is_nan(_time) else _time + seconds
	var left := _cuts.filter(func(each: Dictionary) -> bool: return _time < each.end - 1e-6)
	if left.is_empty():
		return null
	_time = maxf(_time, left[0].start)
	var cut: Dictionary = left.filter(func(each: Dictionary) -> bool: return each.start <= _time)[-1]
	var place: float = (_time - cut.start) * _list.rate + 1e-3  # The file's times are rounded.
	var frame := mini(int(place), cut.poses.size() - 1)
	var next := frame if frame + 1 in cut.jumps else mini(frame + 1, cut.poses.size() - 1)
	var take := [cut.start, cut.jumps.bsearch(int(place), false)]
	is_cut = not _take.is_empty() and take != _take
	_take = take
	return Situation.OwnCamera.new(_between(cut.poses[frame], cut.poses[next], fmod(place, 1.0)), cut.orthographic)


static func _between(from: Dictionary, to: Dictionary, share: float) -> Dictionary:
	var pose := {"position": from.position.towards(to.position, share)}
	for angle: String in ["yaw", "pitch", "roll"]:
		pose[angle] = from[angle] + share * wrapf(to[angle] - from[angle], -180.0, 180.0)
	for size: String in ["vertical_fov", "ortho_height"]:
		pose[size] = lerpf(from[size], to[size], share)
	return pose
