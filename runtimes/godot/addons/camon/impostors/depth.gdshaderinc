// Finds the model's surface along a ray, by the depth map.

#include "sampling.gdshaderinc"

const int STEPS = 3;
const float START = 0.3; // of the model's reach towards the eye; from in front, the nearer of two surfaces is found
const float AGREEMENT = 2.0; // texels between a ray and a surface, at which the sprite's colour counts half
const float SHADOW_DENSITY = 3.0; // Godot's meshes cast a full shadow from faint texels too
const float SHADOW_BIAS = 2.0; // texels

uniform sampler2DArray depth_map : filter_linear_mipmap, repeat_disable;
uniform float depth_range;

struct Hits {
	Places places;
	vec4 ways; // from the card along the ray
	vec4 weights;
	vec4 trust;
};

Places places_of(Sprites sprites, vec4 x, vec4 y) {
	return Places((sprites.left + x) / page_size.x, (sprites.top + y) / page_size.y, sprites.page);
}

// How far each sprite's surface is in front of the model's centre, in texels. Beside the model it is the nearest one's.
vec4 surface_at(Sprites sprites, vec4 x, vec4 y, vec4 weights, float level) {
	Places places = places_of(sprites, clamp(x, vec4(0.5), sprites.width - 0.5), clamp(y, vec4(0.5), sprites.height - 0.5));
	vec4 stored = vec4(0.5);
	for (int corner = 0; corner < 4; corner++) {
		if (weights[corner] > 0.0) {
			stored[corner] = sprite_texel(depth_map, places, corner, level).r;
		}
	}
	return (0.5 - stored) * depth_range / texel;
}

vec4 weights_at(Sprites sprites, vec4 x, vec4 y, vec4 weights) {
	return weights * is_within(from_middle(x, sprites.width), from_middle(y, sprites.height));
}

// Moves a point along its ray to each sprite's surface, looks again from there, and so on.
Hits line_up(Sprites sprites, vec4 weights, vec3 point, vec3 ray, float level) {
	Along start = place_in(sprites, point);
	Along slope = along(sprites, ray);
	// A sprite that was seen from quite another side stays flat.
	vec4 way_a_texel = smoothstep(0.2, 0.5, slope.z * texel) / max(slope.z, 0.2 / texel);
	vec4 ways = vec4(START * reach_along(ray));
	vec4 next = ways;
	for (int taken = 0; taken <= STEPS; taken++) {
		ways = next;
		next = (surface_at(sprites, start.x + ways * slope.x, start.y + ways * slope.y, weights, level) - start.z) * way_a_texel;
	}
	vec4 x = start.x + ways * slope.x;
	vec4 y = start.y + ways * slope.y;
	vec4 miss = (next - ways) / (AGREEMENT * texel);
	return Hits(places_of(sprites, x, y), ways, weights_at(sprites, x, y, weights), 1.0 / (1.0 + miss * miss));
}

// The share of the sun that reaches a point of the model: the sprites that were seen from there are its shadow map.
float sunlit_share(vec3 point, vec3 to_sun, int frame, float level) {
	ivec4 numbers;
	vec4 weights;
	pick_sprites(to_sun, frame, numbers, weights);
	Sprites sprites = read_sprites(numbers);
	Along place = place_in(sprites, point);
	weights = weights_at(sprites, place.x, place.y, weights * weights / dot(weights, weights));
	vec4 behind = (surface_at(sprites, place.x, place.y, weights, level) - place.z) / exp2(level);
	weights *= smoothstep(0.5 * SHADOW_BIAS, 1.5 * SHADOW_BIAS, behind);
	Places places = places_of(sprites, place.x, place.y);
	float lit = 1.0;
	for (int corner = 0; corner < 4; corner++) {
		if (weights[corner] > 0.0) {
			lit -= weights[corner] * min(SHADOW_DENSITY * sprite_texel(colour_map, places, corner, level).a, 1.0);
		}
	}
	return lit;
}
