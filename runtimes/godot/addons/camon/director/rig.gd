extends RefCounted
## One running game camera, of any kind. It exists for as long as the camera is in the blend list.

const Axes = preload("axes.gd")
const CameraState = preload("camera_state.gd")
const DynamicRig = preload("dynamic_rig.gd")
const Framing = preload("framing.gd")
const Instant = preload("instant.gd")
const Rig = preload("rig.gd")
const RigState = preload("rig_state.gd")
const Vec = preload("vec.gd")

const UPDATES_A_SECOND := 60

var _camera: Dictionary
var _platform: String
var _dynamic: DynamicRig
var _began: float
var _instant: Instant
var _state: CameraState
var _beat := -1
var _waited := 0.0  ## Since the last update.
var _turned := Vec.new()  ## By the stick, in that time.


## An orbit camera starts out facing as the `earlier` one does.
func _init(camera: Dictionary, instant: Instant, earlier: Rig) -> void:
	_camera = camera
	_platform = camera.platform
	if camera.kind == "dynamic":
		var rail: Dictionary = instant.level.items.get(camera.dynamics.rail, {})
		_platform = rail.get("platform", _platform)
		_dynamic = DynamicRig.new(camera, rail, instant.on(_platform))
	elif camera.kind == "orbit":
		_dynamic = DynamicRig.new(camera, {}, instant.on(_platform))
		if earlier:
			_take_over(earlier, instant.on(_platform))
	_began = instant.time if camera.animation.clock == "activation" else 0.0
	advance(instant, 0.0)


func advance(instant: Instant, seconds: float) -> void:
	_instant = instant.on(_platform)
	_state = null
	if not _dynamic:
		return
	_waited += seconds
	_turned = _turned.plus(instant.situation.look, seconds)
	# Walls magnify the least difference, so such a camera moves on only at fixed times of the level's clock.
	var beat := floori(instant.time * UPDATES_A_SECOND + 1e-6)
	if beat != _beat or not avoids_walls():
		_state = _updated(_dynamic.own_state)
		_beat = beat
		_waited = 0.0
		_turned = Vec.new()


func avoids_walls() -> bool:
	return _dynamic != null and _dynamic.own_state.avoids_walls


## Whether it has cut to get round a wall since this was last asked.
func has_cut() -> bool:
	if not (_dynamic and _dynamic.own_state.walls.has_cut):
		return false
	_dynamic.own_state.walls.has_cut = false
	return true


func framing() -> Framing:
	if _dynamic and not _state:  # Between two updates, a copy goes ahead.
		_state = _updated(_dynamic.own_state.copy())
	var state := _state if _dynamic else _posed()
	if _instant.placement:
		var axes := Axes.new(state.angles.x, state.angles.y, state.angles.z)
		var angles := Axes.angles_of(_instant.placement.turned(axes.right), _instant.placement.turned(axes.forward))
		state = CameraState.new(
			_instant.to_world(state.eye), angles, _instant.to_world(state.focus), state.slope, state.half_height
		)
	return Framing.of(state, _camera)


func _take_over(earlier: Rig, instant: Instant) -> void:
	var forward := Vec.new(0.0, 1.0).yawed(earlier.framing().angles.x)
	_dynamic.own_state.yaw = instant.from_world(forward).minus(instant.from_world(Vec.new())).yaw()
	if [earlier._camera.kind, earlier._camera.target, earlier._platform] == ["orbit", _camera.target, _platform]:
		_dynamic.own_state.take_over(earlier._dynamic.own_state)
		if avoids_walls():
			_beat = earlier._beat
			_waited = earlier._waited
			_turned = earlier._turned


func _updated(state: RigState) -> CameraState:
	state.look = _turned.times(1.0 / _waited) if _waited > 0.0 else _instant.situation.look
	return _dynamic.run_stages(state, _instant, _waited)


## On a narrower screen the view widens, so that it still shows all that it was framed to show.
func _posed() -> CameraState:
	var animation: Dictionary = _camera.animation
	var poses: Array = animation.poses if _camera.kind == "animated" and animation.poses else [_camera.pose]
	var last := poses.size() - 1
	var place: float = (_instant.time - _began) * animation.rate
	place = fposmod(place, last) if animation.loops and last > 0 else minf(place, last)
	var from: Dictionary = poses[int(place)]
	var to: Dictionary = poses[mini(int(place) + 1, last)]
	var share := fmod(place, 1.0)
	var widening := maxf(1.0, _instant.level.aspect / _instant.aspect)
	var yaw := _turning(from.yaw, to.yaw, share)
	return CameraState.new(
		from.position.towards(to.position, share),
		Vec.new(yaw, _turning(from.pitch, to.pitch, share), _turning(from.roll, to.roll, share)),
		_instant.sphere(_camera.target).centre,
		widening * tan(deg_to_rad(lerpf(from.vertical_fov, to.vertical_fov, share)) / 2.0),
		widening * lerpf(from.ortho_height, to.ortho_height, share) / 2.0
	)


## From degrees to radians, the short way round.
static func _turning(from: float, to: float, share: float) -> float:
	return deg_to_rad(from) + share * Vec.wrapped(deg_to_rad(to - from))
