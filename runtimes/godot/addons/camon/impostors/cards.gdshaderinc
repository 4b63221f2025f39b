// Turns a card to the camera, or to the light in a shadow pass, and picks its four sprites.

#include "views.gdshaderinc"

const float LIFT = 0.008; // of the model's radius: where a card lies on the ground, it is this far above it
const float SHADOW_LIFT = 0.35; // the same for shadows, which a light's bias would swallow if they lay lower
const float MOST_SHADOW_LIFT = 0.6; // metres

uniform vec3 half_extent;
uniform float world_size;
uniform float mesh_share = 0.0;

varying flat vec4 shares;
varying flat mat3 normal_to_view;

#ifdef USES_DEPTH
uniform vec3 towards_sun = vec3(0.0); // in the world; zero if there is none with shadows
uniform vec2 sun_fade; // the distances at which its shadows start to fade, and end

varying flat ivec4 picked;
varying vec3 on_card; // this and the ray are in the model's space
varying vec3 towards_eye;
varying vec3 view_on_card;
varying vec3 view_towards_eye;
varying flat vec4 sun; // its direction in the model's space, and the frame
#else
// Each of these has a part for each of the four sprites.
varying vec4 page_u;
varying vec4 page_v;
varying vec4 from_middle_x;
varying vec4 from_middle_y;
varying flat vec4 pages;
varying flat vec4 sides;
varying flat vec4 right_x;
varying flat vec4 right_z;
varying flat vec4 direction_y;
#endif

// How far the model reaches from its centre in a direction.
float reach_along(vec3 direction) {
	return min(dot(abs(direction), half_extent), length(half_extent));
}

float ground_height() {
	return min(centre.y - half_extent.y + texel, 0.0);
}

// How far a point must go along a rising ray to reach a height.
float way_to(float height, vec3 point, vec3 ray) {
	return (height - point.y) / max(ray.y, 1e-3);
}

// Moves a point towards the sun until it has left the model's box by the top or the side, whichever is nearer.
vec3 out_of_own_shadow(vec3 point, vec3 to_sun) {
	vec3 side = normalize(vec3(to_sun.x + 1e-6, 0.0, to_sun.z));
	bool is_by_top = to_sun.y * reach_along(side) > half_extent.y * dot(to_sun, side);
	vec3 wall = is_by_top ? vec3(0.0, 1.0, 0.0) : side;
	return point + to_sun * (reach_along(wall) + texel - dot(point - centre, wall)) / max(dot(to_sun, wall), 0.1);
}

void vertex() {
	mat4 to_view = VIEW_MATRIX * MODEL_MATRIX;
	mat4 to_model = inverse(to_view);
	bool is_orthographic = PROJECTION_MATRIX[3][3] > 0.5;
	vec3 eye = to_model[3].xyz;
	vec3 facing = normalize(is_orthographic ? to_model[2].xyz : eye - centre);
	vec3 right = length(facing.xz) > 1e-6 ? normalize(vec3(facing.z, 0.0, -facing.x)) : vec3(1.0, 0.0, 0.0);
	vec3 up = cross(facing, right);
	vec2 offset = VERTEX.xy * min(vec2(reach_along(right), reach_along(up)), world_size / 2.0);
	offset *= step(0.5, COLOR.a); // a crowd hides a member's card by its alpha
#ifdef USES_DEPTH
	offset /= is_orthographic ? 1.0 : max(1.0 - reach_along(facing) / distance(eye, centre), 0.7); // near parts loom
#endif
	vec3 point = centre + right * offset.x + up * offset.y;
	UV = offset / texel;
	normal_to_view = transpose(mat3(to_model));

	int frame = frame_of(INSTANCE_CUSTOM);
	ivec4 numbers;
	vec4 weights;
	pick_sprites(facing, frame, numbers, weights);
	shares = weights;
#ifdef USES_DEPTH
	picked = numbers;
	on_card = point;
	towards_eye = is_orthographic ? facing : (eye - point) / distance(eye, centre);
	view_on_card = (to_view * vec4(point, 1.0)).xyz;
	view_towards_eye = mat3(to_view) * towards_eye;
	vec3 to_sun = towards_sun == vec3(0.0) ? towards_sun : normalize(mat3(to_model) * mat3(VIEW_MATRIX) * towards_sun);
	sun = vec4(to_sun, float(frame));
#else
	Sprites sprites = read_sprites(numbers);
	Along place = place_in(sprites, point);
	page_u = (sprites.left + place.x) / page_size.x;
	page_v = (sprites.top + place.y) / page_size.y;
	from_middle_x = from_middle(place.x, sprites.width);
	from_middle_y = from_middle(place.y, sprites.height);
	pages = sprites.page;
	sides = sprites.side;
	right_x = sprites.right_x;
	right_z = sprites.right_z;
	direction_y = sprites.direction_y;
#endif

	// Sliding along its ray changes only a point's depth. A card slides up out of the ground, so that feet show from
	// above. A shadow slides away behind the model, as far as the ground lets it, so as not to shade the card.
	float radius = length(half_extent);
	float ground = ground_height();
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
		float lowest = mix(mix(ground, shadow_height, 1.2), top, smoothstep(0.0, 0.2, mesh_share));
		vec3 lit_at = vec3(slid.x, max(slid.y, lowest), slid.z);
#ifdef USES_DEPTH
		lit_at = to_sun == vec3(0.0) ? lit_at : out_of_own_shadow(slid, to_sun);
#endif
		slid = lit_at;
	}
	VERTEX = (to_view * vec4(slid, 1.0)).xyz;
	NORMAL = normalize(transpose(mat3(to_model)) * vec3(0.0, 1.0, 0.0));
}
