shader_type spatial;
render_mode skip_vertex_transform, cull_disabled;

#define SHADED
#include "surface.gdshaderinc"
