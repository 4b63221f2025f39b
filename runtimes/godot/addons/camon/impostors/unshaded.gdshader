shader_type spatial;
render_mode unshaded, skip_vertex_transform, cull_disabled;

#include "sampling.gdshaderinc"

void fragment() {
	Places places = Places(page_u, page_v, pages);
	Blend blend = blend_sprites(places, weights_within(signed_weights, from_middle_x, from_middle_y), UV);
	if (!blend.is_covered || is_left_to_mesh(FRAGCOORD.xy)) {
		discard;
	}
	ALBEDO = tinted_colour(places, blend, COLOR.rgb);
}
