extends RefCounted
## All that the game has said about the level's targets, platforms, zones and events.

const Binding = preload("binding.gd")
const Level = preload("level.gd")
const NodeNames = preload("node_names.gd")
const Placement = preload("placement.gd")
const Situation = preload("situation.gd")
const Vec = preload("vec.gd")

var bindings: Dictionary[String, Binding] = {}
var presences: Dictionary[String, float] = {}
var airborne: Dictionary[String, bool] = {}
var switches: Dictionary[String, bool] = {}
var held_events: Dictionary[String, bool] = {}
var passing_events: Array[String] = []
var _level: Level
var _positions: Dictionary[String, Vec] = {}
var _placements: Dictionary[String, Placement] = {}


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


func is_part_of_target(node: Node) -> bool:
	return bindings.keys().any(
		func(id: String) -> bool: return not _level.is_among("platforms", id) and bindings[id].holds(node)
	)


## Puts it back as the level file has it.
func release(id: String) -> void:
	for known: Dictionary in [bindings, presences, airborne, _positions, _placements]:
		known.erase(id)


## What has left the scene stays where it was last seen, and counts for nothing in groups.
func situation(to_level: Transform3D, interpolated: bool) -> Situation:
	for id in bindings:
		if bindings[id].is_present():
			_look_at(id, to_level, interpolated)
	var now := Situation.new()
	for id: String in _positions.keys() + presences.keys() + airborne.keys():
		now.targets[id] = _sighting(id)
	now.platforms = _placements.duplicate()
	now.switches = switches.duplicate()
	now.events.assign(held_events.keys() + passing_events)
	passing_events.clear()
	return now


## A position that is not a number is passed over, because it would stay in every damped camera for good.
func _look_at(id: String, to_level: Transform3D, interpolated: bool) -> void:
	var position := bindings[id].position(to_level, interpolated)
	if not is_finite(position.length()):
		return
	if _level.is_among("platforms", id):
		_placements[id] = bindings[id].placement(to_level, interpolated)
	else:
		_positions[id] = position


func _sighting(id: String) -> Situation.Sighting:
	var position: Vec = _positions[id] if _positions.has(id) else _level.items[id].position
	var binding: Binding = bindings.get(id)
	if binding and not binding.is_present():
		return Situation.Sighting.new(position, false, 0.0)
	var is_airborne: bool = airborne.get(id, binding != null and binding.is_airborne())
	return Situation.Sighting.new(position, is_airborne, presences.get(id, 1.0))
