extends RefCounted
## The level at one moment of play. Points are in the world, or on a platform as that stood at the export.

const Instant = preload("instant.gd")
const Level = preload("level.gd")
const Placement = preload("placement.gd")
const Situation = preload("situation.gd")
const Vec = preload("vec.gd")

var level: Level
var situation: Situation
var time: float
var aspect: float
var placement: Placement  ## Null on the ground.
var _rest: Vec


func _init(of: Level, now: Situation, seconds: float, screen_aspect: float) -> void:
	level = of
	situation = now
	time = seconds
	aspect = screen_aspect


func on(platform: String) -> Instant:
	if not situation.platforms.has(platform):
		return self
	var riding := Instant.new(level, situation, time, aspect)
	riding.placement = situation.platforms[platform]
	riding._rest = level.items[platform].position
	return riding


func from_world(point: Vec) -> Vec:
	return _rest.plus(placement.turned(point.minus(placement.position), -1.0)) if placement else point


func to_world(point: Vec) -> Vec:
	return placement.position.plus(placement.turned(point.minus(_rest))) if placement else point


## Asks the host where a line first meets the scenery.
func cast(start: Vec, end: Vec) -> Situation.Contact:
	if not situation.rays.is_valid():
		return null
	var met: Situation.Contact = situation.rays.call(to_world(start), to_world(end))
	return Situation.Contact.new(met.share, placement.turned(met.normal, -1.0)) if met and placement else met


## The bounding sphere of a target or a group. No id means the player.
func sphere(subject := "") -> Sphere:
	if level.is_among("groups", subject):
		var whole := _bounding_sphere(members(subject))
		return whole if whole else sphere()
	var target: Dictionary = level.items[subject] if subject else level.player
	var seen: Situation.Sighting = situation.targets.get(target.id)
	if not seen:
		seen = Situation.Sighting.new(target.position)
	return Sphere.new(from_world(seen.position.plus(target.offset)), target.radius, seen.presence, seen.airborne)


func members(group: String) -> Array[Sphere]:
	var found: Array[Sphere] = []
	for member: Dictionary in level.items[group].members:
		found.append(sphere(member.target))
		found[-1].weight *= member.weight
	return found


## A member with a weight below 1 counts as that much nearer the centre, so that it can fade out.
static func _bounding_sphere(spheres: Array[Sphere]) -> Sphere:
	var total := 0.0
	var full := 0.0
	for member in spheres:
		total += member.weight
		full = minf(1.0, maxf(full, member.weight))
	if total <= 0.0:
		return null
	var centre := Vec.new()
	for member in spheres:
		centre = centre.plus(member.centre, member.weight / total)
	var radius := 0.0
	for member in spheres:
		radius = maxf(radius, minf(1.0, member.weight / full) * (member.centre.distance_to(centre) + member.radius))
	return Sphere.new(centre, radius, 1.0, false)


class Sphere:
	var centre: Vec
	var radius: float
	var weight: float
	var airborne: bool

	func _init(at: Vec, size: float, own_weight: float, is_airborne: bool) -> void:
		centre = at
		radius = size
		weight = own_weight
		airborne = is_airborne
