shader_type spatial;
render_mode unshaded, skip_vertex_transform, cull_disabled;

#include "surface.gdshaderinc"
