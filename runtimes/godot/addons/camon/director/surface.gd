extends RefCounted
## Finds the triangles that lie above and below a point.

const Grid = preload("grid.gd")
const Vec = preload("vec.gd")

var _vertices: Array
var _triangles: Array
var _corners: Array[Vector3i] = []
var _areas: Array[float] = []  ## Doubled, from above, with the winding's sign.
var _grid: Grid


func _init(vertices: Array, triangles: Array) -> void:
	_vertices = vertices
	_triangles = triangles


## Whether the point is inside. Triangles above it count by their winding, so mirroring changes nothing.
func encloses(point: Vec) -> bool:
	var winding := 0.0
	for crossing in _pierced(point):
		if crossing.height > point.z:
			winding += signf(crossing.area)
	return winding != 0.0


## The nearest triangle below, or null if there is none within reach.
func floor_under(point: Vec, reach: float) -> Crossing:
	var highest: Crossing = null
	for crossing in _pierced(point):
		var drop := point.z - crossing.height
		if drop >= 0.0 and drop <= reach and (not highest or crossing.height > highest.height):
			highest = crossing
	return highest


## Indexes the triangles on first use: most zones of a large level are never entered.
func _index_faces() -> void:
	var boxes: Array[Grid.Box] = []
	for first in range(0, _triangles.size(), 3):
		var corners := Vector3i(_triangles[first], _triangles[first + 1], _triangles[first + 2])
		var points := [_vertices[corners.x], _vertices[corners.y], _vertices[corners.z]]
		var area := _area(points[0], points[1], points[2])
		if absf(area) > 1e-12:
			_corners.append(corners)
			_areas.append(area)
			boxes.append(Grid.Box.new(points))
	_grid = Grid.new(boxes)


func _pierced(point: Vec) -> Array[Crossing]:
	if not _grid:
		_index_faces()
	var crossings: Array[Crossing] = []
	for index in _grid.in_line_with(point):
		var corners := _corners[index]
		var a: Vec = _vertices[corners.x]
		var b: Vec = _vertices[corners.y]
		var c: Vec = _vertices[corners.z]
		var u := _area(point, b, c) / _areas[index]
		var v := _area(point, c, a) / _areas[index]
		var w := 1.0 - u - v
		if u >= 0.0 and v >= 0.0 and w >= 0.0:
			crossings.append(Crossing.new(u * a.z + v * b.z + w * c.z, _areas[index], corners, Vec.new(u, v, w)))
	return crossings


static func _area(a: Vec, b: Vec, c: Vec) -> float:
	return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)


class Crossing:
	var height: float
	var area: float
	var _corners: Vector3i
	var _shares: Vec

	func _init(own_height: float, own_area: float, corners: Vector3i, shares: Vec) -> void:
		height = own_height
		area = own_area
		_corners = corners
		_shares = shares

	## From one value for each vertex.
	func interpolated(values: Array) -> float:
		return _shares.dot(Vec.new(values[_corners.x], values[_corners.y], values[_corners.z]))
