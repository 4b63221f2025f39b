extends RefCounted
## One camera at work, for as long as it is in the blend list.

const Axes = preload("axes.gd")
const DynamicRig = preload("dynamic_rig.gd")
const Framing = preload("framing.gd")
const Shot = preload("shot.gd")
const Stage = preload("stage.gd")
const Vec = preload("vec.gd")

var _camera: Dictionary
var _platform: String
var _dynamic: DynamicRig
var _began: float
var _stage: Stage
var _shot: Shot


func _init(camera: Dictionary, stage: Stage) -> void:
	_camera = camera
	_platform = camera.platform
	if camera.kind == "dynamic":
		var rail: Dictionary = stage.level.items.get(camera.dynamics.rail, {})
		_platform = rail.get("platform", _platform)
		_dynamic = DynamicRig.new(camera, rail)
	_began = stage.time if camera.animation.clock == "activation" else 0.0
	advance(stage, 0.0)


func advance(stage: Stage, seconds: float) -> void:
	_stage = stage.on(_platform)
	if _dynamic:
		_shot = _dynamic.advance(_stage, seconds)


func framing() -> Framing:
	var shot := _shot if _dynamic else _posed()
	if _stage.placement:
		var axes := Axes.new(shot.angles.x, shot.angles.y, shot.angles.z)
		var angles := Axes.angles_of(_stage.placement.turned(axes.right), _stage.placement.turned(axes.forward))
		shot = Shot.new(_stage.to_world(shot.eye), angles, _stage.to_world(shot.focus), shot.slope, shot.half_height)
	return Framing.of(shot, _camera)


## On a narrower screen the view widens, so that it still shows all that it was framed to show.
func _posed() -> Shot:
	var animation: Dictionary = _camera.animation
	var poses: Array = animation.poses if _camera.kind == "animated" and animation.poses else [_camera.pose]
	var last := poses.size() - 1
	var place: float = (_stage.time - _began) * animation.rate
	place = fposmod(place, last) if animation.loops and last > 0 else minf(place, last)
	var from: Dictionary = poses[int(place)]
	var to: Dictionary = poses[mini(int(place) + 1, last)]
	var share := fmod(place, 1.0)
	var widening := maxf(1.0, _stage.level.aspect / _stage.aspect)
	var yaw := _turning(from.yaw, to.yaw, share)
	return Shot.new(
		from.position.towards(to.position, share),
		Vec.new(yaw, _turning(from.pitch, to.pitch, share), _turning(from.roll, to.roll, share)),
		_stage.sphere(_camera.target).centre,
		widening * tan(deg_to_rad(lerpf(from.vertical_fov, to.vertical_fov, share)) / 2.0),
		widening * lerpf(from.ortho_height, to.ortho_height, share) / 2.0
	)


## From degrees to radians, the short way round.
static func _turning(from: float, to: float, share: float) -> float:
	return deg_to_rad(from) + share * Vec.wrapped(deg_to_rad(to - from))
