#version 450
#extension GL_GOOGLE_include_directive : require
// The shadow of a transmissive part. A map of depths cannot hold a partial one, so what passes most light casts none.
#include "rigwork/layers.glsl"

void main() {
    RigworkSurface surface = rigwork_surface(rigwork_vertex_color());
    float passed = rigwork_layers(surface).transmission * (1.0 - surface.metallic);
    rigwork_cut_out(surface.base_color.a);
    if (passed > 0.5) discard;
}
