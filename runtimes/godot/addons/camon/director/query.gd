extends RefCounted
## Which zones and fields the player is in, and the cameras that they ask for.

const Grid = preload("grid.gd")
const Hit = preload("hit.gd")
const Instant = preload("instant.gd")
const Level = preload("level.gd")
const Surface = preload("surface.gd")
const Vec = preload("vec.gd")

## Keeps the point off shared edges, and lifts it off a floor that is also a zone's underside.
var _nudge := Vec.new(0.0000314159, 0.0000271828, 0.001)
var _regions: Array[Dictionary] = []
var _boxes: Array[Grid.Box] = []
var _surfaces: Array[Surface] = []
var _grid: Grid
var _default: String
var _ridden: Dictionary[String, bool] = {}


func _init(level: Level) -> void:
	_default = level.data.default_camera
	var order := []
	for list in Level.REGIONS:
		for region: Dictionary in level.data[list]:
			if region.triangles:
				var box := Grid.Box.new(region.vertices, region.get("height", 0.0))
				order.append([roundf(box.volume() * 1000.0), region.id, box])
	order.sort()  # Small before large: of zones that are entered together, the inner one wins.
	for entry: Array in order:
		var region := level.items[entry[1]]
		_regions.append(region)
		_boxes.append(entry[2])
		_surfaces.append(Surface.new(region.vertices, region.triangles))
		_ridden[region.platform] = true
	_grid = Grid.new(_boxes)


func hits(instant: Instant) -> Array[Hit]:
	var moved := instant.situation.platforms
	var player := instant.sphere().centre
	var points: Dictionary[int, Vec] = {}
	for platform: String in [""] + moved.keys().filter(func(id: String) -> bool: return id in _ridden):
		var point := instant.on(platform).from_world(player).plus(_nudge)
		for index in _grid.in_line_with(point):
			var region := _regions[index]
			var rides: String = region.platform if moved.has(region.platform) else ""
			var is_level := _boxes[index].low.z <= point.z and point.z <= _boxes[index].high.z
			if rides == platform and is_level and _is_enabled(region, instant):
				points[index] = point
	points.sort()
	var found: Array[Hit] = []
	for index in points:
		found.append_array(_hits_of(index, points[index]))
	if found.is_empty() and _default:
		found.append(Hit.new(_default, Hit.LOWEST_PRIORITY, _default))
	return found


## For a player who starts outside everything: the main camera of the nearest zone or field, or null.
func nearest(instant: Instant) -> Hit:
	var player := instant.sphere().centre
	var best: Hit = null
	var least := INF
	for index in _regions.size():
		var region := _regions[index]
		var named := _cameras_of(region).filter(func(id: String) -> bool: return id != "")
		var distance := _boxes[index].distance_to(instant.on(region.platform).from_world(player))
		if named and distance < least and _is_enabled(region, instant):
			least = distance
			best = Hit.new(named[0], region.priority, region.id)
	return best


func _hits_of(index: int, point: Vec) -> Array[Hit]:
	var region := _regions[index]
	var cameras := _cameras_of(region)
	var weights := _weights_at(index, point)
	var found: Array[Hit] = []
	var total := 0.0
	for place in weights.size():
		if cameras[place]:
			found.append(Hit.new(cameras[place], region.priority, region.id, not region.has("camera"), weights[place]))
			total += weights[place]
	if total == 0.0:
		found.clear()
	return found


## A weight for each of the region's cameras, or none if the point is outside.
func _weights_at(index: int, point: Vec) -> Array:
	var region := _regions[index]
	if region.has("layers"):
		var below := _surfaces[index].floor_under(point, region.height)
		return region.layers.map(func(on: Dictionary) -> float: return below.interpolated(on.weights)) if below else []
	if not _surfaces[index].encloses(point):
		return []
	if region.has("camera"):
		return [1.0]
	var share := _gradient_share(region.start, region.end, point)
	return [1.0 - share, share]


static func _is_enabled(region: Dictionary, instant: Instant) -> bool:
	return instant.situation.switches.get(region.id, region.enabled)


static func _cameras_of(region: Dictionary) -> Array:
	if region.has("layers"):
		return region.layers.map(func(layer: Dictionary) -> String: return layer.camera)
	return [region.camera] if region.has("camera") else [region.start_camera, region.end_camera]


## 0 on the start plane and 1 on the end plane, by the distances to both along the line between their points.
static func _gradient_share(start: Dictionary, end: Dictionary, point: Vec) -> float:
	var direction: Vec = end.point.minus(start.point)
	var across_start := direction.dot(start.normal)
	var across_end := direction.dot(end.normal)
	if minf(absf(across_start), absf(across_end)) <= 1e-9:
		return 0.0
	var gone := point.minus(start.point).dot(start.normal) / across_start
	var left := -point.minus(end.point).dot(end.normal) / across_end
	if gone <= 0.0:
		return 0.0
	return 1.0 if left <= 0.0 else gone / (gone + left)
