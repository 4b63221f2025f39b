extends RefCounted
## A place on a rail that moves to where its cost is least.

const Dolly = preload("dolly.gd")
const Instant = preload("instant.gd")
const Track = preload("track.gd")
const Vec = preload("vec.gd")

const LAG := 0.25  ## Seconds by which the dolly trails, at a travel weight of 1.
const FRICTION := 0.1  ## The slope of the cost below which it rests.
const TOO_NEAR := 1000.0
const BOSS := 25.0
const EXTRA := 5.0
const PRECISION := 5e-5
const MOST_TRIES := 60
const MOST_SCANNED := 400

var rail: Dictionary
var _track: Track
var _place := NAN
var _speed := 0.0
var _player: Instant.Sphere
var _boss: Instant.Sphere
var _extras: Array[Instant.Sphere] = []
var _half_view: float


func _init(own_rail: Dictionary, track: Track = null) -> void:
	rail = own_rail
	_track = track if track else Track.new(rail.points, rail.closed)


func copy() -> Dolly:
	var twin := Dolly.new(rail, _track)
	twin._place = _place
	twin._speed = _speed
	return twin


func advance(instant: Instant, player: Instant.Sphere, half_view: float, seconds: float) -> Vec:
	_player = player
	_half_view = half_view
	_boss = instant.sphere(rail.boss) if rail.boss else null
	if rail.extras:
		_extras = instant.members(rail.extras)
	if is_nan(_place):
		var parts := mini(_track.spans, MOST_SCANNED)
		_place = _cheapest_of(parts)
		_place = _descend(_place, _track.length / parts, 0.0)
	elif seconds > 0.0:
		var reached := _descend(_place + _speed * seconds, rail.speed_limit * seconds, seconds)
		_speed = (reached - _place) / seconds
		_place = reached
	_track.seek(_place)
	return _track.point


## The point and the heading that far along the track from the dolly, or at the track's end.
func ahead_by(way: float) -> Array[Vec]:
	_track.seek(_place + way if _track.is_closed else clampf(_place + way, 0.0, _track.length))
	return [_track.point, _track.heading]


func _cheapest_of(parts: int) -> float:
	var best := 0.0
	var least := INF
	for index in parts + 1:
		var place := _track.length * index / parts
		var cost := roundf(_standing_cost(place) * 1e6)
		if cost < least:
			least = cost
			best = place
	return best


## Goes on while the cost falls; slows down and turns back when it rises. Without seconds, moving is free.
func _descend(guess: float, reach: float, seconds: float) -> float:
	var low := _place - reach if _track.is_closed else maxf(_place - reach, 0.0)
	var high := _place + reach if _track.is_closed else minf(_place + reach, _track.length)
	var best := clampf(guess, low, high)
	var least := _cost(best, seconds)
	var staying := _cost(_place, seconds)
	if staying < least or (staying == least and _place < best):
		least = staying
		best = _place
	var stride := 4.0 * PRECISION
	for attempt in MOST_TRIES:
		var place := clampf(best + stride, low, high)
		var cost := _cost(place, seconds) if place != best else INF
		if cost < least:
			least = cost
			best = place
			stride *= 2.0
		else:
			stride /= -2.0
			if absf(stride) < PRECISION:
				break
	return best


func _cost(place: float, seconds: float) -> float:
	var moved := absf(place - _place)
	var travel: float = rail.travel_weight * moved * (FRICTION + LAG * moved / seconds) if seconds > 0.0 else 0.0
	return _standing_cost(place) + travel


func _standing_cost(place: float) -> float:
	_track.seek(place)
	var sight := _player.centre.minus(_track.point)
	var distance := sight.length()
	var total: float = rail.distance_weight * (distance - rail.distance) ** 2
	total += rail.angle_weight * (_track.heading.angle_to(sight) - deg_to_rad(rail.angle)) ** 2
	total += TOO_NEAR * maxf(0.0, rail.least_distance - distance) ** 2
	if _boss:
		var line := _boss.centre.minus(_track.point)
		var away := line.length()
		var in_front := clampf((distance - away) / (_boss.radius + 0.01) + 0.5, 0.0, 1.0)
		var sizes := atan2(_boss.radius, away) + atan2(_player.radius, distance) + 0.01
		total += BOSS * rail.boss_weight * _boss.weight * in_front * maxf(0.0, 1.0 - line.angle_to(sight) / sizes)
	for extra in _extras:
		var line := extra.centre.minus(_track.point)
		var outside := maxf(0.0, line.angle_to(sight) + atan2(extra.radius, line.length()) - _half_view)
		total += EXTRA * rail.extras_weight * extra.weight * outside / (outside + 0.2)
	return total
