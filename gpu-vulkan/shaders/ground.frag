#version 450
#extension GL_GOOGLE_include_directive : require
// A matte disc that fades into the background. Where it is clear, it still darkens the background with its shadows.
#include "rigwork/light.glsl"

layout(location = 0) in vec2 on_disc;
layout(location = 0) out vec4 target;

// In texels. The ground casts no shadow on itself, so its filter can be wide.
const vec2 BLUR_RANGE = vec2(1.2, 9.0);

void main() {
    const vec3 UP = vec3(0.0, 1.0, 0.0);
    const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);
    vec4 disc = rigwork_frame.ground_disc, color = rigwork_frame.ground_color;
    vec3 position = disc.xyz + vec3(on_disc.x, 0.0, on_disc.y) * disc.w;

    // The environment and the sun, with their shadows and without.
    vec3 ambient = rigwork_has(RIGWORK_ENVIRONMENT) ? rigwork_surroundings(UP, 1.0) : vec3(0.0);
    vec3 sun = rigwork_frame.sun_color * max(rigwork_frame.toward_sun.y, 0.0) / RIGWORK_PI;
    // Turning the filter from pixel to pixel hides its taps. The factors are those of Roberts' R2 sequence.
    float turn = 2.0 * RIGWORK_PI * fract(dot(gl_FragCoord.xy, vec2(0.75487767, 0.56984029)));
    RigworkShadowFilter blur = RigworkShadowFilter(12, turn, rigwork_frame.ground_blur, BLUR_RANGE);
    vec3 light = ambient * rigwork_openness() + sun * rigwork_filter_cascades(position, vec3(0.0), blur);
    vec3 unshadowed = ambient + sun;

    // The same for the punctual lights.
    if (rigwork_has(RIGWORK_LIGHTS)) {
        RigworkLightWalk walk = rigwork_lights_at(position);
        RigworkLight lamp;
        uint tile;
        while (rigwork_next_light(walk, lamp, tile)) {
            vec4 toward_light = rigwork_toward_light(lamp, position);
            vec3 arriving = lamp.color_cone_offset.rgb * toward_light.w * max(toward_light.y, 0.0) / RIGWORK_PI;
            light += arriving * rigwork_lit_in_tile(tile, position, vec3(0.0));
            unshadowed += arriving;
        }
    }

    // Where the disc is clear it is black, and as opaque as the share of the light that shadows take.
    float shade = 1.0 - (dot(light, LUMINANCE) + 1e-6) / (dot(unshadowed, LUMINANCE) + 1e-6);
    // It starts to fade near its middle, so that no edge shows.
    float presence = 1.0 - smoothstep(0.15, 1.0, length(on_disc));
    target = vec4(rigwork_expose(color.rgb * light) * color.a, mix(shade, 1.0, color.a)) * presence * presence;
}
