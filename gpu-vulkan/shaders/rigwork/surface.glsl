// The core material at one fragment.
#ifndef RIGWORK_SURFACE
#define RIGWORK_SURFACE

#include "coverage.glsl"
#include "light.glsl"

layout(set = 1, binding = RIGWORK_SLOT_METALLIC_ROUGHNESS) uniform sampler2D rigwork_metallic_roughness_texture;
layout(set = 1, binding = RIGWORK_SLOT_NORMAL) uniform sampler2D rigwork_normal_texture;
layout(set = 1, binding = RIGWORK_SLOT_OCCLUSION) uniform sampler2D rigwork_occlusion_texture;
layout(set = 1, binding = RIGWORK_SLOT_EMISSIVE) uniform sampler2D rigwork_emissive_texture;

// The normal of the front side. Without vertex normals it is that of the triangle as posed.
vec3 rigwork_front_normal(float side) {
    if (rigwork_has(RIGWORK_NORMALS)) return rigwork_unit(rigwork_varying_normal);
    vec3 position = rigwork_varying_position;
    vec3 normal = rigwork_unit(cross(rigwork_unit(dFdy(position)), rigwork_unit(dFdx(position))));
    return dot(normal, rigwork_toward_eye(position)) < 0.0 ? -side * normal : side * normal;
}

// For a mesh without tangents: the directions in which u rises and v falls across this triangle.
mat2x3 rigwork_derived_tangents(vec3 normal, vec2 uv) {
    vec3 across = dFdx(rigwork_varying_position), down = dFdy(rigwork_varying_position);
    vec2 uv_across = dFdx(uv), uv_down = dFdy(uv);
    // Invert the map from the screen to the UVs. Only the sign of its determinant matters.
    float turn = uv_across.x * uv_down.y < uv_down.x * uv_across.y ? -1.0 : 1.0;
    vec3 tangent = (across * uv_down.y - down * uv_across.y) * turn;
    tangent = rigwork_unit(tangent - normal * dot(normal, tangent));
    // The bitangent is square to the other two, on the side where v falls.
    vec3 bitangent = cross(normal, tangent);
    vec3 up = (across * uv_down.x - down * uv_across.x) * turn;
    return mat2x3(tangent, dot(bitangent, up) < 0.0 ? -bitangent : bitangent);
}

// The same for the normal map's UVs.
mat2x3 rigwork_derived_tangents(vec3 normal) {
    return rigwork_derived_tangents(normal, rigwork_varying_normal_uv);
}

// The tangent and bitangent of the front side: the mesh's, or else those of `uv`.
mat2x3 rigwork_tangents(vec3 normal, vec2 uv) {
    if (!rigwork_has(RIGWORK_TANGENTS)) return rigwork_derived_tangents(normal, uv);
    vec3 tangent = rigwork_unit(rigwork_varying_tangent.xyz);
    return mat2x3(tangent, cross(normal, tangent) * (rigwork_varying_tangent.w < 0.0 ? -1.0 : 1.0));
}

vec3 rigwork_bend_normal(vec3 normal, mat2x3 tangents, vec3 texel, float scale) {
    vec3 bent = texel * 2.0 - 1.0;
    return rigwork_unit(tangents * (bent.xy * scale) + normal * bent.z);
}

vec3 rigwork_mapped_normal(vec3 normal) {
    if (!rigwork_has_texture(RIGWORK_SLOT_NORMAL)) return normal;
    vec3 texel = texture(rigwork_normal_texture, rigwork_varying_normal_uv).xyz;
    mat2x3 tangents = rigwork_tangents(normal, rigwork_varying_normal_uv);
    return rigwork_bend_normal(normal, tangents, texel, RIGWORK_MATERIAL(normal_scale));
}

// The material at this fragment, with its base colour multiplied by `vertex_color`.
RigworkSurface rigwork_surface(vec4 vertex_color) {
    RigworkSurface surface;
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 front = rigwork_front_normal(side);
    surface.position = rigwork_varying_position;
    surface.geometry_normal = front * side;
    surface.normal = rigwork_mapped_normal(front) * side;
    surface.base_color = rigwork_base_color(vertex_color);
    surface.metallic = RIGWORK_MATERIAL(metallic);
    surface.roughness = RIGWORK_MATERIAL(roughness);
    surface.occlusion = 1.0;
    surface.emissive = RIGWORK_MATERIAL(emissive);
    if (rigwork_has_texture(RIGWORK_SLOT_METALLIC_ROUGHNESS)) {
        vec4 texel = texture(rigwork_metallic_roughness_texture, rigwork_varying_metallic_roughness_uv);
        surface.metallic *= texel.b;
        surface.roughness *= texel.g;
    }
    if (rigwork_has_texture(RIGWORK_SLOT_OCCLUSION)) {
        float texel = texture(rigwork_occlusion_texture, rigwork_varying_occlusion_uv).r;
        surface.occlusion = mix(1.0, texel, RIGWORK_MATERIAL(occlusion_strength));
    }
    if (rigwork_has_texture(RIGWORK_SLOT_EMISSIVE)) {
        surface.emissive *= texture(rigwork_emissive_texture, rigwork_varying_emissive_uv).rgb;
    }
    return surface;
}

#endif
