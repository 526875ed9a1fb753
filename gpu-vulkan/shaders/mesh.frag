#version 450
#extension GL_GOOGLE_include_directive : require
#include "rigwork/fragment.glsl"

void main() {
    rigwork_finish(rigwork_surface(rigwork_vertex_color()));
}
