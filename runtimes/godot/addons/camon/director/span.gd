extends RefCounted
## The numbers from one to another.

var low: float
var high: float


func _init(from: float, to: float) -> void:
	low = from
	high = to


func nearest(value: float) -> float:
	return clampf(value, low, high)


func ends_at(value: float) -> bool:
	return value == low or value == high
