extends RefCounted
## What a camera's feelers last found, and how far it has given way.

const Vec = preload("vec.gd")
const WallMemory = preload("wall_memory.gd")

var tick := -1  ## Of the last feeling.
var trail := Vec.new()  ## How far a damped point trails the target, which gives a steady velocity.
var feelers: Dictionary[String, Feeler] = {}  ## Of that feeling, by name.
var found := Findings.none()
var eased := found  ## Trails what was found.
var shown := found  ## Trails that, so that no motion starts with a jerk.
var eye: Vec
var detour := Vec.new()  ## From where the boom would have the eye.
var last_sight := []  ## The eye and the target, when one last saw the other.
var way_back: Vec  ## Where the eye heads while a wall parts it from the end of the boom.
var hidden_for := 0.0
var has_cut := false


func copy() -> WallMemory:
	var twin := WallMemory.new()
	for name: String in [
		"tick", "trail", "feelers", "found", "eased", "shown", "eye", "detour", "last_sight", "way_back", "hidden_for"
	]:
		twin.set(name, get(name))
	return twin


## A line that was felt along, and the share of it that was free.
class Feeler:
	var start: Vec
	var line: Vec
	var share: float

	func _init(own_start: Vec, own_line: Vec, own_share: float) -> void:
		start = own_start
		line = own_line
		share = own_share


## What the feelers ask of the camera. It is never changed once made.
class Findings:
	var room: float  ## The share of the boom that there is room for.
	var swing: float  ## Radians a second.
	var climb: float  ## Radians.
	var push: Vec  ## Away from the walls round the eye.

	func _init(own_room: float, own_swing: float, own_climb: float, own_push: Vec) -> void:
		room = own_room
		swing = own_swing
		climb = own_climb
		push = own_push

	static func none() -> Findings:
		return Findings.new(1.0, 0.0, 0.0, Vec.new())


## How far along its rail a camera closes in from its dolly, to keep the target in sight.
class Closing:
	var tick := -1  ## Of the last look.
	var sees := false  ## Whether the place that was found shows the target.
	var found := 0.0  ## Metres.
	var eased := 0.0  ## Trails that, and is trailed by what is shown.
	var shown := 0.0

	func copy() -> Closing:
		var twin := Closing.new()
		for name: String in ["tick", "sees", "found", "eased", "shown"]:
			twin.set(name, get(name))
		return twin
