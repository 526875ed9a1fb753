#version 450
#extension GL_GOOGLE_include_directive : require
// The environment as the background: its own picture where it is sharp, and the prefiltered cube where it is blurred.
#include "rigwork/constants.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;
layout(set = 0, binding = 1) uniform samplerCube prefiltered;
// `rays` takes a point of the screen to a direction in the environment.
layout(push_constant) uniform Sky { mat3 rays; float brightness; float blur; } sky;

layout(location = 0) in vec2 on_screen;
layout(location = 0) out vec4 target;

const float PI = 3.14159265;

void main() {
    vec3 direction = normalize(sky.rays * vec3(on_screen, 1.0));
    vec2 uv = vec2(atan(direction.x, -direction.z) / (2.0 * PI) + 0.5, acos(clamp(direction.y, -1.0, 1.0)) / PI);
    // The level comes from the angle that a pixel spans, since `uv` jumps at the seam.
    float texels = length(dFdy(direction)) / PI * float(textureSize(picture, 0).y);
    vec3 sharp = textureLod(picture, uv, log2(texels)).rgb;

    // The cube's first level is coarser than the picture, which stands in for it.
    float level = sky.blur * float(RIGWORK_ENVIRONMENT_LEVELS - 1);
    vec3 blurred = textureLod(prefiltered, direction, level).rgb;
    target = vec4(min(mix(sharp, blurred, min(4.0 * level, 1.0)) * sky.brightness, 30000.0), 1.0);
}
