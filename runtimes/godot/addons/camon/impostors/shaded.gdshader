shader_type spatial;
render_mode skip_vertex_transform, cull_disabled;

#include "sampling.gdshaderinc"

uniform sampler2DArray normal_map : filter_linear_mipmap, repeat_disable;
uniform sampler2DArray orm_map : filter_linear_mipmap, repeat_disable;
uniform sampler2DArray emission_map : filter_linear_mipmap, repeat_disable;
uniform bool has_normal = false;
uniform bool has_orm = false;
uniform bool has_emission = false;
uniform float normal_x_sign = 1.0;

// Each sprite's normal is along its own axes, so they are blended in the model's space.
vec3 model_normal(Places places, Blend blend, vec4 sides, vec4 rights_x, vec4 rights_z, vec4 rises) {
	vec3 sum = vec3(0.0, 1e-6, 0.0);
	for (int corner = 0; corner < 4; corner++) {
		if (blend.weights[corner] > 0.0) {
			vec3 own = sprite_texel(normal_map, places, corner, blend.level).xyz * 2.0 - 1.0;
			vec3 right = vec3(rights_x[corner], 0.0, rights_z[corner]);
			float level = sqrt(max(1.0 - rises[corner] * rises[corner], 0.0));
			vec3 direction = vec3(-right.z * level, rises[corner], right.x * level);
			own.x *= sides[corner] * normal_x_sign;
			sum += blend.weights[corner] * (mat3(right, cross(direction, right), direction) * own);
		}
	}
	return sum;
}

void fragment() {
	Places places = Places(page_u, page_v, pages);
	Blend blend = blend_sprites(places, weights_within(signed_weights, from_middle_x, from_middle_y), UV);
	if (!blend.is_covered || is_left_to_mesh(FRAGCOORD.xy)) {
		discard;
	}
	ALBEDO = tinted_colour(places, blend, COLOR.rgb);
	vec3 normal = vec3(0.0, 1.0, 0.0); // without a map, it is lit like the ground
	if (has_normal) {
		normal = model_normal(places, blend, sign(signed_weights), right_x, right_z, direction_y);
	}
	NORMAL = normalize(normal_to_view * normal);
	vec3 orm = has_orm ? blended(orm_map, places, blend) : vec3(1.0, 1.0, 0.0);
	AO = orm.r;
	ROUGHNESS = orm.g;
	METALLIC = orm.b;
	if (has_emission) {
		EMISSION = to_output(to_linear(blended(emission_map, places, blend)));
	}
}
