// For a vertex shader: vertex fetch, morphing and skinning. The whole of ours is
//
//     void main() { rigwork_emit(rigwork_vertex()); }
#ifndef RIGWORK_VERTEX
#define RIGWORK_VERTEX

#define RIGWORK_VARYING out
#define RIGWORK_RECORD rigwork_in_item.x
#include "bindings.glsl"

layout(location = 0) in vec3 rigwork_in_position;
layout(location = 1) in vec4 rigwork_in_normal;
layout(location = 2) in vec4 rigwork_in_tangent;
layout(location = 3) in vec2 rigwork_in_uv0;
layout(location = 4) in vec2 rigwork_in_uv1;
layout(location = 5) in vec4 rigwork_in_color;
layout(location = 6) in uvec4 rigwork_in_joints;
layout(location = 7) in vec4 rigwork_in_weights;
// x is the instance's record. y and z, added to the record's `palette` and `weights`, are the part's first matrix and
// first morph weight. w is its first paint colour.
layout(location = 8) in uvec4 rigwork_in_item;
layout(location = 9) in uvec2 rigwork_in_id;

layout(set = 0, binding = 3, std430) readonly buffer RigworkPalettes { mat3x4 rigwork_palettes[]; };
layout(set = 0, binding = 4, std430) readonly buffer RigworkWeights { float rigwork_morph_weights[]; };
layout(set = 0, binding = 5, std430) readonly buffer RigworkPaint { uint rigwork_paint[]; };
// The frame before, at the same indices as this one.
layout(set = 0, binding = 14, std430) readonly buffer RigworkLastPlacements { mat3x4 rigwork_last_placements[]; };
layout(set = 0, binding = 15, std430) readonly buffer RigworkLastPalettes { mat3x4 rigwork_last_palettes[]; };
layout(set = 0, binding = 16, std430) readonly buffer RigworkLastWeights { float rigwork_last_morph_weights[]; };
// One buffer of what does not fit vertex attributes, read in units of 4 and of 16 bytes.
layout(set = 2, binding = 0, std430) readonly buffer RigworkWords { uint rigwork_words[]; };
layout(set = 2, binding = 1, std430) readonly buffer RigworkQuads { uvec4 rigwork_quads[]; };

// A depth pass and a colour pass must place a vertex alike.
invariant gl_Position;

struct RigworkVertex {
    vec3 position; // Along the world's axes, relative to rigwork_eye().
    vec3 normal;   // In world space; of unit length, or meaningless where the mesh has none.
    vec4 tangent;  // Likewise; w is the bitangent's sign.
    vec2 uv0;
    vec2 uv1;
    vec4 color;    // The instance's paint, else the mesh's colour, else white.
};

vec3 rigwork_eye() { return rigwork_frame.eye; }
uint rigwork_user_id() { return rigwork_instances[rigwork_in_item.x].user_id; }
vec4 rigwork_user_data() { return rigwork_instances[rigwork_in_item.x].user_data; }

// Ten bits hold 0 to 1022, so that -1, 0 and 1 are all exact.
vec3 rigwork_unpack_direction(vec3 stored) {
    return stored * (1023.0 / 511.0) - 1.0;
}

// The vertex as the mesh has it, before rigwork_morph and rigwork_place.
RigworkVertex rigwork_fetch() {
    RigworkVertex vertex;
    vertex.position = rigwork_in_position;
    vertex.normal = rigwork_unpack_direction(rigwork_in_normal.xyz);
    vertex.tangent = vec4(rigwork_unpack_direction(rigwork_in_tangent.xyz), rigwork_in_tangent.w * 2.0 - 1.0);
    vertex.uv0 = rigwork_in_uv0;
    vertex.uv1 = rigwork_in_uv1;
    // The square roots are stored, which spends the eight bits where dark colours need them.
    vertex.color = rigwork_has(RIGWORK_COLORS) ? rigwork_in_color * vec4(rigwork_in_color.rgb, 1.0) : vec4(1.0);
    if (rigwork_has(RIGWORK_PAINTED) && rigwork_in_item.w != RIGWORK_NONE) {
        vertex.color = unpackUnorm4x8(rigwork_paint[rigwork_in_item.w + gl_VertexIndex]);
    }
    return vertex;
}

// What the targets add to one UV set, or to the colour. These lists follow those of the positions.
vec4 rigwork_surface_offset(uint wanted) {
    uint weights = rigwork_instances[rigwork_in_item.x].weights + rigwork_in_item.z;
    uint starts = rigwork_draw.morph_starts + rigwork_draw.vertex_count + gl_VertexIndex;
    uint end = rigwork_words[starts + 1u];
    vec4 sum = vec4(0.0);
    for (uint index = rigwork_words[starts]; index < end; index++) {
        uint at = rigwork_draw.morph_deltas + 2u * index;
        uvec2 target_subject = rigwork_quads[at + 1u].xy;
        if (target_subject.y != wanted) continue;
        sum += rigwork_morph_weights[weights + target_subject.x] * uintBitsToFloat(rigwork_quads[at]);
    }
    return sum;
}

// Each vertex lists only the targets that move it, so sparse targets cost what they hold. An entry is two quads, as
// src/resources/pack/morphs.rs writes them.
void rigwork_morph(inout RigworkVertex vertex) {
    if (!rigwork_has(RIGWORK_MORPHED)) return;
    uint weights = rigwork_instances[rigwork_in_item.x].weights + rigwork_in_item.z;
    uint starts = rigwork_draw.morph_starts + gl_VertexIndex;
    uint end = rigwork_words[starts + 1u];
    for (uint index = rigwork_words[starts]; index < end; index++) {
        uint at = rigwork_draw.morph_deltas + 2u * index;
        uvec4 position_target = rigwork_quads[at];
        float weight = rigwork_morph_weights[weights + position_target.w];
        if (weight == 0.0) continue;
        vertex.position += weight * uintBitsToFloat(position_target.xyz);
        if (rigwork_has(RIGWORK_NORMALS)) {
            uvec4 halves = rigwork_quads[at + 1u];
            vertex.normal += weight * vec3(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y).x);
            vertex.tangent.xyz += weight * vec3(unpackHalf2x16(halves.z), unpackHalf2x16(halves.w).x);
        }
    }
    if (rigwork_has(RIGWORK_SURFACE_MORPHS)) {
        vertex.uv0 += rigwork_surface_offset(0u).xy;
        vertex.uv1 += rigwork_surface_offset(1u).xy;
        if (rigwork_has(RIGWORK_COLORS)) {
            vertex.color = clamp(vertex.color + rigwork_surface_offset(uint(RIGWORK_MORPH_OF_COLOR)), 0.0, 1.0);
        }
    }
}

// Applies the inverse transpose, scaled so that it is the transform itself wherever that keeps angles. It is built from
// cofactors, which exist even where an axis is scaled to zero. The columns of `rows` are the transform's rows.
vec3 rigwork_turn_normal(vec3 normal, mat3 rows) {
    mat3 cofactors = mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    float size = dot(rows[0], rows[0]) + dot(rows[1], rows[1]) + dot(rows[2], rows[2]);
    float own = dot(cofactors[0], cofactors[0]) + dot(cofactors[1], cofactors[1]) + dot(cofactors[2], cofactors[2]);
    float scale = sqrt(size / max(own, 1e-36));
    return normal * cofactors * (dot(rows[0], cofactors[0]) < 0.0 ? -scale : scale);
}

// From the mesh's space to the model's: the blended joints, or the rigid node.
struct RigworkPose {
    mat3x4 matrix; // Used as `point * matrix`.
    vec3 normal;
};

vec3 rigwork_translation(mat3x4 matrix) {
    return vec3(matrix[0].w, matrix[1].w, matrix[2].w);
}

// Where the vertex's node, or its first joint, stands in the model, in whole steps of a kilometre. Being round, it is
// subtracted exactly, and it is zero for all that is near the origin.
vec3 rigwork_anchor() {
    if (!rigwork_has(RIGWORK_FAR_NODES)) return vec3(0.0);
    const float step = float(RIGWORK_ANCHOR_STEP);
    uint palette = rigwork_instances[rigwork_in_item.x].palette + rigwork_in_item.y;
    uint slot = palette + (rigwork_has(RIGWORK_SKINNED) ? rigwork_in_joints.x : 0u);
    return trunc(rigwork_translation(rigwork_palettes[slot]) / step) * step;
}

// Adds a joint whose translation counts from `origin`.
void rigwork_add_joint(inout RigworkPose pose, vec3 normal, uint slot, float weight, vec3 origin) {
    mat3x4 joint = rigwork_palettes[slot];
    if (rigwork_has(RIGWORK_FAR_NODES)) {
        precise vec3 translation = rigwork_translation(joint) - origin;
        for (int row = 0; row < 3; row++) joint[row].w = translation[row];
    }
    pose.matrix += joint * weight;
    pose.normal += rigwork_turn_normal(normal, mat3(joint)) * weight;
}

void rigwork_add_joints(inout RigworkPose pose, vec3 normal, uvec4 slots, vec4 weights, vec3 origin) {
    // Influences are sorted by weight, and most vertices have fewer than four.
    rigwork_add_joint(pose, normal, slots.x, weights.x, origin);
    if (weights.y > 0.0) rigwork_add_joint(pose, normal, slots.y, weights.y, origin);
    if (weights.z > 0.0) rigwork_add_joint(pose, normal, slots.z, weights.z, origin);
    if (weights.w > 0.0) rigwork_add_joint(pose, normal, slots.w, weights.w, origin);
}

// As the two above, counting from the model's origin.
void rigwork_add_joint(inout RigworkPose pose, vec3 normal, uint slot, float weight) {
    rigwork_add_joint(pose, normal, slot, weight, vec3(0.0));
}

void rigwork_add_joints(inout RigworkPose pose, vec3 normal, uvec4 slots, vec4 weights) {
    rigwork_add_joints(pose, normal, slots, weights, vec3(0.0));
}

// The vertex's pose, counting from the model-space point `origin`.
RigworkPose rigwork_pose(vec3 normal, vec3 origin) {
    uint palette = rigwork_instances[rigwork_in_item.x].palette + rigwork_in_item.y;
    RigworkPose pose = RigworkPose(mat3x4(0.0), vec3(0.0));
    if (!rigwork_has(RIGWORK_SKINNED)) {
        rigwork_add_joint(pose, normal, palette, 1.0, origin);
        return pose;
    }
    rigwork_add_joints(pose, normal, palette + rigwork_in_joints, rigwork_in_weights, origin);
    if (rigwork_has(RIGWORK_MORE_JOINTS)) {
        for (uint set = 0u; set < rigwork_draw.more_joint_sets; set++) {
            uvec4 more = rigwork_quads[rigwork_draw.more_joints + set * rigwork_draw.vertex_count + gl_VertexIndex];
            uvec4 joints = uvec4(more.x & 0xffffu, more.x >> 16, more.y & 0xffffu, more.y >> 16);
            vec4 weights = vec4(unpackUnorm2x16(more.z), unpackUnorm2x16(more.w));
            rigwork_add_joints(pose, normal, palette + joints, weights, origin);
        }
    }
    return pose;
}

RigworkPose rigwork_pose(vec3 normal) {
    return rigwork_pose(normal, vec3(0.0));
}

// Skins the vertex and moves it to where its instance stands.
void rigwork_place(inout RigworkVertex vertex) {
    // The large numbers cancel before the vertex is added, so a node that is millions of metres out keeps its shape.
    vec3 anchor = rigwork_anchor();
    RigworkPose pose = rigwork_pose(vertex.normal, anchor);
    mat3x4 placement = rigwork_instances[rigwork_in_item.x].placement;
    precise vec3 offset = rigwork_translation(placement) - rigwork_frame.eye;
    if (rigwork_has(RIGWORK_FAR_NODES)) offset += anchor * mat3(placement);
    vertex.position = (vec4(vertex.position, 1.0) * pose.matrix) * mat3(placement) + offset;
    vertex.normal = rigwork_unit(rigwork_turn_normal(pose.normal, mat3(placement)));
    mat3 rows = mat3(pose.matrix) * mat3(placement);
    float handedness = determinant(rows) < 0.0 ? -1.0 : 1.0;
    vertex.tangent = vec4(rigwork_unit(vertex.tangent.xyz * rows), vertex.tangent.w * handedness);
}

// The vertex morphed, skinned and placed.
RigworkVertex rigwork_vertex() {
    RigworkVertex vertex = rigwork_fetch();
    rigwork_morph(vertex);
    rigwork_place(vertex);
    return vertex;
}

// Adds four joints to the matrices of this frame and of the one before.
void rigwork_add_joints(inout mat3x4 now, inout mat3x4 before, uvec4 slots, vec4 weights) {
    for (int index = 0; index < 4; index++) {
        if (weights[index] == 0.0) continue;
        now += rigwork_palettes[slots[index]] * weights[index];
        before += rigwork_last_palettes[slots[index]] * weights[index];
    }
}

// How far morphing, skinning and its instance have moved the vertex through the world since the frame before.
vec3 rigwork_travel() {
    RigworkInstance instance = rigwork_instances[rigwork_in_item.x];

    // The morphed position in both frames.
    vec4 now = vec4(rigwork_in_position, 1.0), before = now;
    if (rigwork_has(RIGWORK_MORPHED)) {
        uint starts = rigwork_draw.morph_starts + gl_VertexIndex;
        for (uint index = rigwork_words[starts]; index < rigwork_words[starts + 1u]; index++) {
            uvec4 position_target = rigwork_quads[rigwork_draw.morph_deltas + 2u * index];
            uint weight = instance.weights + rigwork_in_item.z + position_target.w;
            now.xyz += rigwork_morph_weights[weight] * uintBitsToFloat(position_target.xyz);
            before.xyz += rigwork_last_morph_weights[weight] * uintBitsToFloat(position_target.xyz);
        }
    }

    // The blended matrix in both frames.
    uint palette = instance.palette + rigwork_in_item.y;
    mat3x4 pose = mat3x4(0.0), last_pose = pose;
    if (rigwork_has(RIGWORK_SKINNED)) {
        rigwork_add_joints(pose, last_pose, palette + rigwork_in_joints, rigwork_in_weights);
        for (uint set = 0u; rigwork_has(RIGWORK_MORE_JOINTS) && set < rigwork_draw.more_joint_sets; set++) {
            uvec4 more = rigwork_quads[rigwork_draw.more_joints + set * rigwork_draw.vertex_count + gl_VertexIndex];
            uvec4 joints = uvec4(more.x & 0xffffu, more.x >> 16, more.y & 0xffffu, more.y >> 16);
            rigwork_add_joints(pose, last_pose, palette + joints, vec4(unpackUnorm2x16(more.z), unpackUnorm2x16(more.w)));
        }
    } else {
        pose = rigwork_palettes[palette];
        last_pose = rigwork_last_palettes[palette];
    }

    // Matrices are subtracted before they are applied, so what stands still has no motion however far out it is.
    vec3 in_model = now * (pose - last_pose) + (now - before) * last_pose;
    mat3x4 last_placement = rigwork_last_placements[rigwork_in_item.x];
    return vec4(now * pose, 1.0) * (instance.placement - last_placement) + in_model * mat3(last_placement);
}

vec2 rigwork_uv_of_set(RigworkVertex vertex, uint set) {
    vec2 uv = set == 1u ? vertex.uv1 : vertex.uv0;
    uint more = set - 2u;
    if (rigwork_has(RIGWORK_MORE_UVS) && more < rigwork_draw.more_uv_sets) {
        uint at = rigwork_draw.more_uvs + 2u * (more * rigwork_draw.vertex_count + gl_VertexIndex);
        uv = uintBitsToFloat(uvec2(rigwork_words[at], rigwork_words[at + 1u]));
        if (rigwork_has(RIGWORK_SURFACE_MORPHS)) uv += rigwork_surface_offset(set).xy;
    }
    return uv;
}

vec2 rigwork_slot_uv(RigworkVertex vertex, int slot) {
    vec4 row = RIGWORK_MATERIAL(uv_rows[2 * slot]);
    vec2 uv = rigwork_uv_of_set(vertex, uint(row.w));
    return vec2(dot(row.xyz, vec3(uv, 1.0)), dot(RIGWORK_MATERIAL(uv_rows[2 * slot + 1]).xyz, vec3(uv, 1.0)));
}

// The layers have more textures than there is room between the stages, so they get whole UV sets to transform.
void rigwork_emit_layers(RigworkVertex vertex) {
    uvec4 sets = rigwork_material.layer_uv_sets;
    rigwork_varying_layer_uv0 = rigwork_uv_of_set(vertex, sets.x);
    rigwork_varying_layer_uv1 = rigwork_uv_of_set(vertex, sets.y);
    rigwork_varying_layer_uv2 = rigwork_uv_of_set(vertex, sets.z);
    rigwork_varying_layer_uv3 = rigwork_uv_of_set(vertex, sets.w);
    if (rigwork_uses(RIGWORK_FEATURE_VOLUME)) {
        vec3 depth = rigwork_has(RIGWORK_NORMALS) ? rigwork_fetch().normal : vec3(1.0);
        mat3 rows = mat3(rigwork_pose(depth).matrix) * mat3(rigwork_instances[rigwork_in_item.x].placement);
        rigwork_varying_scale = length(rigwork_unit(depth) * rows);
    }
}

#define RIGWORK_EMIT_UV(slot, varying) if (rigwork_has_texture(slot)) varying = rigwork_slot_uv(vertex, slot)

// Projects a placed vertex and hands it to the fragment stage.
void rigwork_emit(RigworkVertex vertex) {
    gl_Position = rigwork_draw.view_projection * vec4(vertex.position, 1.0);
    gl_PointSize = 1.0;
    if (RIGWORK_PASSES_SHAPE) {
        rigwork_varying_position = vertex.position;
        if (rigwork_has(RIGWORK_NORMALS)) rigwork_varying_normal = vertex.normal;
        if (rigwork_has(RIGWORK_TANGENTS)) rigwork_varying_tangent = vertex.tangent;
    }
    if (RIGWORK_PASSES_SHAPE || rigwork_has(RIGWORK_MASK)) {
        rigwork_varying_tint = rigwork_instances[rigwork_in_item.x].tint;
    }
    if (RIGWORK_PASSES_COLOR) rigwork_varying_color = vertex.color;
    if (RIGWORK_PASSES_UVS) rigwork_varying_uvs = vec4(vertex.uv0, vertex.uv1);
    if (RIGWORK_PASSES_INSTANCE) rigwork_varying_instance = rigwork_in_item.x;
    RIGWORK_EMIT_UV(RIGWORK_SLOT_BASE_COLOR, rigwork_varying_base_color_uv);
    RIGWORK_EMIT_UV(RIGWORK_SLOT_METALLIC_ROUGHNESS, rigwork_varying_metallic_roughness_uv);
    RIGWORK_EMIT_UV(RIGWORK_SLOT_NORMAL, rigwork_varying_normal_uv);
    RIGWORK_EMIT_UV(RIGWORK_SLOT_OCCLUSION, rigwork_varying_occlusion_uv);
    RIGWORK_EMIT_UV(RIGWORK_SLOT_EMISSIVE, rigwork_varying_emissive_uv);
    RIGWORK_EMIT_UV(RIGWORK_SLOT_TINT_MASK, rigwork_varying_tint_mask_uv);
    if (RIGWORK_PASSES_LAYERS) rigwork_emit_layers(vertex);
    if (rigwork_uses(RIGWORK_FEATURE_IDS)) rigwork_varying_id = rigwork_in_id;
    if (rigwork_uses(RIGWORK_FEATURE_MOTION)) {
        vec3 travel = rigwork_travel();
        rigwork_varying_travel_xy = travel.xy;
        rigwork_varying_travel_z = travel.z;
    }
}

#endif
