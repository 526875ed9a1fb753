#version 450
#extension GL_GOOGLE_include_directive : require
// Written against the first release's includes, with the names that its manual left out too. Do not bring it up to date.
#include "rigwork/fragment.glsl"

layout(location = 13) in vec2 of_pose;

void main() {
    RigworkSurface surface = rigwork_surface(rigwork_vertex_color());
    surface.normal = rigwork_mapped_normal(rigwork_front_normal(1.0));
    if (rigwork_has_texture(RIGWORK_SLOT_NORMAL)) surface.normal = rigwork_derived_tangents(surface.normal)[0];
    vec3 light = vec3(0.0);
    for (uint index = 0u; index < rigwork_frame.light_count; index++) {
        light += rigwork_punctual(surface, rigwork_toward_eye(surface.position), rigwork_frame.lights[index]);
    }

    // The shadow, by the include's function and by hand.
    vec3 lifted = surface.position + surface.geometry_normal * rigwork_frame.shadow_normal_offset;
    vec3 mapped = (rigwork_frame.shadow_projection * vec4(lifted, 1.0)).xyz;
    float sunlit = rigwork_filter_shadow(lifted, 1, 0.0, 0.0) * texture(rigwork_shadow_map, vec3(mapped.xy * 0.5 + 0.5, mapped.z));
    rigwork_write(vec4(of_pose, light.b * sunlit, rigwork_material.base_color.a));
}
