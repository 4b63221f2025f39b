// Blends a card's four sprites.

#include "cards.gdshaderinc"

uniform sampler2DArray colour_map : filter_linear_mipmap, repeat_disable;
uniform sampler2DArray tint_map : filter_linear_mipmap, repeat_disable;
uniform bool has_tint = false;
uniform bool is_linear = false;
uniform int mip_levels;
uniform float alpha_cutoffs[15];

struct Blend {
	vec3 colour;
	vec4 weights; // they add up to 1
	float level;
	bool is_covered;
};

struct Places {
	vec4 u;
	vec4 v;
	vec4 page;
};

vec4 sprite_texel(sampler2DArray map, Places places, int corner, float level) {
	return textureLod(map, vec3(places.u[corner], places.v[corner], places.page[corner]), level);
}

vec3 blended(sampler2DArray map, Places places, Blend blend) {
	vec3 sum = vec3(0.0);
	for (int corner = 0; corner < 4; corner++) {
		if (blend.weights[corner] > 0.0) {
			sum += blend.weights[corner] * sprite_texel(map, places, corner, blend.level).rgb;
		}
	}
	return sum;
}

// `card` is the place on the card in texels.
float mip_level(vec2 card) {
	return clamp(log2(max(length(dFdx(card)), length(dFdy(card)))), 0.0, float(mip_levels));
}

// `weights` are 0 for sprites that do not reach the place. `trust` says whose colour counts, and leaves the outline be.
Blend blend_sprites(Places places, vec4 weights, vec4 trust, float level) {
	vec3 colour = vec3(0.0);
	for (int corner = 0; corner < 4; corner++) {
		if (weights[corner] > 0.0) {
			vec4 found = sprite_texel(colour_map, places, corner, level);
			weights[corner] *= found.a;
			colour += weights[corner] * trust[corner] * found.rgb;
		}
	}
	float total = max(dot(weights, trust), 1e-9);
	float cutoff = mix(alpha_cutoffs[int(level)], alpha_cutoffs[min(int(level) + 1, mip_levels)], fract(level));
	return Blend(colour / total, weights * trust / total, level, dot(weights, vec4(1.0)) >= cutoff);
}

// Jimenez's interleaved gradient noise. Godot's materials dither by it, so the mesh fills just these pixels.
bool is_left_to_mesh(vec2 pixel) {
	return mesh_share > 0.0 && fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715)))) <= mesh_share;
}

vec3 to_linear(vec3 stored) {
	return is_linear ? stored : mix(stored / 12.92, pow((stored + 0.055) / 1.055, vec3(2.4)), step(0.04045, stored));
}

// The Compatibility renderer takes its colours in sRGB.
vec3 to_output(vec3 linear) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return mix(linear * 12.92, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
#else
	return linear;
#endif
}

vec3 tinted_colour(Places places, Blend blend, vec3 tint) {
	vec3 colour = to_linear(blend.colour);
	if (has_tint && tint != vec3(1.0)) {
		colour *= mix(vec3(1.0), tint, blended(tint_map, places, blend).r);
	}
	return to_output(colour);
}
