#version 450
#extension GL_GOOGLE_include_directive : require
// Averages away the pattern of the first pass, over the pixels whose surfaces lie in this one's plane.
#include "occlusion.glsl"

layout(set = 0, binding = 1) uniform sampler2D patterned;

// How far off that plane a surface still counts, in pixels' widths.
const float TOLERANCE = 3.0;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 surface = surface_in(pixel);
    target = 1.0;
    if (surface.w == 0.0) return;
    vec3 normal = normal_in(pixel, surface.xyz);
    float tolerance = TOLERANCE * pixel_width(pixel, surface.xyz);
    vec2 sum = vec2(0.0);
    for (int index = 0; index < PATTERN * PATTERN; index++) {
        ivec2 at = pixel + ivec2(index % PATTERN, index / PATTERN) - PATTERN / 2;
        at = clamp(at, ivec2(0), textureSize(depths, 0) - 1);
        vec4 other = surface_in(at);
        float weight = other.w * step(abs(dot(normal, other.xyz - surface.xyz)), tolerance);
        sum += vec2(texelFetch(patterned, at, 0).r, 1.0) * weight;
    }
    if (sum.y > 0.0) target = sum.x / sum.y;
}
