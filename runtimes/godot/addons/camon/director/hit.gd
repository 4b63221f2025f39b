extends RefCounted
## A request for a camera, from a zone, a field or an override.

var camera: String
var priority: int
var source: String  ## The zone or field. An override has none.
var is_field: bool
var weight: float


func _init(id: String, own_priority: int, region := "", from_field := false, own_weight := 0.0) -> void:
	camera = id
	priority = own_priority
	source = region
	is_field = from_field
	weight = own_weight
