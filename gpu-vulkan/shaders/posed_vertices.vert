#version 450
#extension GL_GOOGLE_include_directive : require
// Writes each vertex to a buffer, morphed and skinned, in model space. Nothing is rasterised.
#include "rigwork/vertex.glsl"

layout(set = 3, binding = 0, std430) writeonly buffer Posed { vec4 posed[]; };

void main() {
    RigworkVertex vertex = rigwork_fetch();
    rigwork_morph(vertex);
    RigworkPose pose = rigwork_pose(vertex.normal);
    uint at = 2u * (rigwork_draw.first_posed_vertex + gl_VertexIndex);
    posed[at] = vec4(vec4(vertex.position, 1.0) * pose.matrix, 1.0);
    posed[at + 1u] = vec4(rigwork_has(RIGWORK_NORMALS) ? rigwork_unit(pose.normal) : vec3(0.0), 0.0);
    gl_Position = vec4(0.0);
    gl_PointSize = 1.0;
}
