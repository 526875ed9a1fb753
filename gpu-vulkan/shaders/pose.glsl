// What both passes of posing share. scene/src/recipe says how the tables and the recipes are laid out.
//
// The first pass gives each joint of each character its local matrix, and the second multiplies them up the hierarchy.
// An invocation is one joint or one slot and waits for no other, so a skeleton may have any size.

layout(local_size_x = 64) in;

layout(set = 0, binding = 0, std430) readonly buffer Recipes { uvec4 recipes[]; };
layout(set = 0, binding = 1, std430) buffer Locals { mat3x4 locals[]; };
layout(set = 0, binding = 2, std430) writeonly buffer Palettes { mat3x4 palettes[]; };
layout(set = 0, binding = 3, std430) writeonly buffer Weights { float weights[]; };
layout(set = 1, binding = 0, std430) readonly buffer Skeleton { uvec4 skeleton[]; };
layout(set = 1, binding = 1, std430) readonly buffer Clips { uvec4 clips[]; };

layout(push_constant) uniform Dispatch {
    // Both in `recipes`, which starts with the steps.
    uint first_job;
    uint first_extra;
    uint job_count;
    uint first_local;
    uint joint_count;
    uint slot_count;
    uint weight_count;
    uint place_count;
} dispatch;

const uint NONE = 0xffffffffu;

// The skeleton's table has an entry of four quads for each joint, and then for each slot of the palette. The first
// holds a joint's parent and its place in the clips, or a slot's joint. These are the other three.
mat3x4 rows_of(uint entry) {
    uint at = 4u * entry;
    return mat3x4(uintBitsToFloat(skeleton[at + 1u]), uintBitsToFloat(skeleton[at + 2u]), uintBitsToFloat(skeleton[at + 3u]));
}
