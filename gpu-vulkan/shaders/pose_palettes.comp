#version 450
#extension GL_GOOGLE_include_directive : require
// One matrix of one palette: the slot's offset, and then the local matrix of each joint from the slot's to the root.
#include "pose.glsl"

// `second` after `first`. The columns of a mat3x4 are a transform's rows.
mat3x4 after(mat3x4 second, mat3x4 first) {
    return mat4(first[0], first[1], first[2], vec4(0.0, 0.0, 0.0, 1.0)) * second;
}

void main() {
    uint job = gl_GlobalInvocationID.x / dispatch.slot_count, slot = gl_GlobalInvocationID.x % dispatch.slot_count;
    if (job >= dispatch.job_count) return;
    uint own_locals = dispatch.first_local + job * dispatch.joint_count;
    uint entry = dispatch.joint_count + slot;
    mat3x4 matrix = rows_of(entry);
    for (uint joint = skeleton[4u * entry].x; joint != NONE; joint = skeleton[4u * joint].x) {
        matrix = after(locals[own_locals + joint], matrix);
    }
    palettes[recipes[dispatch.first_job + job].x + slot] = matrix;
}
