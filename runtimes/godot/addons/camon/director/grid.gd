extends RefCounted
## A spatial hash of boxes, in square columns.

const Vec = preload("vec.gd")

const MOST_CELLS := 400  ## A box that would cover more is tried for every point instead.

var _boxes: Array[Box]
var _side := 1.0
var _columns: Dictionary[Vector2i, Array] = {}
var _large: Array[int] = []


func _init(boxes: Array[Box]) -> void:
	_boxes = boxes
	var sides := boxes.map(func(box: Box) -> float: return maxf(box.high.x - box.low.x, box.high.y - box.low.y))
	sides.sort()
	if sides:
		_side = maxf(sides[sides.size() >> 1], 0.01)
	for index in boxes.size():
		var first := _column(boxes[index].low)
		var last := _column(boxes[index].high)
		if (last.x - first.x + 1) * (last.y - first.y + 1) > MOST_CELLS:
			_large.append(index)
			continue
		for x in range(first.x, last.x + 1):
			for y in range(first.y, last.y + 1):
				_columns.get_or_add(Vector2i(x, y), []).append(index)


## The boxes that a vertical line through the point meets.
func in_line_with(point: Vec) -> Array[int]:
	var met: Array[int] = []
	for index: int in _columns.get(_column(point), []) + _large:
		var box := _boxes[index]
		if box.low.x <= point.x and point.x <= box.high.x and box.low.y <= point.y and point.y <= box.high.y:
			met.append(index)
	return met


func _column(point: Vec) -> Vector2i:
	return Vector2i(floori(point.x / _side), floori(point.y / _side))


class Box:
	var low := Vec.new(INF, INF, INF)
	var high := Vec.new(-INF, -INF, -INF)

	func _init(points: Array, headroom := 0.0) -> void:
		for point: Vec in points:
			low = Vec.new(minf(low.x, point.x), minf(low.y, point.y), minf(low.z, point.z))
			high = Vec.new(maxf(high.x, point.x), maxf(high.y, point.y), maxf(high.z, point.z + headroom))

	func volume() -> float:
		return (high.x - low.x) * (high.y - low.y) * (high.z - low.z)

	func distance_to(point: Vec) -> float:
		var x := clampf(point.x, low.x, high.x)
		return point.distance_to(Vec.new(x, clampf(point.y, low.y, high.y), clampf(point.z, low.z, high.z)))
