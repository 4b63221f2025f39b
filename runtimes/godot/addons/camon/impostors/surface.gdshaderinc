// A card's pixels. The four shaders beside it differ only in whether they define SHADED and USES_DEPTH.

#ifdef USES_DEPTH
#include "depth.gdshaderinc"
#else
#include "sampling.gdshaderinc"
#endif

#ifdef SHADED
#ifdef USES_DEPTH
#include "light.gdshaderinc"
#endif

uniform sampler2DArray normal_map : filter_linear_mipmap, repeat_disable;
uniform sampler2DArray orm_map : filter_linear_mipmap, repeat_disable;
uniform sampler2DArray emission_map : filter_linear_mipmap, repeat_disable;
uniform bool has_normal = false;
uniform bool has_orm = false;
uniform bool has_emission = false;
uniform float normal_x_sign = 1.0;
uniform float see_through = 0.0;

const float TURNED_AWAY = 0.05;
// Godot blends a mesh's partly transparent leaves in any order, so the shaded ones within show as much as the outer.
// They take their shadows this share of the model's reach behind the surface. In the Compatibility renderer, which
// blends in sRGB, they take less sun too. Both were fitted to Godot's pictures of a tree.
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
const float DEPTH_OF_LEAVES = 0.045;
const float SUN_ON_LEAVES = 0.75;
#else
const float DEPTH_OF_LEAVES = 0.25;
#endif
const float OCCLUSION = 0.2; // at full strength, a card would be darker than a mesh, which seldom has any

// Each sprite's normal is along its own axes. The columns have them in the model's space, each times its weight.
mat4 model_normals(Places places, Blend blend, vec4 signs, vec4 rights_x, vec4 rights_z, vec4 rises) {
	mat4 normals = mat4(0.0);
	for (int corner = 0; corner < 4; corner++) {
		if (has_normal && blend.weights[corner] > 0.0) {
			vec2 own = sprite_texel(normal_map, places, corner, blend.level).xy * 2.0 - 1.0; // compressed, it has no Z
			vec3 right = vec3(rights_x[corner], 0.0, rights_z[corner]);
			float level = sqrt(max(1.0 - rises[corner] * rises[corner], 0.0));
			vec3 direction = vec3(-right.z * level, rises[corner], right.x * level);
			vec3 normal = vec3(own.x * signs[corner] * normal_x_sign, own.y, sqrt(max(1.0 - dot(own, own), 0.0)));
			normals[corner].xyz = blend.weights[corner] * (mat3(right, cross(direction, right), direction) * normal);
		}
	}
	return normals;
}

// Without a map, it is lit like the ground.
vec3 mean_normal(mat4 normals) {
	return normalize((normals * vec4(1.0)).xyz + vec3(0.0, 1e-6, 0.0));
}
#endif

void fragment() {
	float level = mip_level(UV);
#ifdef USES_DEPTH
	Sprites sprites = read_sprites(picked);
	Hits hits = line_up(sprites, shares, on_card, towards_eye, level);
	Places places = hits.places;
	Blend blend = blend_sprites(places, hits.weights, hits.trust, level);
#else
	Places places = Places(page_u, page_v, pages);
	Blend blend = blend_sprites(places, shares * is_within(from_middle_x, from_middle_y), vec4(1.0), level);
#endif
	if (!blend.is_covered || is_left_to_mesh(FRAGCOORD.xy)) {
		discard;
	}
	ALBEDO = tinted_colour(places, blend, COLOR.rgb);

#ifdef USES_DEPTH
	float way = dot(hits.ways, blend.weights);
	if (IN_SHADOW_PASS) {
		way -= SHADOW_BIAS * texel;
	} else if (towards_eye.y > 0.02) {
		way = max(way, way_to(ground_height() + LIFT * length(half_extent), on_card, towards_eye));
	}
	vec3 surface = view_on_card + way * view_towards_eye;
	vec4 projected = PROJECTION_MATRIX * vec4(surface, 1.0);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// It looks shadows up at the card's corners, which have stepped out of the sun's shadow and no other.
	bool is_behind_model = IN_SHADOW_PASS && dot(towards_eye, sun.xyz) < 0.9999;
	DEPTH = is_behind_model ? FRAGCOORD.z : 0.5 + 0.5 * projected.z / projected.w;
	LIGHT_VERTEX = is_behind_model ? VERTEX : surface;
#else
	DEPTH = projected.z / projected.w;
	LIGHT_VERTEX = surface;
#endif
#endif

#ifdef SHADED
#ifdef USES_DEPTH
	mat4 normals = model_normals(places, blend, sprites.side, sprites.right_x, sprites.right_z, sprites.direction_y);
	vec4 towards_us = vec4(towards_eye, 0.0) * normals;
	for (int corner = 0; corner < 4; corner++) { // another view may have seen a leaf's other side
		normals[corner] *= towards_us[corner] < -TURNED_AWAY * blend.weights[corner] ? -1.0 : 1.0;
	}
	vec3 normal = mean_normal(normals);
	// The mean of normals that disagree would take more of the sun than they do.
	float sunlight = has_normal ? dot(max(vec4(sun.xyz, 0.0) * normals, 0.0), vec4(1.0)) : sun.y;
	float faded = smoothstep(sun_fade.x, sun_fade.y, -surface.z);
	float lit_way = way - see_through * DEPTH_OF_LEAVES * reach_along(towards_eye);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	if (!IN_SHADOW_PASS && sunlight > 0.0 && faded < 1.0) {
		vec3 point = on_card + lit_way * towards_eye + normal * texel * exp2(level);
		float share = sunlit_share(point, sun.xyz, int(sun.w), level) * mix(1.0, SUN_ON_LEAVES, see_through);
		sunlight *= mix(share * share, 1.0, faded); // this renderer adds lights in sRGB, where a little counts for much
	}
#else
	LIGHT_VERTEX = view_on_card + lit_way * view_towards_eye;
#endif
	view_sun = vec4(mat3(VIEW_MATRIX) * towards_sun, clamp(sunlight / max(dot(normal, sun.xyz), 1e-3), 0.0, 1.0));
#else
	vec3 normal = mean_normal(model_normals(places, blend, sides, right_x, right_z, direction_y));
#endif
	NORMAL = normalize(normal_to_view * normal);
	vec3 orm = has_orm ? blended(orm_map, places, blend) : vec3(1.0, 1.0, 0.0);
	AO = mix(1.0, orm.r, OCCLUSION);
	ROUGHNESS = orm.g;
	METALLIC = orm.b;
	if (has_emission) {
		EMISSION = to_output(to_linear(blended(emission_map, places, blend)));
	}
#endif
}
