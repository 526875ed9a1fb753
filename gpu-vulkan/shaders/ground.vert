#version 450
#extension GL_GOOGLE_include_directive : require
// A square around the ground's disc.
#include "rigwork/bindings.glsl"

layout(location = 0) out vec2 on_disc;

void main() {
    const vec2 CORNERS[6] = vec2[](vec2(-1, -1), vec2(-1, 1), vec2(1, 1), vec2(-1, -1), vec2(1, 1), vec2(1, -1));
    on_disc = CORNERS[gl_VertexIndex];
    vec4 disc = rigwork_frame.ground_disc;
    gl_Position = rigwork_draw.view_projection * vec4(disc.xyz + vec3(on_disc.x, 0.0, on_disc.y) * disc.w, 1.0);
    // The ground lies under every model, so it needs no true depth. The farthest one, in reversed Z, also keeps it from
    // being clipped by planes that were fitted to the models.
    gl_Position.z = 0.0;
}
