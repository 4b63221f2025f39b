// A card's pixels. The four shaders beside it differ only in whether they define SHADED and USES_DEPTH.

#ifdef USES_DEPTH
#include "depth.gdshaderinc"
#else
#include "sampling.gdshaderinc"
#endif

#ifdef SHADED
uniform sampler2DArray normal_map : filter_linear_mipmap, repeat_disable;
uniform sampler2DArray orm_map : filter_linear_mipmap, repeat_disable;
uniform sampler2DArray emission_map : filter_linear_mipmap, repeat_disable;
uniform bool has_normal = false;
uniform bool has_orm = false;
uniform bool has_emission = false;
uniform float normal_x_sign = 1.0;

// Each sprite's normal is along its own axes, so they are blended in the model's space.
vec3 model_normal(Places places, Blend blend, vec4 signs, vec4 rights_x, vec4 rights_z, vec4 rises) {
	vec3 sum = vec3(0.0, 1e-6, 0.0); // without a map, it is lit like the ground
	for (int corner = 0; corner < 4; corner++) {
		if (has_normal && blend.weights[corner] > 0.0) {
			vec2 own = sprite_texel(normal_map, places, corner, blend.level).xy * 2.0 - 1.0; // compressed, it has no Z
			vec3 right = vec3(rights_x[corner], 0.0, rights_z[corner]);
			float level = sqrt(max(1.0 - rises[corner] * rises[corner], 0.0));
			vec3 direction = vec3(-right.z * level, rises[corner], right.x * level);
			vec3 normal = vec3(own.x * signs[corner] * normal_x_sign, own.y, sqrt(max(1.0 - dot(own, own), 0.0)));
			sum += blend.weights[corner] * (mat3(right, cross(direction, right), direction) * normal);
		}
	}
	return normalize(sum);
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
	vec3 normal = model_normal(places, blend, sprites.side, sprites.right_x, sprites.right_z, sprites.direction_y);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	float faded = smoothstep(sun_fade.x, sun_fade.y, -surface.z);
	if (!IN_SHADOW_PASS && dot(normal, sun.xyz) > 0.0 && faded < 1.0) {
		vec3 point = on_card + way * towards_eye + normal * texel * exp2(level);
		normal = turned_from_sun(normal, sun.xyz, mix(sunlit_share(point, sun.xyz, int(sun.w), level), 1.0, faded));
	}
#endif
#else
	vec3 normal = model_normal(places, blend, sides, right_x, right_z, direction_y);
#endif
	NORMAL = normalize(normal_to_view * normal);
	vec3 orm = has_orm ? blended(orm_map, places, blend) : vec3(1.0, 1.0, 0.0);
	AO = orm.r;
	ROUGHNESS = orm.g;
	METALLIC = orm.b;
	if (has_emission) {
		EMISSION = to_output(to_linear(blended(emission_map, places, blend)));
	}
#endif
}
