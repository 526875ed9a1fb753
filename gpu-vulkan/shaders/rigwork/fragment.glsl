// For a fragment shader: the material, the lights and the output. The whole of ours is
//
//     void main() { rigwork_finish(rigwork_surface(rigwork_vertex_color())); }
#ifndef RIGWORK_FRAGMENT
#define RIGWORK_FRAGMENT

#include "coverage.glsl"
#include "light.glsl"

layout(set = 1, binding = RIGWORK_SLOT_METALLIC_ROUGHNESS) uniform sampler2D rigwork_metallic_roughness_texture;
layout(set = 1, binding = RIGWORK_SLOT_NORMAL) uniform sampler2D rigwork_normal_texture;
layout(set = 1, binding = RIGWORK_SLOT_OCCLUSION) uniform sampler2D rigwork_occlusion_texture;
layout(set = 1, binding = RIGWORK_SLOT_EMISSIVE) uniform sampler2D rigwork_emissive_texture;

layout(location = 0) out vec4 rigwork_target;

vec3 rigwork_eye() { return rigwork_frame.eye; }
vec2 rigwork_uv0() { return rigwork_varying_uvs.xy; }
vec2 rigwork_uv1() { return rigwork_varying_uvs.zw; }
uint rigwork_user_id() { return rigwork_instances[rigwork_varying_instance].user_id; }
vec4 rigwork_user_data() { return rigwork_instances[rigwork_varying_instance].user_data; }

// The normal of the front side. Without vertex normals it is that of the triangle as posed.
vec3 rigwork_front_normal(float side) {
    if (rigwork_has(RIGWORK_NORMALS)) return rigwork_unit(rigwork_varying_normal);
    vec3 position = rigwork_varying_position;
    vec3 normal = rigwork_unit(cross(rigwork_unit(dFdy(position)), rigwork_unit(dFdx(position))));
    return dot(normal, rigwork_toward_eye(position)) < 0.0 ? -side * normal : side * normal;
}

// For a mesh without tangents: the directions in which u rises and v falls across this triangle.
mat2x3 rigwork_derived_tangents(vec3 normal) {
    vec3 across = dFdx(rigwork_varying_position), down = dFdy(rigwork_varying_position);
    vec2 uv_across = dFdx(rigwork_varying_normal_uv), uv_down = dFdy(rigwork_varying_normal_uv);
    float turn = uv_across.x * uv_down.y < uv_down.x * uv_across.y ? -1.0 : 1.0;
    vec3 tangent = (across * uv_down.y - down * uv_across.y) * turn;
    tangent = rigwork_unit(tangent - normal * dot(normal, tangent));
    vec3 bitangent = cross(normal, tangent);
    vec3 up = (across * uv_down.x - down * uv_across.x) * turn;
    return mat2x3(tangent, dot(bitangent, up) < 0.0 ? -bitangent : bitangent);
}

vec3 rigwork_mapped_normal(vec3 normal) {
    if (!rigwork_has_texture(RIGWORK_SLOT_NORMAL)) return normal;
    vec3 texel = texture(rigwork_normal_texture, rigwork_varying_normal_uv).xyz * 2.0 - 1.0;
    mat2x3 tangents;
    if (rigwork_has(RIGWORK_TANGENTS)) {
        vec3 tangent = rigwork_unit(rigwork_varying_tangent.xyz);
        tangents = mat2x3(tangent, cross(normal, tangent) * (rigwork_varying_tangent.w < 0.0 ? -1.0 : 1.0));
    } else {
        tangents = rigwork_derived_tangents(normal);
    }
    return rigwork_unit(tangents * (texel.xy * rigwork_material.normal_scale) + normal * texel.z);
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
    surface.metallic = rigwork_material.metallic;
    surface.roughness = rigwork_material.roughness;
    surface.occlusion = 1.0;
    surface.emissive = rigwork_material.emissive;
    if (rigwork_has_texture(RIGWORK_SLOT_METALLIC_ROUGHNESS)) {
        vec4 texel = texture(rigwork_metallic_roughness_texture, rigwork_varying_metallic_roughness_uv);
        surface.metallic *= texel.b;
        surface.roughness *= texel.g;
    }
    if (rigwork_has_texture(RIGWORK_SLOT_OCCLUSION)) {
        float texel = texture(rigwork_occlusion_texture, rigwork_varying_occlusion_uv).r;
        surface.occlusion = mix(1.0, texel, rigwork_material.occlusion_strength);
    }
    if (rigwork_has_texture(RIGWORK_SLOT_EMISSIVE)) {
        surface.emissive *= texture(rigwork_emissive_texture, rigwork_varying_emissive_uv).rgb;
    }
    return surface;
}

// Green, blue, violet, red, orange, yellow and round again.
vec3 rigwork_level_color() {
    vec3 hue = abs(fract(float(rigwork_draw.level) / 6.0 + 1.0 / 3.0 + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0;
    return mix(vec3(0.06), vec3(0.8), clamp(hue, 0.0, 1.0));
}

// The colour of the channel that the picture shows.
vec3 rigwork_channel(RigworkSurface surface) {
    if (rigwork_shows(RIGWORK_CHANNEL_BASE_COLOR)) return surface.base_color.rgb;
    if (rigwork_shows(RIGWORK_CHANNEL_NORMAL)) return surface.normal * 0.5 + 0.5;
    if (rigwork_shows(RIGWORK_CHANNEL_METALLIC)) return vec3(surface.metallic);
    if (rigwork_shows(RIGWORK_CHANNEL_ROUGHNESS)) return vec3(surface.roughness);
    if (rigwork_shows(RIGWORK_CHANNEL_OCCLUSION)) return vec3(surface.occlusion);
    if (rigwork_shows(RIGWORK_CHANNEL_EMISSIVE)) return surface.emissive;
    if (rigwork_shows(RIGWORK_CHANNEL_UV)) return vec3(fract(rigwork_uv0()), 0.0);
    if (rigwork_shows(RIGWORK_CHANNEL_VERTEX_COLOR)) return rigwork_vertex_color().rgb;
    if (rigwork_shows(RIGWORK_CHANNEL_ALPHA)) return vec3(surface.base_color.a);
    if (rigwork_has(RIGWORK_UNLIT)) return rigwork_expose(surface.base_color.rgb + surface.emissive);
    return rigwork_expose(rigwork_light(surface));
}

// Writes a linear colour with straight alpha, following the material's alpha mode.
void rigwork_write(vec4 color) {
    rigwork_cut_out(color.a);
    float alpha = rigwork_has(RIGWORK_BLEND) ? clamp(color.a, 0.0, 1.0) : 1.0;
    rigwork_target = vec4(color.rgb * alpha, alpha);
}

// Lights the surface and writes it.
void rigwork_finish(RigworkSurface surface) {
    if (rigwork_has(RIGWORK_LOD_TINT)) surface.base_color.rgb = rigwork_level_color();
    rigwork_write(vec4(rigwork_channel(surface), surface.base_color.a));
}

#endif
