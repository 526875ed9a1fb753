#version 450
#extension GL_GOOGLE_include_directive : require
// Every part whose material has no vertex shader of its own.
#include "rigwork/vertex.glsl"

void main() {
    rigwork_emit(rigwork_vertex());
}
