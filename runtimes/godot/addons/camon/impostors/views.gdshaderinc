// Which sprites to show, for a clip, a time and a direction in the model's space.

const int RING = 0;
const int HEMI = 1;
const int TABLE_WIDTH = 1024;

uniform highp sampler2D table : filter_nearest, repeat_disable;
uniform int clip_count;
uniform int view_layout;
uniform ivec2 grid;
uniform float elevations[32];
uniform bool blends_views = true;
uniform float seconds;

vec4 table_texel(int index) {
	return texelFetch(table, ivec2(index % TABLE_WIDTH, index / TABLE_WIDTH), 0);
}

// `member` is a clip's number, and its lead in seconds in three parts.
int frame_of(vec4 member) {
	vec4 clip = table_texel(int(member.x + 0.5));
	float nearest = floor((seconds + member.y * 1024.0 + member.z + member.w) * clip.z + 0.5);
	// The half keeps a rounded division from giving a whole cycle too few.
	float frame = clip.w > 0.5 ? floor(mod(nearest + 0.5, clip.y)) : nearest;
	return int(clip.x + clamp(frame, 0.0, clip.y - 1.0));
}

// The column and the row, with their fractions.
vec2 grid_place(vec3 d) {
	if (view_layout == RING) {
		float elevation = degrees(asin(clamp(d.y, -1.0, 1.0)));
		float row = 0.0;
		for (int above = 1; above < grid.y; above++) {
			row += clamp((elevation - elevations[above - 1]) / (elevations[above] - elevations[above - 1]), 0.0, 1.0);
		}
		float turn = length(d.xz) > 1e-6 ? atan(d.x, d.z) / TAU : 0.0;
		return vec2(fract(turn) * float(grid.x), row);
	}
	d.y = view_layout == HEMI ? max(d.y, 1e-6) : d.y;
	d /= abs(d.x) + abs(d.y) + abs(d.z);
	vec2 place = d.xz;
	if (view_layout == HEMI) {
		place = vec2(d.x + d.z, d.z - d.x);
	} else if (d.y < 0.0) {
		place = (2.0 * step(0.0, d.xz) - 1.0) * (1.0 - abs(d.zx));
	}
	return clamp(place * 0.5 + 0.5, 0.0, 1.0) * vec2(grid - 1);
}

// The first table texels of the four sprites round a direction, and their weights.
void pick_sprites(vec3 direction, int frame, out ivec4 sprites, out vec4 shares) {
	vec2 place = grid_place(direction);
	place = blends_views ? place : floor(place + 0.5);
	vec2 part = fract(place);
	ivec4 columns = int(place.x) + ivec4(0, 1, 0, 1);
	ivec4 rows = min(int(place.y) + ivec4(0, 0, 1, 1), ivec4(grid.y - 1));
	columns = view_layout == RING ? columns % grid.x : min(columns, ivec4(grid.x - 1));
	sprites = clip_count + 3 * ((frame * grid.y + rows) * grid.x + columns);
	shares = vec2(1.0 - part.x, part.x).xyxy * vec2(1.0 - part.y, part.y).xxyy;
}
