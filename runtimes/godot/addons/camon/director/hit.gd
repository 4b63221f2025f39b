extends RefCounted
## A request for a camera, from a zone, a field or an override.

const LOWEST_PRIORITY := -100_000_000

var camera: String
var priority: int
var source: String  ## The zone, field or default camera. An override has none.
var is_field: bool
var weight: float


func _init(id: String, own_priority: int, region := "", from_field := false, own_weight := 0.0) -> void:
	camera = id
	priority = own_priority
	source = region
	is_field = from_field
	weight = own_weight


## What an entry of the blend list stands for: a camera, or the fields of one priority.
func role() -> String:
	return "fields %d" % priority if is_field else "camera " + camera
