#version 450
#extension GL_GOOGLE_include_directive : require
// Materials with any layer beyond glTF's core.
#include "rigwork/fragment.glsl"

void main() {
    rigwork_finish(rigwork_surface(rigwork_vertex_color()));
}
