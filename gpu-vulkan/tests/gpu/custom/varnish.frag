#version 450
#extension GL_GOOGLE_include_directive : require
// Adds as much of a coat as the instance's user data says.
#include "rigwork/fragment.glsl"

void main() {
    RigworkSurface surface = rigwork_surface(rigwork_vertex_color());
    RigworkLayers layers = rigwork_layers(surface);
    layers.clearcoat += rigwork_user_data().x;
    rigwork_finish(surface, layers);
}
