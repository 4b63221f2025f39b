extends RefCounted
## What the game tells the director, by id. Whatever is left out is as the level has it.

const Placement = preload("placement.gd")
const Situation = preload("situation.gd")
const Vec = preload("vec.gd")

var targets: Dictionary[String, Sighting] = {}
var platforms: Dictionary[String, Placement] = {}
var switches: Dictionary[String, bool] = {}
var events: Array[String] = []


## Things move evenly during a step. Switches and events change at its end.
func towards(later: Situation, share: float) -> Situation:
	var between := Situation.new()
	for id in later.targets:
		var to := later.targets[id]
		var from: Sighting = targets.get(id, to)
		var position := from.position.towards(to.position, share)
		between.targets[id] = Sighting.new(position, to.airborne, lerpf(from.presence, to.presence, share))
	for id in later.platforms:
		var from: Placement = platforms.get(id, later.platforms[id])
		between.platforms[id] = from.towards(later.platforms[id], share)
	between.switches = switches
	between.events = events
	return between


class Sighting:
	var position: Vec  ## Before the target's offset.
	var airborne: bool
	var presence: float  ## Scales its weight in groups.

	func _init(at: Vec, is_airborne := false, own_presence := 1.0) -> void:
		position = at
		airborne = is_airborne
		presence = own_presence
