extends RefCounted
## The submission list: the cameras that are asked for, by priority and then newest first.

const Hit = preload("hit.gd")

var hits: Array[Hit] = []
var _places: Dictionary[Array, int] = {}


func submit(found: Array[Hit]) -> void:
	var merged: Dictionary[Array, Hit] = {}
	var order := []
	for hit in found:
		var key := [hit.camera, hit.priority, hit.is_field]
		if not merged.has(key):
			merged[key] = Hit.new(hit.camera, hit.priority, hit.source, hit.is_field)
			order.append([-hit.priority, _places.get(key, -1), order.size(), key])  # Godot's sort is not stable.
		merged[key].weight += hit.weight
	order.sort()
	hits.clear()
	_places.clear()
	for entry: Array in order:
		_places[entry[3]] = hits.size()
		hits.append(merged[entry[3]])


## The hit that would be on top if these were submitted.
func top_of(found: Array[Hit]) -> Hit:
	var top: Hit = null
	var best := []
	for hit in found:
		var rank := [-hit.priority, _places.get([hit.camera, hit.priority, hit.is_field], -1)]
		if not top or rank < best:
			top = hit
			best = rank
	return top


## The field cameras of one priority, normalised.
func field_weights(priority: int) -> Dictionary[String, float]:
	var weights: Dictionary[String, float] = {}
	var total := 0.0
	for hit in hits:
		if hit.is_field and hit.priority == priority:
			weights[hit.camera] = hit.weight
			total += hit.weight
	for camera in weights:
		weights[camera] /= total
	return weights
