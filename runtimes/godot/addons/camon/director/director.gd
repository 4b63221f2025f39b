extends RefCounted
## Targets and a time step in, a view out. It knows no nodes. CamOn's docs/director.md states every rule.

const BlendList = preload("blend_list.gd")
const Framing = preload("framing.gd")
const GameLayer = preload("game_layer.gd")
const Hit = preload("hit.gd")
const Instant = preload("instant.gd")
const Level = preload("level.gd")
const Query = preload("query.gd")
const Rig = preload("rig.gd")
const Situation = preload("situation.gd")
const Submissions = preload("submissions.gd")
const Vec = preload("vec.gd")
const View = preload("view.gd")

const SUBSTEPS_A_SECOND := 120
const MOST_SUBSTEPS := 240
const BISECTIONS := 10
const LONGEST_FRAME := 1.0 / 24.0  ## Is added to the least shot, so that it holds for the frames that show it too.

var blends: BlendList
var sources: Dictionary[Array, bool] = {}  ## The pairs of source and camera that were last submitted.
var _level: Level
var _query: Query
var _overrides: Array
var _submissions: Submissions
var _rigs: Dictionary[String, Rig] = {}
var _instant: Instant
var _earlier: Instant  ## Where the last step that took time began.
var _bends: Dictionary[String, Vec] = {}
var _zone_hits: Array[Hit] = []
var _override_ends: Dictionary[String, float] = {}
var _held_hits: Array[Hit] = []
var _held_until: float
var _layer: GameLayer
var _is_cut: bool
var _was_orthographic: bool


func _init(level: Level) -> void:
	_level = level
	_query = Query.new(level)
	_overrides = level.data.cameras.filter(func(camera: Dictionary) -> bool: return camera.override.event != "")
	reset()


## Forgets everything, as after a respawn. The next step is a cut.
func reset() -> void:
	blends = BlendList.new()
	sources = {}
	_submissions = Submissions.new()
	_rigs = {}
	_instant = null
	_earlier = null
	_zone_hits = []
	_override_ends = {}
	_held_hits = []
	_held_until = 0.0
	_layer = GameLayer.new()
	_is_cut = true
	_was_orthographic = false


## The situation is kept until the next step, and must not be changed meanwhile.
func step(situation: Situation, seconds: float, aspect: float) -> View:
	var instant := Instant.new(_level, situation, _instant.time + seconds if _instant else 0.0, aspect)
	if _instant and seconds > 0.0:
		_travel(instant, seconds)
	_start_overrides(instant)
	var is_first := _instant == null
	_instant = instant
	_submit(instant, _hits(instant))
	for id in _rigs:
		_is_cut = _rigs[id].has_cut() or _is_cut
	_is_cut = _is_cut and (_layer.share() < 1.0 or is_first)
	_is_cut = _layer.advance(instant, 0.0 if is_first else seconds) or _is_cut
	return _view(instant)


func _view(instant: Instant) -> View:
	var framing := _layer.over(_framing())
	var shares := blends.shares()
	for id in shares:
		shares[id] *= 1.0 - _layer.share()
	var view := View.new(framing, GameLayer.offset_eye(framing, instant), _layer.shake(instant), shares, instant)
	if not view.orthographic and _rigs.values().any(func(rig: Rig) -> bool: return rig.avoids_walls()):
		view.clear_near_plane(instant)
	view.camera = blends.entries[0].main_camera()
	view.is_cut = _is_cut or view.orthographic != _was_orthographic
	_is_cut = false
	_was_orthographic = view.orthographic
	return view


## Advances in short substeps, split where a border is crossed, so that any frame rate gives the same.
func _travel(goal: Instant, seconds: float) -> void:
	_bends = {}
	if _earlier and _level.avoids_walls and _instant.time > _earlier.time:  # A feeler notices a millimetre.
		var pace := seconds / (_instant.time - _earlier.time)
		_bends = _instant.situation.bends_between(_earlier.situation, goal.situation, pace)
	_earlier = _instant
	var bounds := _substeps(_instant.time * SUBSTEPS_A_SECOND, seconds * SUBSTEPS_A_SECOND)
	for index in bounds.size() - 1:
		var done := bounds[index]
		var end := bounds[index + 1]
		var instant := _between(goal, seconds, end)
		var hits := _hits(instant)
		if _sources_of(hits) != sources:
			done = _cross_border(goal, seconds, done, end)
		if done < end:
			_advance(instant, (end - done) * seconds)
			_submit(instant, hits)


## Their bounds, as shares of the step. For feelers they must fall on the ticks of the level's clock.
func _substeps(start: float, length: float) -> Array[float]:
	var bounds: Array[float] = [0.0]
	if _level.avoids_walls and length <= MOST_SUBSTEPS:
		for tick in range(floori(start + 1e-6) + 1, ceili(start + length - 1e-6)):
			bounds.append((tick - start) / length)
	else:
		var count := clampi(ceili(length - 1e-6), 1, MOST_SUBSTEPS)
		for index in range(1, count):
			bounds.append(float(index) / count)
	bounds.append(1.0)
	return bounds


## Returns the share of the step at which the border lies.
func _cross_border(goal: Instant, seconds: float, done: float, end: float) -> float:
	var low := done
	var high := end
	for halving in BISECTIONS:
		var middle := (low + high) / 2.0
		if _sources_of(_hits(_between(goal, seconds, middle))) == sources:
			low = middle
		else:
			high = middle
	var border := _between(goal, seconds, high)
	_advance(border, (high - done) * seconds)
	_submit(border, _hits(_between(goal, seconds, low)))  # So that a field's weights freeze as at its very edge.
	_submit(border, _hits(border))
	return high


func _between(goal: Instant, seconds: float, share: float) -> Instant:
	var between := _instant.situation.towards(goal.situation, share, _bends)
	return Instant.new(_level, between, _instant.time + share * seconds, goal.aspect)


func _start_overrides(instant: Instant) -> void:
	for camera: Dictionary in _overrides:
		var event: String = camera.override.event
		var duration: float = camera.override.duration
		var is_held := event in instant.situation.events
		if is_held and not (_instant and event in _instant.situation.events):
			_override_ends[camera.id] = instant.time + duration if duration > 0.0 else INF
		elif duration == 0.0 and not is_held:
			_override_ends.erase(camera.id)


## The running overrides, and then the hits of the zones and fields.
func _hits(instant: Instant) -> Array[Hit]:
	var hits: Array[Hit] = []
	for camera: Dictionary in _overrides:
		if instant.time < _override_ends.get(camera.id, 0.0):
			hits.append(Hit.new(camera.id, camera.override.priority))
	var found := _query.hits(instant)
	if found and instant.time < _held_until and _submissions.top_of(found).role() != _submissions.hits[0].role():
		found = _held_hits
	hits.append_array(found)
	return hits


func _advance(instant: Instant, seconds: float) -> void:
	blends.tick(seconds)
	for id in _rigs:
		_rigs[id].advance(instant, seconds)


func _submit(instant: Instant, hits: Array[Hit]) -> void:
	var earlier: Rig = _rigs[blends.entries[0].main_camera()] if blends.entries else null
	_held_hits = hits.filter(func(hit: Hit) -> bool: return hit.source != "")
	_submissions.submit(_with_stand_ins(instant, hits))
	var found := _sources_of(hits)
	var shown := blends.cameras()
	var is_new := blends.follow(_submissions, _level, found != sources)
	var needed := blends.cameras()
	var rigs: Dictionary[String, Rig] = {}
	for id in needed:
		rigs[id] = _rigs[id] if shown.has(id) else Rig.new(_level.items[id], instant, earlier)
	_rigs = rigs
	sources = found
	if is_new:
		var least: float = _level.data.least_shot if _submissions.hits[0].source else 0.0
		_held_until = instant.time + least + LONGEST_FRAME if least > 0.0 else 0.0
		_is_cut = _is_cut or (blends.entries[0].is_finished() and (needed != shown or shown.size() > 1))
		_framing()  # Settles which way round the new blend goes.


## The last zones stand in for an empty query, so that an override has somewhere to return to.
func _with_stand_ins(instant: Instant, hits: Array[Hit]) -> Array[Hit]:
	if _held_hits:
		_zone_hits = _held_hits
		return hits
	if _zone_hits.is_empty():
		_zone_hits = [_first_hit(instant)]
	return hits + _zone_hits


func _first_hit(instant: Instant) -> Hit:
	var nearest := _query.nearest(instant)
	if nearest:
		return nearest
	var cameras: Array = _level.data.cameras
	var ordinary := cameras.filter(func(camera: Dictionary) -> bool: return camera.override.event == "")
	var id: String = (ordinary if ordinary else cameras)[0].id
	return Hit.new(id, Hit.LOWEST_PRIORITY, id)


func _framing() -> Framing:
	var framings: Dictionary[String, Framing] = {}
	for id in _rigs:
		framings[id] = _rigs[id].framing()
	return blends.mixed(framings)


static func _sources_of(hits: Array[Hit]) -> Dictionary[Array, bool]:
	var pairs: Dictionary[Array, bool] = {}
	for hit in hits:
		pairs[[hit.source, hit.camera]] = true
	return pairs
