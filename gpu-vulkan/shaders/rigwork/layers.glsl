// The layers of the KHR_materials_* extensions at one fragment: their factors times their textures.
#ifndef RIGWORK_LAYERS
#define RIGWORK_LAYERS

#include "surface.glsl"

layout(set = 1, binding = RIGWORK_SLOT_SPECULAR) uniform sampler2D rigwork_specular_map;
layout(set = 1, binding = RIGWORK_SLOT_SPECULAR_COLOR) uniform sampler2D rigwork_specular_color_map;
layout(set = 1, binding = RIGWORK_SLOT_CLEARCOAT) uniform sampler2D rigwork_clearcoat_map;
layout(set = 1, binding = RIGWORK_SLOT_CLEARCOAT_ROUGHNESS) uniform sampler2D rigwork_clearcoat_roughness_map;
layout(set = 1, binding = RIGWORK_SLOT_CLEARCOAT_NORMAL) uniform sampler2D rigwork_clearcoat_normal_map;
layout(set = 1, binding = RIGWORK_SLOT_SHEEN_COLOR) uniform sampler2D rigwork_sheen_color_map;
layout(set = 1, binding = RIGWORK_SLOT_SHEEN_ROUGHNESS) uniform sampler2D rigwork_sheen_roughness_map;
layout(set = 1, binding = RIGWORK_SLOT_ANISOTROPY) uniform sampler2D rigwork_anisotropy_map;
layout(set = 1, binding = RIGWORK_SLOT_IRIDESCENCE) uniform sampler2D rigwork_iridescence_map;
layout(set = 1, binding = RIGWORK_SLOT_IRIDESCENCE_THICKNESS) uniform sampler2D rigwork_iridescence_thickness_map;
layout(set = 1, binding = RIGWORK_SLOT_TRANSMISSION) uniform sampler2D rigwork_transmission_map;
layout(set = 1, binding = RIGWORK_SLOT_THICKNESS) uniform sampler2D rigwork_thickness_map;
layout(set = 1, binding = RIGWORK_SLOT_DIFFUSE_TRANSMISSION) uniform sampler2D rigwork_diffuse_transmission_map;
layout(set = 1, binding = RIGWORK_SLOT_DIFFUSE_TRANSMISSION_COLOR)
uniform sampler2D rigwork_diffuse_transmission_color_map;

struct RigworkLayers {
    float ior;                   // Zero stands for infinity.
    float specular;
    vec3 specular_color;
    float clearcoat;
    float clearcoat_roughness;
    vec3 clearcoat_normal;       // In world space, reversed on back faces.
    vec3 sheen_color;
    float sheen_roughness;
    float anisotropy;
    vec3 anisotropy_direction;   // In world space, of unit length.
    float iridescence;
    float iridescence_ior;
    float iridescence_thickness; // In nanometres.
    float transmission;
    float thickness;             // In metres, after the node's scale.
    vec3 attenuation;            // The share of light that is left after that thickness.
    float dispersion;
    float diffuse_transmission;
    vec3 diffuse_transmission_color;
};

// A shader of your own may turn on a layer that its material lacks.
bool rigwork_shades(int feature) { return rigwork_uses(feature) || rigwork_has(RIGWORK_CUSTOM); }

vec2 rigwork_layer_uv(int slot) {
    int first = 2 * (slot - RIGWORK_SLOT_COUNT);
    vec4 row = RIGWORK_MATERIAL(layer_uv_rows[first]);
    vec2 early = row.w == 0.0 ? rigwork_varying_layer_uv0 : rigwork_varying_layer_uv1;
    vec2 late = row.w == 2.0 ? rigwork_varying_layer_uv2 : rigwork_varying_layer_uv3;
    vec3 uv = vec3(row.w < 2.0 ? early : late, 1.0);
    return vec2(dot(row.xyz, uv), dot(RIGWORK_MATERIAL(layer_uv_rows[first + 1]).xyz, uv));
}

#define RIGWORK_LAYER_TEXEL(slot, map) (rigwork_has_texture(slot) ? texture(map, rigwork_layer_uv(slot)) : vec4(1.0))

// The UVs that stand in for a mesh's tangents.
vec2 rigwork_tangent_uv() {
    if (rigwork_has_texture(RIGWORK_SLOT_NORMAL)) return rigwork_varying_normal_uv;
    if (rigwork_has_texture(RIGWORK_SLOT_CLEARCOAT_NORMAL)) return rigwork_layer_uv(RIGWORK_SLOT_CLEARCOAT_NORMAL);
    return rigwork_layer_uv(RIGWORK_SLOT_ANISOTROPY);
}

// The coat's normal, which owes nothing to the normal map under it, and the direction of the anisotropy.
void rigwork_orient_layers(inout RigworkLayers layers, RigworkSurface surface) {
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 front = surface.geometry_normal * side;
    mat2x3 tangents = rigwork_tangents(front, rigwork_tangent_uv());

    layers.clearcoat_normal = surface.geometry_normal;
    if (rigwork_has_texture(RIGWORK_SLOT_CLEARCOAT_NORMAL)) {
        vec3 texel = RIGWORK_LAYER_TEXEL(RIGWORK_SLOT_CLEARCOAT_NORMAL, rigwork_clearcoat_normal_map).xyz;
        float scale = RIGWORK_MATERIAL(clearcoat_normal_scale);
        layers.clearcoat_normal = rigwork_bend_normal(front, tangents, texel, scale) * side;
    }

    vec3 texel = RIGWORK_LAYER_TEXEL(RIGWORK_SLOT_ANISOTROPY, rigwork_anisotropy_map).xyz;
    vec2 along = rigwork_has_texture(RIGWORK_SLOT_ANISOTROPY) ? texel.xy * 2.0 - 1.0 : vec2(1.0, 0.0);
    float turn = RIGWORK_MATERIAL(anisotropy_rotation);
    vec3 direction = tangents * (mat2(cos(turn), sin(turn), -sin(turn), cos(turn)) * along);
    layers.anisotropy_direction = rigwork_unit(direction);
    // A mesh with neither tangents nor UVs gives no direction to stretch along.
    layers.anisotropy = dot(direction, direction) > 0.0 ? RIGWORK_MATERIAL(anisotropy) * texel.z : 0.0;
}

void rigwork_fill_volume(inout RigworkLayers layers) {
    layers.thickness = 0.0;
    layers.attenuation = vec3(1.0);
    if (!rigwork_uses(RIGWORK_FEATURE_VOLUME)) return;
    float depth = RIGWORK_MATERIAL(thickness) * RIGWORK_LAYER_TEXEL(RIGWORK_SLOT_THICKNESS, rigwork_thickness_map).g;
    layers.thickness = depth * rigwork_varying_scale;
    // Beer's law. Zero to the power of zero is not defined.
    float spans = layers.thickness / RIGWORK_MATERIAL(attenuation_distance);
    layers.attenuation = pow(max(RIGWORK_MATERIAL(attenuation_color), 1e-30), vec3(spans));
}

#define RIGWORK_LAYER(name, slot, channels) \
    layers.name = RIGWORK_MATERIAL(name) * RIGWORK_LAYER_TEXEL(RIGWORK_SLOT_##slot, rigwork_##name##_map).channels

// The material's layers at this fragment.
RigworkLayers rigwork_layers(RigworkSurface surface) {
    RigworkLayers layers;
    RIGWORK_LAYER(specular, SPECULAR, a);
    RIGWORK_LAYER(specular_color, SPECULAR_COLOR, rgb);
    RIGWORK_LAYER(clearcoat, CLEARCOAT, r);
    RIGWORK_LAYER(clearcoat_roughness, CLEARCOAT_ROUGHNESS, g);
    RIGWORK_LAYER(sheen_color, SHEEN_COLOR, rgb);
    RIGWORK_LAYER(sheen_roughness, SHEEN_ROUGHNESS, a);
    RIGWORK_LAYER(iridescence, IRIDESCENCE, r);
    RIGWORK_LAYER(transmission, TRANSMISSION, r);
    RIGWORK_LAYER(diffuse_transmission, DIFFUSE_TRANSMISSION, a);
    RIGWORK_LAYER(diffuse_transmission_color, DIFFUSE_TRANSMISSION_COLOR, rgb);
    layers.ior = RIGWORK_MATERIAL(ior);
    layers.dispersion = RIGWORK_MATERIAL(dispersion);
    layers.iridescence_ior = RIGWORK_MATERIAL(iridescence_ior);
    float film = RIGWORK_LAYER_TEXEL(RIGWORK_SLOT_IRIDESCENCE_THICKNESS, rigwork_iridescence_thickness_map).g;
    layers.iridescence_thickness =
        mix(RIGWORK_MATERIAL(iridescence_thickness_min), RIGWORK_MATERIAL(iridescence_thickness_max), film);
    rigwork_orient_layers(layers, surface);
    rigwork_fill_volume(layers);
    return layers;
}

#endif
