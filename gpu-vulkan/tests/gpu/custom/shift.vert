#version 450
#extension GL_GOOGLE_include_directive : require
// Moves each instance by its user data.
#include "rigwork/vertex.glsl"

void main() {
    RigworkVertex vertex = rigwork_vertex();
    vertex.position += rigwork_user_data().xyz;
    rigwork_emit(vertex);
}
