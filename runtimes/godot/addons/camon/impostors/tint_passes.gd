extends RefCounted
## Gives one copy of a model a further pass for each standard material, so that it can take a crowd member's tint.

const SHADER := preload("tint_pass.gdshader")

var _passes: Array[ShaderMaterial] = []


## `only` names the one material to tint. Without it, all are tinted but for their skin tones.
func _init(model: Node, only: String) -> void:
	var copies: Dictionary[Material, Material] = {}
	for node: Node in [model] + model.find_children("*", "MeshInstance3D", true, false):
		for surface: int in node.get_surface_override_material_count() if node is MeshInstance3D else 0:
			var own := node.get_active_material(surface) as BaseMaterial3D
			if own and own.next_pass == null and only in ["", own.resource_name]:
				if own not in copies:
					copies[own] = _with_pass(own, only == "")
				node.set_surface_override_material(surface, copies[own])


func show_tint(linear: Color) -> void:
	for each in _passes:
		each.set_shader_parameter(&"tint", Vector3(linear.r, linear.g, linear.b))


func _with_pass(own: BaseMaterial3D, spares_skin: bool) -> Material:
	var added := ShaderMaterial.new()
	var colour := own.albedo_color
	added.shader = SHADER
	added.render_priority = own.render_priority + int(own.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED)
	added.set_shader_parameter(&"albedo_map", own.albedo_texture)
	added.set_shader_parameter(&"albedo_colour", Vector4(colour.r, colour.g, colour.b, colour.a))
	added.set_shader_parameter(&"spares_skin", spares_skin)
	_passes.append(added)
	var copy: Material = own.duplicate()
	copy.next_pass = added
	return copy
