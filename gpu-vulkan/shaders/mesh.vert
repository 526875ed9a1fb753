#version 450
#extension GL_GOOGLE_include_directive : require
#include "rigwork/vertex.glsl"

void main() {
    rigwork_emit(rigwork_vertex());
}
