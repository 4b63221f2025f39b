// Which sprites to show, for a clip, a time and a direction in the model's space, and where a point lies in them.

const int RING = 0;
const int HEMI = 1;
const int TABLE_WIDTH = 1024;
// From a top ring this high, lined-up views of opposite sides agree, and blend over the top.
#ifdef USES_DEPTH
const float LOWEST_TOP_RING = 45.0;
#else
const float LOWEST_TOP_RING = 91.0;
#endif

uniform highp sampler2D table : filter_nearest, repeat_disable;
uniform int clip_count;
uniform int view_layout;
uniform ivec2 grid;
uniform float elevations[32];
uniform bool blends_views = true;
uniform float seconds;
uniform vec3 centre;
uniform float texel;
uniform vec2 page_size;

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
		if (elevations[grid.y - 1] >= LOWEST_TOP_RING) {
			row += max(elevation - elevations[grid.y - 1], 0.0) / (180.0 - 2.0 * min(elevations[grid.y - 1], 89.0));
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
	if (view_layout == RING && int(place.y) == grid.y - 1) { // the next row is the top ring's far side
		columns += ivec4(0, 0, 1, 1) * (grid.x / 2);
	}
	columns = view_layout == RING ? columns % grid.x : min(columns, ivec4(grid.x - 1));
	sprites = clip_count + 3 * ((frame * grid.y + rows) * grid.x + columns);
	shares = vec2(1.0 - part.x, part.x).xyxy * vec2(1.0 - part.y, part.y).xxyy;
}

// Four sprites, with a part of each vector for each.
struct Sprites {
	vec4 left; // of the rectangle on its page, in texels
	vec4 top;
	vec4 width;
	vec4 height;
	vec4 pivot_x;
	vec4 pivot_y;
	vec4 page;
	vec4 side; // -1 if it is mirrored
	vec4 right_x;
	vec4 right_z;
	vec4 direction_y;
};

// A vector along each sprite's axes, in texels: to the right on the page, down it, and towards the sprite's camera.
struct Along {
	vec4 x;
	vec4 y;
	vec4 z;
};

Sprites read_sprites(ivec4 sprites) {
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
	return Sprites(
		windows[0], windows[1], windows[2], windows[3], pivots[0], pivots[1], pivots[2], pivots[3], axes[0], axes[1], axes[2]
	);
}

Along along(Sprites sprites, vec3 vector) {
	vec3 v = vector / texel;
	vec4 level = sqrt(max(1.0 - sprites.direction_y * sprites.direction_y, 0.0));
	vec4 across = sprites.right_x * v.x + sprites.right_z * v.z;
	vec4 ahead = sprites.right_x * v.z - sprites.right_z * v.x;
	return Along(sprites.side * across, sprites.direction_y * ahead - level * v.y, level * ahead + sprites.direction_y * v.y);
}

// Where a point of the model lies in each sprite, from its rectangle's corner and in front of the model's centre.
Along place_in(Sprites sprites, vec3 point) {
	Along own = along(sprites, point);
	return Along(sprites.pivot_x + own.x, sprites.pivot_y + own.y, own.z - along(sprites, centre).z);
}

// -1 to 1 within a rectangle and the half texel round it.
vec4 from_middle(vec4 place, vec4 size) {
	return (2.0 * place - size) / (size + 1.0);
}

vec4 is_within(vec4 from_middle_x, vec4 from_middle_y) {
	return step(max(abs(from_middle_x), abs(from_middle_y)), vec4(1.0));
}
