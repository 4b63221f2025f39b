extends Node3D
## Gives every mesh below it a collision body, unless CamOn's export has marked it as passable.

var _shapes: Dictionary[Array, Shape3D] = {}


func _ready() -> void:
	for mesh: MeshInstance3D in find_children("*", "MeshInstance3D", true, false):
		var extras: Dictionary = mesh.get_meta("extras", {})
		if mesh.mesh and not extras.get("passable"):
			mesh.add_child(_body_for(mesh, extras.get("movable", false)))
		if extras.get("unseen"):  # a crowd shows it
			mesh.hide()


func _body_for(mesh: MeshInstance3D, is_movable: bool) -> StaticBody3D:
	var body := AnimatableBody3D.new() if is_movable else StaticBody3D.new()
	if is_movable:
		body.sync_to_physics = false  # Otherwise it would not follow its parent.
	# Physics cannot stretch or mirror a shape, so that part of the transform goes into its faces.
	var placed := mesh.global_basis
	var stretch := Basis.IDENTITY
	if not (placed.is_conformal() and placed.determinant() > 0.0):
		stretch = Basis(placed.get_rotation_quaternion()).inverse() * placed
	body.basis = stretch.inverse()
	var collision := CollisionShape3D.new()
	collision.shape = _shape_of(mesh.mesh, stretch)
	body.add_child(collision)
	return body


func _shape_of(mesh: Mesh, stretch: Basis) -> Shape3D:
	if not _shapes.has([mesh, stretch]):
		var shape := ConcavePolygonShape3D.new()
		shape.backface_collision = true  # Blender shows both sides, so a flipped floor goes unnoticed there.
		shape.set_faces(Transform3D(stretch, Vector3.ZERO) * mesh.get_faces())
		_shapes[[mesh, stretch]] = shape
	return _shapes[[mesh, stretch]]
