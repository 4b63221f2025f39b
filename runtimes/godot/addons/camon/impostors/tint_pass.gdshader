// Multiplies what a near mesh has drawn by its member's tint, but for skin, as the bake's Tint map does.
shader_type spatial;
render_mode unshaded, blend_mul, depth_draw_never, cull_disabled, fog_disabled;

const vec4 SKIN_HUES = vec4(3.0, 9.0, 42.0, 50.0); // where likeness starts, is full, and ends
const vec4 SKIN_SATURATIONS = vec4(0.06, 0.12, 0.7, 0.8);

uniform sampler2D albedo_map : hint_default_white; // this and the colour stay in sRGB
uniform vec4 albedo_colour = vec4(1.0);
uniform bool spares_skin = true;
uniform vec3 tint = vec3(1.0);

varying flat vec3 own_tint;

float within(float value, vec4 range) {
	return clamp(min((value - range.x) / (range.y - range.x), (range.w - value) / (range.w - range.z)), 0.0, 1.0);
}

float skin_likeness(vec3 colour) {
	float hue = degrees(atan(sqrt(3.0) * (colour.g - colour.b), 2.0 * colour.r - colour.g - colour.b + 1e-6));
	float saturation = 1.0 - min(colour.r, min(colour.g, colour.b)) / max(max(colour.r, colour.g), max(colour.b, 1e-6));
	return within(hue, SKIN_HUES) * within(saturation, SKIN_SATURATIONS);
}

void vertex() {
	own_tint = tint * (1.0 - INSTANCE_CUSTOM.rgb); // a MultiMesh gives what each copy's tint takes away
}

void fragment() {
	vec4 albedo = texture(albedo_map, UV) * albedo_colour;
	ALBEDO = mix(vec3(1.0), own_tint, albedo.a * (spares_skin ? 1.0 - skin_likeness(albedo.rgb) : 1.0));
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	ALBEDO = pow(ALBEDO, vec3(1.0 / 2.2)); // it takes its colours in sRGB
#endif
}
