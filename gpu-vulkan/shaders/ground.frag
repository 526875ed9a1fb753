#version 450
#extension GL_GOOGLE_include_directive : require
// A matte disc that fades into the background. Where it is clear, it still darkens the background with its shadows.
#include "rigwork/light.glsl"

layout(location = 0) in vec2 on_disc;
layout(location = 0) out vec4 target;

void main() {
    const vec3 UP = vec3(0.0, 1.0, 0.0);
    const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);
    vec4 disc = rigwork_frame.ground_disc, color = rigwork_frame.ground_color;
    vec3 position = disc.xyz + vec3(on_disc.x, 0.0, on_disc.y) * disc.w;
    vec3 ambient = rigwork_has(RIGWORK_ENVIRONMENT) ? rigwork_surroundings(UP, 1.0) : vec3(0.0);
    vec3 sun = rigwork_frame.sun_color * max(rigwork_frame.toward_sun.y, 0.0) / RIGWORK_PI;
    // The ground casts no shadow on itself, so its filter can be wide. Turning it from pixel to pixel hides the taps.
    float turn = 2.0 * RIGWORK_PI * fract(dot(gl_FragCoord.xy, vec2(0.75487767, 0.56984029)));
    vec3 sunlight = sun * rigwork_filter_shadow(position, 12, 0.0045 / rigwork_frame.shadow_texel, turn);
    vec3 light = ambient * rigwork_openness() + sunlight;
    float shade = 1.0 - (dot(light, LUMINANCE) + 1e-6) / (dot(ambient + sun, LUMINANCE) + 1e-6);
    float presence = 1.0 - smoothstep(0.15, 1.0, length(on_disc));
    target = vec4(rigwork_expose(color.rgb * light) * color.a, mix(shade, 1.0, color.a)) * presence * presence;
}
