#version 450
#extension GL_GOOGLE_include_directive : require
// Colours each instance from a table of the caller's, by its user id.
#include "rigwork/fragment.glsl"

layout(set = 3, binding = 0) uniform Swatches { vec4 swatches[2]; };

void main() {
    rigwork_write(swatches[rigwork_user_id()]);
}
