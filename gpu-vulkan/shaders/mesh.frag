#version 450
#extension GL_GOOGLE_include_directive : require
// Materials of glTF's core.
#define RIGWORK_CORE_ONLY
#include "rigwork/fragment.glsl"

void main() {
    rigwork_finish(rigwork_surface(rigwork_vertex_color()));
}
