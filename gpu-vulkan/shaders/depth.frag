#version 450
#extension GL_GOOGLE_include_directive : require
// The depth of masked and dithered parts. Solid ones need no fragment shader.
#include "rigwork/coverage.glsl"

void main() {
    rigwork_cut_out(rigwork_has(RIGWORK_MASK) ? rigwork_base_color(rigwork_vertex_color()).a : 1.0);
}
