extends RefCounted
## One camera or one group of field cameras, with the timer of its fade.

const Framing = preload("framing.gd")
const Vec = preload("vec.gd")

const LEAST_SETTLING := 0.25  ## Seconds.

var weights: Dictionary[String, float] = {}
var blend: Dictionary
var is_group := false
var priority := 0
var elapsed := 0.0
var is_frozen := false
## At the hard edge of a field the weights leap. The difference is kept here, and fades.
var leap: Dictionary[String, float] = {}
var _leap_age := 0.0
## Which way round each mix went, so that opposite cameras do not swap sides halfway.
var _turns: Dictionary[String, float] = {}


func is_finished() -> bool:
	return elapsed >= blend.time - 1e-9


func share() -> float:
	return 1.0 if is_finished() else eased(elapsed / blend.time, blend.ease_in, blend.ease_out)


func main_camera() -> String:
	var main := ""
	for camera in weights:
		if not main or weights[camera] > weights[main] or (weights[camera] == weights[main] and camera < main):
			main = camera
	return main


func tick(seconds: float) -> void:
	elapsed = minf(elapsed + seconds, blend.time)
	_leap_age += seconds
	if _leap_age >= _settling():
		leap.clear()


func reweigh(wanted: Dictionary[String, float], may_leap: bool) -> void:
	if may_leap:
		var shown := shown_weights()
		leap = {}
		for camera: String in shown.merged(wanted):
			leap[camera] = shown.get(camera, 0.0) - wanted.get(camera, 0.0)
		_leap_age = 0.0
	weights = wanted


func shown_weights() -> Dictionary[String, float]:
	if leap.is_empty():
		return weights
	var left := 1.0 - eased(_leap_age / _settling(), 1.0, 1.0)
	var shown: Dictionary[String, float] = {}
	var total := 0.0
	for camera in leap:
		shown[camera] = maxf(0.0, weights.get(camera, 0.0) + left * leap[camera])
		total += shown[camera]
	for camera in shown:
		shown[camera] /= total
	return shown


## Its own cameras mixed, and then laid over the entries below, if there are any.
func over(below: Framing, framings: Dictionary[String, Framing]) -> Framing:
	var shown := shown_weights()
	var cameras := shown.keys()
	cameras.sort()
	var own: Framing = null
	var total := 0.0
	for camera: String in cameras:
		total += shown[camera]
		own = _mixed(camera, own, framings[camera], shown[camera] / total if total else 1.0)
	return _mixed("", below, own, share())


func _mixed(key: String, under: Framing, above: Framing, part: float) -> Framing:
	if not under:
		return above
	var before: float = _turns.get(key, 0.0) if part > 0.0 and part < 1.0 else 0.0
	_turns[key] = before + Vec.wrapped(above.angles.x - under.angles.x - before)
	return under.towards(above, part, _turns[key])


func _settling() -> float:
	return maxf(blend.time, LEAST_SETTLING)


## A Hermite curve from 0 to 1 whose end tangents are 1 - ease.
static func eased(part: float, ease_in: float, ease_out: float) -> float:
	var rest := 1.0 - part
	return part * part * (3.0 - 2.0 * part) + part * rest * (rest * (1.0 - ease_in) - part * (1.0 - ease_out))
