shader_type spatial;
render_mode unshaded, skip_vertex_transform, cull_disabled;

#define USES_DEPTH
#include "surface.gdshaderinc"
