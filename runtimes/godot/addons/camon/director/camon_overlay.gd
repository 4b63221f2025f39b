class_name CamOnOverlay
extends Node3D
## Draws a level's zones, fields, rails and cameras, and names the live camera. Put it at the level's origin.

const Axes = preload("axes.gd")
const Level = preload("level.gd")
const Vec = preload("vec.gd")

const IDLE := Color(0.3, 0.7, 1.0, 0.55)
const LIVE := Color(1.0, 0.8, 0.1)

@export var director: CamOnDirector
## Shows and hides the overlay.
@export var key := KEY_F3

var _level: Level
var _shapes: Dictionary[String, MeshInstance3D] = {}
var _label := Label.new()
var _materials := {false: _material(IDLE), true: _material(LIVE)}


func _ready() -> void:
	_label.position = Vector2(12, 8)
	_label.add_theme_constant_override("outline_size", 6)
	add_child(_label)


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and not event.is_echo() and event.physical_keycode == key:
		visible = not visible


func _process(_delta: float) -> void:
	_label.visible = visible
	if not (visible and director and director.camera_id):
		return
	if director.level != _level:
		_build(director.level)
	var regions := director.get_regions()
	var live: Dictionary = _level.items[director.camera_id]
	for id in _shapes:
		_shapes[id].material_override = _materials[id in regions or id == live.dynamics.rail]
		_shapes[id].visible = id != live.id
		_shapes[id].transform = _carried(_level.items[id].platform)
	var names := ", ".join(regions.map(director.get_item_name))
	_label.text = "%s (%s)\n%s" % [live.name if live.name else live.id, live.kind, names if names else "In no zone"]


func _build(level: Level) -> void:
	_level = level
	for shape: Node in _shapes.values():
		shape.free()
	_shapes.clear()
	for list in Level.REGIONS:
		for region: Dictionary in level.data[list]:
			_add(region.id, _edges(region.vertices, region.triangles))
	for rail: Dictionary in level.data.rails:
		var ends := []
		for index in range(0 if rail.closed else 1, rail.points.size()):
			ends.append_array([rail.points[index - 1], rail.points[index]])
		_add(rail.id, ends)
	for camera: Dictionary in level.data.cameras:
		if camera.kind != "orbit" and not camera.dynamics.rail:
			_add(camera.id, _pyramid(camera.pose))


func _add(id: String, ends: Array) -> void:
	if ends.is_empty():
		return
	var lines := ImmediateMesh.new()
	lines.surface_begin(Mesh.PRIMITIVE_LINES)
	for end: Vec in ends:
		lines.surface_add_vertex(end.to_godot())
	lines.surface_end()
	_shapes[id] = MeshInstance3D.new()
	_shapes[id].mesh = lines
	_shapes[id].cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	add_child(_shapes[id])


## How a platform has moved since the export.
func _carried(platform: String) -> Transform3D:
	if not director.situation.platforms.has(platform):
		return Transform3D.IDENTITY
	var now := director.situation.platforms[platform]
	var axis := now.axis.to_godot()
	var turn := Basis(Quaternion(axis.x, axis.y, axis.z, now.w).normalized())
	return Transform3D(turn, now.position.to_godot() - turn * _level.items[platform].position.to_godot())


## The ends of a mesh's edges, without those inside a flat face.
static func _edges(vertices: Array, triangles: Array) -> Array:
	var normals: Dictionary[Vector2i, Vector3] = {}
	for first in range(0, triangles.size(), 3):
		var corners := triangles.slice(first, first + 3)
		var normal := (
			Plane(vertices[corners[0]].to_godot(), vertices[corners[1]].to_godot(), vertices[corners[2]].to_godot())
			. normal
		)
		for side in 3:
			var edge := Vector2i(mini(corners[side - 1], corners[side]), maxi(corners[side - 1], corners[side]))
			if absf(normals.get(edge, Vector3.ZERO).dot(normal)) > 0.999:
				normals.erase(edge)
			else:
				normals[edge] = normal
	var ends := []
	for edge in normals:
		ends.append_array([vertices[edge.x], vertices[edge.y]])
	return ends


static func _pyramid(pose: Dictionary) -> Array:
	var axes := Axes.new(deg_to_rad(pose.yaw), deg_to_rad(pose.pitch), deg_to_rad(pose.roll))
	var rim := [Vec.new(-0.2, -0.12, 0.4), Vec.new(0.2, -0.12, 0.4), Vec.new(0.2, 0.12, 0.4), Vec.new(-0.2, 0.12, 0.4)]
	var ends := []
	for index in 4:
		var corner: Vec = pose.position.plus(axes.out_of(rim[index]))
		ends.append_array([pose.position, corner, corner, pose.position.plus(axes.out_of(rim[index - 1]))])
	return ends


static func _material(colour: Color) -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.no_depth_test = true
	material.albedo_color = colour
	return material
