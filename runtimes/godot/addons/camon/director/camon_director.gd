class_name CamOnDirector
extends Node
## Plays a CamOn level: moves a [Camera3D] as the level's zones, fields, rails and overrides ask.
##
## Wherever a method takes an item, give its id or its name in Blender.

## Another camera has taken over. [param previous_id] is empty for the first.
signal camera_changed(id: String, previous_id: String)
## The view does not continue the last one. It comes after the camera has moved.
signal cut
## A cutscene is at this time of Blender's timeline, in seconds. Pose the actors by it.
signal cutscene_advanced(timeline_time: float)
## A cutscene has ended, or was stopped.
signal cutscene_finished(shot: String)

enum Update { PHYSICS, IDLE, MANUAL }

const Cast = preload("cast.gd")
const Cutscene = preload("cutscene.gd")
const Director = preload("director.gd")
const Level = preload("level.gd")
const LevelFile = preload("level_file.gd")
const PhysicsRays = preload("physics_rays.gd")
const Situation = preload("situation.gd")
const Steering = preload("steering.gd")
const Vec = preload("vec.gd")

const AFTER_THE_GAME := 1000  ## A process priority, so that the player has moved first.

## The NAME.camon.json that CamOn exported, in any axes.
@export_file("*.json") var level_file := "":
	set(path):
		level_file = path
		_is_read = false
## The node whose origin is that of the player's object in Blender. If empty, it is found by its name.
@export var player: Node3D:
	set(node):
		player = node
		_is_player_bound = false
## The camera to move.
@export var camera: Camera3D
## Set this if the level is not at the world's origin. Targets and platforms are then looked for below it.
@export var level_root: Node3D
## When to step. Choose the callback in which the player moves, or Manual to call [method step] yourself.
@export var update := Update.PHYSICS
## The physics layers that cameras avoid. Targets and [CharacterBody3D]s never count.
@export_flags_3d_physics var wall_mask := 1
## Degrees that are added to the field of view, as for a sprint.
@export var fov_offset := 0.0
## A shift of the camera along its own axes, as for a lean. It stops short of walls.
@export var offset := Vector3.ZERO

var camera_id := ""  ## The newest camera in the blend.
var error := ""  ## Why the level cannot play, or empty.
var is_orbiting := false  ## Whether that camera is one that [method look] turns.
var situation: Situation  ## Of the last step. It is for the overlay, like the next.
var level: Level:
	get:
		return _level
var _level: Level
var _director: Director
var _cast: Cast
var _rays: PhysicsRays
var _steering := Steering.new()
var _cutscene: Cutscene
var _is_read := false
var _is_player_bound := false
var _has_searched := false


func _init() -> void:
	process_priority = AFTER_THE_GAME
	process_physics_priority = AFTER_THE_GAME


func _ready() -> void:
	get_tree().process_frame.connect(_begin_frame)
	if level_file:
		# Once the whole scene is there. The frame rate decides whether a tick or a drawn frame comes first.
		_start.call_deferred()
		get_tree().physics_frame.connect(_start, CONNECT_ONE_SHOT)


func _process(delta: float) -> void:
	if update == Update.IDLE:
		step(delta)


func _physics_process(delta: float) -> void:
	if update == Update.PHYSICS:
		step(delta)


## Starts another level afresh. If the file is refused, this returns false and [member error] says why.
func load_level(path: String) -> bool:
	level_file = path
	return _has_level()


## Lets that many seconds pass, and moves the camera.
func step(seconds: float) -> void:
	if not _can_play():
		return
	if not (is_finite(seconds) and seconds >= 0.0):
		push_error("CamOn: cannot step by %s seconds. Give 0 or more." % seconds)
		return
	if update == Update.IDLE:  # Otherwise Godot would show it partway from where it was at the last physics tick.
		camera.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	var screen := camera.get_viewport().get_visible_rect()
	var aspect := screen.size.aspect() if screen.has_area() else _level.aspect
	situation = _situation(seconds)
	var playing := _cutscene
	var is_running := playing != null and _advance_cutscene(seconds)
	var view := _director.step(situation, seconds, aspect)
	view.is_cut = view.is_cut or (is_running and playing.is_cut)
	view.apply_to(camera, _space())
	var previous_id := camera_id
	camera_id = view.camera
	is_orbiting = _level.items[camera_id].kind == "orbit" and not situation.own_camera
	if camera_id != previous_id:
		camera_changed.emit(camera_id, previous_id)
	if view.is_cut:
		cut.emit()
	if playing and not is_running and playing == _cutscene:
		stop_cutscene()


## Turns an orbit camera by these radians, to the right and down, as a mouse reports its motion.
func look(radians: Vector2) -> void:
	if not radians.is_finite():
		return
	if update == Update.PHYSICS and not Engine.is_in_physics_frame():
		_steering.turning.add_over_frame(radians)
	else:
		_steering.turning.add(radians)


## Makes orbit cameras swing behind the player and keep a ball in view too, [param lift] above a node. Null lets go.
func lock_on(node: Node3D, radius := 1.0, lift := 0.0) -> void:
	_steering.lock = node
	_steering.lock_radius = radius
	_steering.lock_offset = Vector3.UP * lift


## Shakes whichever camera is live. It fades over [param seconds], and to nothing at [param reach] from the player.
func add_impulse(at: Vector3, degrees := 2.0, seconds := 0.5, reach := 20.0) -> void:
	if at.is_finite() and is_finite(degrees + seconds + reach):
		_steering.impulses.append(
			Situation.Impulse.new(Vec.from_godot(_space().affine_inverse() * at), degrees, seconds, reach)
		)


## Blends to the view of another camera, which need not be current, and follows it. Null blends back. Zero is a cut.
func blend_to(own_camera: Camera3D, seconds := 1.0) -> void:
	_steering.own_camera = own_camera
	_steering.own_blend = seconds


## Plays the solved shot of that name, or without a name all of them, and returns whether it can.
func play_cutscene(shot := "", blend_seconds := 0.0) -> bool:
	var next := Cutscene.new(level_file.trim_suffix(".json").trim_suffix(".camon") + ".cuts.json", shot, blend_seconds)
	if next.error:
		push_error("CamOn: " + next.error)
		return false
	stop_cutscene()
	_cutscene = next
	return true


func stop_cutscene() -> void:
	if _cutscene:
		var shot := _cutscene.name
		_steering.own_blend = _cutscene.blend
		_cutscene = null
		cutscene_finished.emit(shot)


## Call after a respawn or a teleport: the next step cuts to the player. Bindings, switches and held events stay.
func reset() -> void:
	if _has_level():
		_director.reset()


## Makes a target follow a node, or a bone of a skeleton at or below it. Null puts it back as the file has it.
func bind_target(target: String, node: Node3D, bone := "") -> void:
	_bind(_id_of(target, ["targets"]), node, bone)


## Makes a platform follow a node, which must now be turned as it was at the export. Null puts it back.
func bind_platform(platform: String, node: Node3D) -> void:
	_bind(_id_of(platform, ["platforms"]), node, "")


## Looks for the nodes of all targets and platforms that have none. The first step does so too.
func bind_by_name() -> void:
	if _has_level() and is_inside_tree():
		_has_searched = true
		_cast.bind_by_name(level_root if is_instance_valid(level_root) else get_viewport(), _space().affine_inverse())
		_rays.forget()


## Scales a target's weight in its groups. Fade it to 0 to let go of a beaten enemy.
func set_presence(target: String, presence: float) -> void:
	var id := _id_of(target, ["targets"])
	if id:
		_cast.presences[id] = presence if is_finite(presence) and presence > 0.0 else 0.0


## For cameras that hold their height. Until this is called, a [CharacterBody3D] is airborne when off the floor.
func set_airborne(target: String, airborne: bool) -> void:
	var id := _id_of(target, ["targets"])
	if id:
		_cast.airborne[id] = airborne


## Switches a zone or a field on or off.
func set_enabled(region: String, enabled: bool) -> void:
	var id := _id_of(region, Level.REGIONS)
	if id:
		_cast.switches[id] = enabled


## Holds an event or lets it go. An override without a duration lasts as long as its event is held.
func set_event(event: String, held: bool) -> void:
	if not _knows_event(event):
		return
	if held:
		_cast.held_events[event] = true
	else:
		_cast.held_events.erase(event)


## Holds an event for one step, which starts an override that has a duration.
func trigger(event: String) -> void:
	if _knows_event(event):
		_cast.passing_events.append(event)


## The ids of the zones and fields that the player is in, and that ask for a camera.
func get_regions() -> Array[String]:
	var ids: Array[String] = []
	if _has_level():
		for pair in _director.sources:
			if pair[0] and pair[0] not in ids and not _level.is_among("cameras", pair[0]):
				ids.append(pair[0])
	return ids


## The name that an item has in Blender.
func get_item_name(item: String) -> String:
	var id := _id_of(item, Level.LISTS)
	return _level.items[id].name if id else ""


## The custom properties that an item has in Blender, by their names.
func get_custom_properties(item: String) -> Dictionary:
	var id := _id_of(item, Level.LISTS)
	return _level.custom_properties(id) if id else {}


func _start() -> void:
	if update != Update.MANUAL and not camera_id:
		step(0.0)


func _begin_frame() -> void:
	var since_tick := Engine.get_physics_interpolation_fraction() * get_physics_process_delta_time()
	_steering.turning.begin_frame(get_process_delta_time(), since_tick)


func _situation(seconds: float) -> Situation:
	var to_level := _space().affine_inverse()
	var now := _cast.situation(to_level, update == Update.IDLE)
	_steering.add_to(now, to_level, seconds)
	now.fov_offset = fov_offset if is_finite(fov_offset) else 0.0
	now.offset = Vec.new(offset.x, offset.y, -offset.z) if offset.is_finite() else Vec.new()
	if _level.avoids_walls or offset:
		_rays.prepare(camera.get_world_3d(), _space(), wall_mask)
		now.rays = _rays.cast
	return now


## Returns whether it goes on.
func _advance_cutscene(seconds: float) -> bool:
	var view := _cutscene.advance(seconds)
	situation.own_blend = _cutscene.blend
	if view:
		situation.own_camera = view
		situation.look = Vec.new()
		cutscene_advanced.emit(_cutscene.timeline_time())
	return view != null


func _has_level() -> bool:
	if not _is_read:
		_is_read = true
		_is_player_bound = false
		_has_searched = false
		camera_id = ""
		error = ""
		var file: LevelFile = LevelFile.new(level_file) if level_file else null
		_level = file.level if file else null
		_director = Director.new(_level) if _level else null
		_cast = Cast.new(_level) if _level else null
		_rays = PhysicsRays.new(_cast.is_part_of_target) if _level else null
		_complain(file.error if file else "The director has no level. Set its Level File.")
	return _level != null


func _can_play() -> bool:
	if not (is_inside_tree() and _has_level()):
		return false
	if not _is_player_bound and is_instance_valid(player) and player.is_inside_tree():
		_is_player_bound = true
		_cast.bind(_level.player.id, player, "", _space().affine_inverse())
	if not _has_searched:
		bind_by_name()
	if not (is_instance_valid(camera) and camera.is_inside_tree()):
		_complain("The director has no camera. Set its Camera to a Camera3D in the scene.")
	elif not _cast.bindings.has(_level.player.id):
		_complain("The director has no player. Set its Player to a Node3D in the scene.")
	else:
		error = ""
	return not error


## Once, not on every frame.
func _complain(message: String) -> void:
	if message and message != error:
		push_error("CamOn: " + message)
	error = message


func _space() -> Transform3D:
	return level_root.global_transform if is_instance_valid(level_root) else Transform3D.IDENTITY


func _bind(id: String, node: Node3D, bone: String) -> void:
	if id and node == null:
		_cast.release(id)
	elif id and node.is_inside_tree():
		_cast.bind(id, node, bone, _space().affine_inverse())
		_rays.forget()
	elif id:
		push_error("CamOn: cannot bind '%s' to a node that is not in the scene. Add the node first." % id)


func _id_of(item: String, lists: Array[String]) -> String:
	if not _has_level():
		return ""
	var id := _level.find(item, lists)
	if not id:
		push_error("CamOn: '%s' is not among the %s of '%s'. Check the name." % [item, ", ".join(lists), level_file])
	return id


func _knows_event(event: String) -> bool:
	if not _has_level():
		return false
	var is_known: bool = _level.data.cameras.any(func(item: Dictionary) -> bool: return item.override.event == event)
	if not is_known:
		push_error("CamOn: no camera of '%s' has the event '%s'. Check the name." % [level_file, event])
	return is_known
