#version 450
#extension GL_GOOGLE_include_directive : require
// Which part of which instance covers the pixel.
#include "rigwork/coverage.glsl"

layout(location = 0) out uvec2 target;

void main() {
    rigwork_cut_out(rigwork_has(RIGWORK_MASK) ? rigwork_base_color(rigwork_vertex_color()).a : 1.0);
    target = rigwork_varying_id;
}
