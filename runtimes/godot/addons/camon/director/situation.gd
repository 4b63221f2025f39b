extends RefCounted
## What the game tells the director, by id. Whatever is left out is as the level has it.

const Placement = preload("placement.gd")
const Situation = preload("situation.gd")
const Vec = preload("vec.gd")

const MOST_BEND := 0.5  ## Of a step's length, so that a halt or a leap does not swing the next step wide.

var targets: Dictionary[String, Sighting] = {}
var platforms: Dictionary[String, Placement] = {}
var switches: Dictionary[String, bool] = {}
var events: Array[String] = []
var look := Vec.new()  ## Radians a second during the step, to the left and up.
var lock: Lock  ## What orbit cameras lock on to.
var impulses: Array[Impulse] = []  ## That begin now.
var own_camera: OwnCamera
var own_blend := 0.0  ## Seconds, to that camera or back from it.
var fov_offset := 0.0  ## Degrees.
var offset := Vec.new()  ## Along the view's right, up and forward.
var rays: Callable  ## Takes a start and an end, and gives a Contact or null.


## Things move evenly during a step, but for the targets' `bends`. Switches, events and locking on change at its end.
func towards(later: Situation, share: float, bends: Dictionary[String, Vec]) -> Situation:
	var between := Situation.new()
	for id in later.targets:
		var to := later.targets[id]
		var from: Sighting = targets.get(id, to)
		var position := from.position.towards(to.position, share)
		if bends.has(id):
			position = position.plus(bends[id], share * (1.0 - share))
		between.targets[id] = Sighting.new(position, to.airborne, lerpf(from.presence, to.presence, share))
	for id in later.platforms:
		var from: Placement = platforms.get(id, later.platforms[id])
		between.platforms[id] = from.towards(later.platforms[id], share)
	between.switches = switches
	between.events = events
	between.look = later.look
	between.lock = (
		Lock.new(lock.centre.towards(later.lock.centre, share), later.lock.radius) if lock and later.lock else lock
	)
	between.rays = later.rays
	return between


## How each target's way to `later` bows, as a parabola through three places does. `pace` is the length of this step
## over that of the one from `earlier`.
func bends_between(earlier: Situation, later: Situation, pace: float) -> Dictionary[String, Vec]:
	var found: Dictionary[String, Vec] = {}
	for id in later.targets:
		if targets.has(id) and earlier.targets.has(id):
			var back := targets[id].position.minus(later.targets[id].position)
			var bend := back.plus(targets[id].position.minus(earlier.targets[id].position), pace)
			found[id] = bend.times(minf(pace / (1.0 + pace), MOST_BEND * back.length() / maxf(bend.length(), 1e-30)))
	return found


class Sighting:
	var position: Vec  ## Before the target's offset.
	var airborne: bool
	var presence: float  ## Scales its weight in groups.

	func _init(at: Vec, is_airborne := false, own_presence := 1.0) -> void:
		position = at
		airborne = is_airborne
		presence = own_presence


class Lock:
	var centre: Vec
	var radius: float

	func _init(at: Vec, size: float) -> void:
		centre = at
		radius = size


## A blow that shakes whichever camera is live.
class Impulse:
	var position: Vec
	var strength: float  ## Degrees.
	var seconds: float
	var reach: float  ## From the player.

	func _init(at: Vec, own_strength: float, own_seconds: float, own_reach: float) -> void:
		position = at
		strength = own_strength
		seconds = own_seconds
		reach = own_reach


## A camera of the game's own, which takes over from the level's.
class OwnCamera:
	var pose: Dictionary  ## As in the level file.
	var orthographic: bool

	func _init(own_pose: Dictionary, is_orthographic: bool) -> void:
		pose = own_pose
		orthographic = is_orthographic


## Where a line first meets the scenery.
class Contact:
	var share: float  ## Of the line.
	var normal: Vec  ## On the side that the line came from.

	func _init(own_share: float, own_normal: Vec) -> void:
		share = own_share
		normal = own_normal
