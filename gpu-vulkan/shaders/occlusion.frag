#version 450
#extension GL_GOOGLE_include_directive : require
// How open each pixel's surface is: along a few directions on the screen, the highest horizon within a radius.
//
// Bavoil, Sainz and Dimitrov, "Image-Space Horizon-Based Ambient Occlusion" (2008).
#include "occlusion.glsl"

const int DIRECTIONS = 4;
const int STEPS = 5;
// The sine below which a horizon is taken for the facets of a curved surface.
const float FLAT = 0.1;
// The default radius and the largest one, as shares of the picture's height.
const float USUAL_REACH = 0.1;
const float MOST_REACH = 0.5;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 surface = surface_in(pixel);
    target = 1.0;
    if (surface.w == 0.0) return;

    // The radius in pixels. `width` is a pixel's in metres, and `height` the picture's in pixels.
    vec3 normal = normal_in(pixel, surface.xyz);
    float width = pixel_width(pixel, surface.xyz), height = float(textureSize(depths, 0).y);
    float reach = occlusion.radius > 0.0 ? min(occlusion.radius / width, MOST_REACH * height) : USUAL_REACH * height;

    // The pixel's place in the pattern turns its directions and staggers its steps, the latter by the golden ratio.
    int rank = pixel.x % PATTERN * PATTERN + pixel.y % PATTERN;
    float turn = (float(rank) + 0.5) / float(PATTERN * PATTERN), stagger = fract(float(rank) * 0.618034);
    float hidden = 0.0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        float angle = 6.2831853 * (float(direction) + turn) / float(DIRECTIONS);
        float horizon = 0.0;
        for (int index = 0; index < STEPS; index++) {
            // Steps are closer near the pixel, where contact is. The first clears the pixel itself.
            float share = (float(index) + stagger) / float(STEPS);
            vec2 away = vec2(cos(angle), sin(angle)) * mix(1.5, reach, share * share);
            vec4 other = surface_in(pixel + ivec2(round(away)));
            vec3 offset = other.xyz - surface.xyz;
            float span = max(length(offset), 1e-30);
            // How high that point stands over the surface's plane. It counts for less toward twice the radius.
            float sine = (dot(normal, offset) / span - FLAT) / (1.0 - FLAT);
            horizon = max(horizon, other.w * sine * (1.0 - smoothstep(0.5, 2.0, span / (reach * width))));
        }
        hidden += horizon;
    }
    target = pow(clamp(1.0 - hidden / float(DIRECTIONS), 1e-4, 1.0), 2.0 * occlusion.strength);
}
