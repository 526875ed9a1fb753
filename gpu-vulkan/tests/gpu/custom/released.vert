#version 450
#extension GL_GOOGLE_include_directive : require
// Written against the first release's includes, with the names that its manual left out too. Do not bring it up to date.
#include "rigwork/vertex.glsl"

layout(location = 13) out vec2 of_pose;

void main() {
    RigworkInstance instance = rigwork_instances[rigwork_in_item.x];
    of_pose = vec2(rigwork_morph_weights[instance.weights], rigwork_palettes[instance.palette][2].w);

    RigworkVertex vertex = rigwork_fetch();
    rigwork_morph(vertex);
    RigworkPose pose = RigworkPose(mat3x4(0.0), vec3(0.0));
    rigwork_add_joint(pose, vertex.normal, instance.palette + rigwork_in_item.y, 1.0);
    vertex.position = vec4(vec4(vertex.position, 1.0) * pose.matrix, 1.0) * instance.placement - rigwork_eye();
    vertex.uv0 = rigwork_slot_uv(vertex, RIGWORK_SLOT_BASE_COLOR);
    rigwork_emit(vertex);
}
