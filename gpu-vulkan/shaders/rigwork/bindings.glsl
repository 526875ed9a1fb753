// The data that both stages read. src/layouts.rs has the same structures, and says what each field holds.
#ifndef RIGWORK_BINDINGS
#define RIGWORK_BINDINGS

#include "variant.glsl"

const uint RIGWORK_NONE = 0xffffffffu;

struct RigworkLight {
    vec4 position_range;
    vec4 direction_cone_scale;
    vec4 color_cone_offset;
};

struct RigworkShadowTile {
    mat4 projection;
    vec4 area;
    vec2 texel;
    float texel_metres;
};

// Positions are relative to `eye`, which keeps them precise far from the world's origin.
layout(set = 0, binding = 0, std140) uniform RigworkFrame {
    mat4 shadow_projection;
    vec3 eye;
    float exposure;
    vec3 backward;
    float orthographic;
    vec3 toward_sun;
    float shadow_normal_offset;
    vec3 sun_color;
    float shadow_texel;
    vec2 environment_turn;
    float environment_intensity;
    uint light_count;
    vec4 ground_disc;
    vec4 ground_color;
    vec4 background_centre;
    vec4 background_corner;
    vec4 scene_area;
    uint scene_color;
    float environment_levels;
    uint cascade_count;
    uint shadow_depth_is_forward;
    mat4 to_clip;
    mat4 to_last_clip;
    mat4 to_clusters;
    vec2 cluster_depths;
    uint first_light;
    uint first_light_mask;
    uint light_words;
    float ground_blur;
    RigworkShadowTile shadow_tiles[RIGWORK_MAX_CASCADES + RIGWORK_MAX_LIGHT_SHADOWS];
    RigworkLight lights[RIGWORK_MAX_LIGHTS];
} rigwork_frame;

layout(set = 0, binding = 1, std140) uniform RigworkMaterial {
#include "material_fields.glsl"
} rigwork_material;

struct RigworkOwnMaterial {
#include "material_fields.glsl"
};

// For each record, where its own materials start. src/draw/own_materials.rs lays them out.
layout(set = 0, binding = 11, std430) readonly buffer RigworkOwnStarts { uint rigwork_own_starts[]; };
layout(set = 0, binding = 10, std430) readonly buffer RigworkOwnMaterials {
    RigworkOwnMaterial rigwork_own_materials[];
};

// A member of the material, as the instance being drawn has it. Each stage defines RIGWORK_RECORD.
#define RIGWORK_OWN_START rigwork_own_starts[RIGWORK_RECORD]
#define RIGWORK_MATERIAL(member) (rigwork_uses(RIGWORK_FEATURE_OWN_VALUES) \
    ? rigwork_own_materials[RIGWORK_OWN_START + rigwork_material.rank].member : rigwork_material.member)

struct RigworkInstance {
    mat3x4 placement;
    vec4 tint;
    vec4 user_data;
    uint user_id;
    uint palette;
    uint weights;
    float fade;
};

layout(set = 0, binding = 2, std430) readonly buffer RigworkInstances { RigworkInstance rigwork_instances[]; };

layout(push_constant) uniform RigworkDraw {
    mat4 view_projection;
    uint vertex_count;
    uint more_joints;
    uint more_joint_sets;
    uint more_uvs;
    uint more_uv_sets;
    uint morph_starts;
    uint morph_deltas;
    uint level;
    uint first_posed_vertex;
} rigwork_draw;

// Which values go from the vertex stage to the fragment stage in this variant.
#define RIGWORK_PASSES_SHAPE (!rigwork_has(RIGWORK_DEPTH_ONLY) || rigwork_has(RIGWORK_CUSTOM))
#define RIGWORK_PASSES_COLOR (rigwork_has(RIGWORK_COLORS) || rigwork_has(RIGWORK_PAINTED))
#define RIGWORK_PASSES_UVS (rigwork_has(RIGWORK_CUSTOM) || rigwork_shows(RIGWORK_CHANNEL_UV))
#define RIGWORK_PASSES_LAYERS (rigwork_has_layers() || rigwork_has(RIGWORK_CUSTOM))
#define RIGWORK_PASSES_INSTANCE \
    (rigwork_has(RIGWORK_CUSTOM) || rigwork_has(RIGWORK_FADING) || rigwork_uses(RIGWORK_FEATURE_OWN_VALUES))

// Locations from 13 on are left to your own shaders, so some of these share one.
#ifdef RIGWORK_VARYING
layout(location = 0) RIGWORK_VARYING vec3 rigwork_varying_position;
// At the centre of a pixel that a thin triangle barely touches, its normal could point anywhere, and sparkle.
layout(location = 1) centroid RIGWORK_VARYING vec3 rigwork_varying_normal;
layout(location = 2) flat RIGWORK_VARYING vec4 rigwork_varying_tint;
layout(location = 3) RIGWORK_VARYING vec2 rigwork_varying_base_color_uv;
layout(location = 4) RIGWORK_VARYING vec2 rigwork_varying_metallic_roughness_uv;
layout(location = 5) RIGWORK_VARYING vec2 rigwork_varying_normal_uv;
layout(location = 6) RIGWORK_VARYING vec2 rigwork_varying_occlusion_uv;
layout(location = 7) RIGWORK_VARYING vec2 rigwork_varying_emissive_uv;
layout(location = 8) RIGWORK_VARYING vec4 rigwork_varying_tangent;
layout(location = 9) RIGWORK_VARYING vec4 rigwork_varying_color;
layout(location = 10) RIGWORK_VARYING vec4 rigwork_varying_uvs;
layout(location = 11) flat RIGWORK_VARYING uint rigwork_varying_instance;
layout(location = 12) RIGWORK_VARYING vec2 rigwork_varying_tint_mask_uv;
// The metres that one unit of the mesh spans along its normal.
layout(location = 0, component = 3) RIGWORK_VARYING float rigwork_varying_scale;
layout(location = 3, component = 2) RIGWORK_VARYING vec2 rigwork_varying_layer_uv0;
layout(location = 4, component = 2) RIGWORK_VARYING vec2 rigwork_varying_layer_uv1;
layout(location = 5, component = 2) RIGWORK_VARYING vec2 rigwork_varying_layer_uv2;
layout(location = 6, component = 2) RIGWORK_VARYING vec2 rigwork_varying_layer_uv3;
// How far the point has moved through the world since the frame before.
layout(location = 7, component = 2) RIGWORK_VARYING vec2 rigwork_varying_travel_xy;
layout(location = 12, component = 2) RIGWORK_VARYING float rigwork_varying_travel_z;
layout(location = 11, component = 2) flat RIGWORK_VARYING uvec2 rigwork_varying_id;
#endif

// Like normalize, but zero stays zero rather than becoming NaN.
vec3 rigwork_unit(vec3 direction) {
    return direction * inversesqrt(max(dot(direction, direction), 1e-37));
}

#endif
