extends RefCounted
## All that the game has said about the level's targets, platforms, zones and events.

const Binding = preload("binding.gd")
const Level = preload("level.gd")
const NodeNames = preload("node_names.gd")
const Situation = preload("situation.gd")
const Vec = preload("vec.gd")

var bindings: Dictionary[String, Binding] = {}
var presences: Dictionary[String, float] = {}
var airborne: Dictionary[String, bool] = {}
var switches: Dictionary[String, bool] = {}
var held_events: Dictionary[String, bool] = {}
var passing_events: Array[String] = []
var _level: Level
var _last := Situation.new()


func _init(level: Level) -> void:
	_level = level


func bind(id: String, node: Node3D, bone: String, to_level: Transform3D) -> void:
	var binding := Binding.new(node, to_level)
	if bone and not binding.attach_to_bone(bone):
		push_warning("CamOn: '%s' has no bone '%s'. Bind the target '%s' to another node." % [node.name, bone, id])
	else:
		bindings[id] = binding


func bind_by_name(root: Node, to_level: Transform3D) -> void:
	var names := NodeNames.new(root)
	for item: Dictionary in _level.data.targets + _level.data.platforms:
		var node := names.find_item(item, to_level.affine_inverse() * item.position.to_godot())
		if node and not (bindings.has(item.id) and bindings[item.id].is_present()):
			bind(item.id, node, item.get("bone", ""), to_level)


## What has left the scene stays where it was last seen, and counts for nothing in groups.
func situation(to_level: Transform3D, interpolated: bool) -> Situation:
	var now := Situation.new()
	now.platforms = _last.platforms.duplicate()
	for id: String in _mentioned():
		var binding: Binding = bindings.get(id)
		if not _level.is_among("platforms", id):
			now.targets[id] = _sighting(id, binding, to_level, interpolated)
		elif binding.is_present():
			var placement := binding.placement(to_level, interpolated)
			if is_finite(placement.position.length() + placement.w):
				now.platforms[id] = placement
	now.switches = switches.duplicate()
	now.events.assign(held_events.keys() + passing_events)
	passing_events.clear()
	_last = now
	return now


func _mentioned() -> Dictionary:
	var ids := {}
	for id: String in bindings.keys() + presences.keys() + airborne.keys():
		ids[id] = true
	return ids


func _sighting(id: String, binding: Binding, to_level: Transform3D, interpolated: bool) -> Situation.Sighting:
	var position: Vec = _level.items.get(id, _level.player).position
	if _last.targets.has(id):
		position = _last.targets[id].position
	if binding and not binding.is_present():
		return Situation.Sighting.new(position, false, 0.0)
	var seen := binding.position(to_level, interpolated) if binding else position
	var is_airborne: bool = airborne.get(id, binding != null and binding.is_airborne())
	# One position that is not a number would stay in every damped camera for good.
	return Situation.Sighting.new(seen if is_finite(seen.length()) else position, is_airborne, presences.get(id, 1.0))
