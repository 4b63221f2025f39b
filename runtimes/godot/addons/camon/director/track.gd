extends RefCounted
## The quadratic B-spline of a rail's points: smooth, and never faster than its parameter.

const Vec = preload("vec.gd")

const HEADING_REACH := 0.5  ## Metres to either side.

var is_closed: bool
var spans: int
var length: float
var point: Vec  ## At the place last sought.
var heading: Vec
var _points: Array
var _step := 1e-6
var _reach: int
var _pieces: Dictionary[int, Array] = {}


func _init(points: Array, closed: bool) -> void:
	is_closed = closed
	spans = points.size() - int(not closed)
	if closed:
		_points = [points[-1]] + points + points.slice(0, 2)
	else:
		_points = [points[1].towards(points[0], 2.0)] + points + [points[-2].towards(points[-1], 2.0)]
	for index in range(1, _points.size()):
		_step = maxf(_step, _points[index].distance_to(_points[index - 1]))
	length = _step * spans
	_reach = maxi(1, mini(_rounded_to_even(HEADING_REACH / _step), (spans - 1) >> 2))


func seek(place: float) -> void:
	var along := (fposmod(place, length) if is_closed else place) / _step + 0.5
	var nearest := int(along)
	if not _pieces.has(nearest):
		_pieces[nearest] = _piece(nearest)
	var piece: Array[Vec] = _pieces[nearest]
	var t := along - nearest
	var before := (1.0 - t) * (1.0 - t) / 2.0
	var after := t * t / 2.0
	point = Vec.new(
		piece[0].x - before * piece[1].x + after * piece[2].x,
		piece[0].y - before * piece[1].y + after * piece[2].y,
		piece[0].z - before * piece[1].z + after * piece[2].z
	)
	heading = piece[3].towards(piece[4], t)


func _piece(index: int) -> Array[Vec]:
	var here: Vec = _points[index + 1]
	return [here, here.minus(_points[index]), _points[index + 2].minus(here), _chord(index - 1), _chord(index)]


## The heading over several spans: that of one alone is noisy enough to make the dolly's speed waver.
func _chord(span: int) -> Vec:
	return _point(span + _reach).minus(_point(span + 1 - _reach))


func _point(index: int) -> Vec:
	return _points[1 + (posmod(index, spans) if is_closed else clampi(index, -1, spans + 1))]


static func _rounded_to_even(value: float) -> int:
	return 2 * roundi(value / 2.0) if fmod(value, 1.0) == 0.5 else roundi(value)
