extends RefCounted
## A camera described from its target. Blending in these terms keeps the target framed.

const Axes = preload("axes.gd")
const CameraState = preload("camera_state.gd")
const Framing = preload("framing.gd")
const Vec = preload("vec.gd")

var focus: Vec
var offset: Vec  ## From the eye to the focus, along right, up and forward.
var angles: Vec
var depth: float  ## As the offset forward, but positive even for a target behind the camera.
var half_height: float  ## Of the view at that depth.
var orthographic: float
var near: float
var far: float


static func of(state: CameraState, camera: Dictionary) -> Framing:
	var framing := Framing.new()
	framing.focus = state.focus
	framing.angles = state.angles
	framing.offset = framing.axes().into(state.focus.minus(state.eye))
	framing.depth = max(framing.offset.z, framing.offset.length() / 2.0, 0.01)
	framing.half_height = state.half_height if camera.orthographic else state.slope * framing.depth
	framing.orthographic = float(camera.orthographic)
	framing.near = camera.near
	framing.far = camera.far
	return framing


func axes() -> Axes:
	return Axes.new(angles.x, angles.y, angles.z)


## `turn` is the yaw from this framing to the other, which may go the long way round.
func towards(other: Framing, share: float, turn: float) -> Framing:
	var mixed := Framing.new()
	mixed.focus = focus.towards(other.focus, share)
	mixed.offset = offset.towards(other.offset, share)
	mixed.angles = angles.plus(Vec.new(turn, other.angles.y - angles.y, Vec.wrapped(other.angles.z - angles.z)), share)
	mixed.depth = lerpf(depth, other.depth, share)
	mixed.half_height = lerpf(half_height, other.half_height, share)
	mixed.orthographic = lerpf(orthographic, other.orthographic, share)
	mixed.near = lerpf(near, other.near, share)
	mixed.far = lerpf(far, other.far, share)
	return mixed
