// Lights a card as Godot lights a standard material, but lets the card's own shadow dim the sun.

varying vec4 view_sun; // its direction, and the share of it that arrives

float grazing(float cosine) {
	return pow(1.0 - cosine, 5.0);
}

void light() {
	vec3 halfway = normalize(LIGHT + VIEW);
	float to_light = clamp(dot(NORMAL, LIGHT), 0.0, 1.0);
	float to_view = clamp(dot(NORMAL, VIEW), 1e-4, 1.0);
	float to_halfway = clamp(dot(NORMAL, halfway), 0.0, 1.0);
	float apart = clamp(dot(LIGHT, halfway), 0.0, 1.0);
	bool is_sun = LIGHT_IS_DIRECTIONAL && dot(LIGHT, view_sun.xyz) > 0.9999;
	vec3 arriving = LIGHT_COLOR / PI * ATTENUATION * to_light * (is_sun ? view_sun.w : 1.0);

	// Burley's diffuse, and GGX with Hammon's masking.
	float retro = 2.0 * apart * apart * ROUGHNESS - 0.5;
	DIFFUSE_LIGHT += arriving * (1.0 + retro * grazing(to_view)) * (1.0 + retro * grazing(to_light));
	float width = max(ROUGHNESS * ROUGHNESS, 1e-3);
	float lobe = width / (1.0 + to_halfway * to_halfway * (width * width - 1.0));
	float masking = 0.5 / mix(2.0 * to_light * to_view, to_light + to_view, width);
	vec3 head_on = mix(vec3(0.04), ALBEDO, METALLIC);
	SPECULAR_LIGHT += arriving * lobe * lobe * masking * mix(head_on, vec3(1.0), grazing(apart)) * SPECULAR_AMOUNT;
}
