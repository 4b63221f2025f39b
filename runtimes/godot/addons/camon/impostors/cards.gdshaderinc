// Turns a card to the camera, or to the light in a shadow pass, and finds its place in four sprites.

#include "views.gdshaderinc"

const float LIFT = 0.008; // of the model's radius: where a card lies on the ground, it is this far above it
const float SHADOW_LIFT = 0.35; // the same for shadows, which a light's bias would swallow if they lay lower
const float MOST_SHADOW_LIFT = 0.6; // metres

uniform vec3 centre;
uniform vec3 half_extent;
uniform float world_size;
uniform float texel;
uniform vec2 page_size;
uniform float mesh_share = 0.0;

// Each of these has a part for each of the four sprites.
varying vec4 page_u;
varying vec4 page_v;
varying vec4 from_middle_x; // -1 to 1 within the sprite's rectangle
varying vec4 from_middle_y;
varying flat vec4 pages;
varying flat vec4 signed_weights; // negative where the sprite is mirrored
varying flat vec4 right_x;
varying flat vec4 right_z;
varying flat vec4 direction_y;

varying flat mat3 normal_to_view;

// How far a point must go along a rising ray to reach a height.
float way_to(float height, vec3 point, vec3 ray) {
	return (height - point.y) / max(ray.y, 1e-3);
}

void vertex() {
	mat4 to_view = VIEW_MATRIX * MODEL_MATRIX;
	mat4 to_model = inverse(to_view);
	bool is_orthographic = PROJECTION_MATRIX[3][3] > 0.5;
	vec3 eye = to_model[3].xyz;
	vec3 facing = normalize(is_orthographic ? to_model[2].xyz : eye - centre);
	vec3 right = length(facing.xz) > 1e-6 ? normalize(vec3(facing.z, 0.0, -facing.x)) : vec3(1.0, 0.0, 0.0);
	vec3 up = cross(facing, right);
	vec2 offset = VERTEX.xy * min(vec2(dot(abs(right), half_extent), dot(abs(up), half_extent)), world_size / 2.0);
	vec3 point = centre + right * offset.x + up * offset.y;
	UV = offset / texel;

	ivec4 sprites;
	vec4 shares;
	pick_sprites(facing, frame_of(INSTANCE_CUSTOM), sprites, shares);
	mat4 windows;
	mat4 pivots;
	mat4 axes;
	for (int corner = 0; corner < 4; corner++) {
		windows[corner] = table_texel(sprites[corner]);
		pivots[corner] = table_texel(sprites[corner] + 1);
		axes[corner] = table_texel(sprites[corner] + 2);
	}
	windows = transpose(windows);
	pivots = transpose(pivots);
	axes = transpose(axes);
	vec4 level = sqrt(max(1.0 - axes[2] * axes[2], 0.0));
	vec4 across = axes[0] * point.x + axes[1] * point.z;
	vec4 upwards = level * point.y - axes[2] * (axes[0] * point.z - axes[1] * point.x);
	vec4 x = pivots[0] + pivots[3] * across / texel;
	vec4 y = pivots[1] - upwards / texel;
	page_u = (windows[0] + x) / page_size.x;
	page_v = (windows[1] + y) / page_size.y;
	from_middle_x = (2.0 * x - windows[2]) / (windows[2] + 1.0);
	from_middle_y = (2.0 * y - windows[3]) / (windows[3] + 1.0);
	pages = pivots[2];
	signed_weights = shares * pivots[3];
	right_x = axes[0];
	right_z = axes[1];
	direction_y = axes[2];
	normal_to_view = transpose(mat3(to_model));

	// Sliding along its ray changes only a point's depth. A card slides up out of the ground, so that feet show from
	// above. A shadow slides away behind the model, as far as the ground lets it, so as not to shade the card.
	float radius = length(half_extent);
	float ground = min(centre.y - half_extent.y + texel, 0.0);
	float shadow_height = ground + min(SHADOW_LIFT * radius, MOST_SHADOW_LIFT);
	vec3 ray = is_orthographic ? facing : normalize(eye - point);
	float most = ray.y > 0.02 ? min(1.2 * radius, is_orthographic ? 1e30 : 0.5 * distance(eye, point)) : 0.0;
	float slide = clamp(way_to(ground + LIFT * radius, point, ray), 0.0, most);
	if (IN_SHADOW_PASS) {
		slide = ray.y > 0.0 ? clamp(way_to(shadow_height, point, ray), -1.1 * radius, most) : -1.1 * radius;
	}
	vec3 slid = point + ray * slide;
	vec4 slid_position = PROJECTION_MATRIX * (to_view * vec4(slid, 1.0));
	vec4 position = PROJECTION_MATRIX * (to_view * vec4(point, 1.0));
	POSITION = vec4(position.xy, slid_position.z / slid_position.w * position.w, position.w);
	if (!IN_SHADOW_PASS) {
		// It takes the light from above its own shadow, and during a swap from above the mesh that it stands in.
		float top = centre.y + half_extent.y;
		slid.y = max(slid.y, mix(mix(ground, shadow_height, 1.2), top, smoothstep(0.0, 0.2, mesh_share)));
	}
	VERTEX = (to_view * vec4(slid, 1.0)).xyz;
	NORMAL = normalize(transpose(mat3(to_model)) * vec3(0.0, 1.0, 0.0));
}
