extends RefCounted
## Cameras and field groups that fade in over each other, first in, first out.

const Entry = preload("blend_entry.gd")
const Framing = preload("framing.gd")
const Level = preload("level.gd")
const Submissions = preload("submissions.gd")

var entries: Array[Entry] = []  ## Newest first.


## Follows the submission list. Returns whether that starts a new entry.
func follow(submissions: Submissions, level: Level, may_leap: bool) -> bool:
	for group in entries:
		if group.is_group and not group.is_frozen:
			var weights := submissions.field_weights(group.priority)
			group.is_frozen = not weights.keys().any(func(id: String) -> bool: return id in group.weights)
			if not group.is_frozen:
				group.reweigh(weights, may_leap)
	var active := submissions.hits[0]
	var entry := Entry.new()
	entry.is_group = active.is_field
	if active.is_field:
		entry.priority = active.priority
		entry.weights = submissions.field_weights(active.priority)
	else:
		entry.weights[active.camera] = 1.0
	var top: Entry = entries[0] if entries else null
	if top and not top.is_frozen:
		if top.is_group == entry.is_group and top.priority == entry.priority and top.weights == entry.weights:
			return false
	entry.blend = _blend_between(top.main_camera() if top else "", level.items[entry.main_camera()])
	entry.elapsed = 0.0 if top else entry.blend.time
	entries.push_front(entry)
	tick(0.0)
	return true


func tick(seconds: float) -> void:
	for place in entries.size():
		entries[place].tick(seconds)
		if entries[place].is_finished():
			entries.resize(place + 1)
			return


func cameras() -> Dictionary[String, bool]:
	var found: Dictionary[String, bool] = {}
	for entry in entries:
		for camera: String in entry.weights.keys() + entry.leap.keys():
			found[camera] = true
	return found


## The share of the final view that each camera has.
func shares() -> Dictionary[String, float]:
	var found: Dictionary[String, float] = {}
	var left := 1.0
	for entry in entries:
		var shown := entry.shown_weights()
		for camera in shown:
			found[camera] = found.get(camera, 0.0) + left * entry.share() * shown[camera]
		left *= 1.0 - entry.share()
	return found


func mixed(framings: Dictionary[String, Framing]) -> Framing:
	var whole: Framing = null
	for place in range(entries.size() - 1, -1, -1):
		whole = entries[place].over(whole, framings)
	return whole


static func _blend_between(source: String, camera: Dictionary) -> Dictionary:
	for transition: Dictionary in camera.transitions:
		if transition.source == source:
			return transition.blend
	return camera.blend
