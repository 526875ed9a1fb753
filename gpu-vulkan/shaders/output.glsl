// From the HDR target to the picture. Each sample is tone mapped before they are averaged, so that the edge of a
// highlight stays smooth, and the background is added after it, so that it comes out as it was given.
#include "rigwork/variant.glsl"
#include "rigwork/color.glsl"

layout(set = 0, binding = 0) uniform SCENE_SAMPLER scene;
layout(push_constant) uniform Background { vec4 centre; vec4 corner; vec4 origin; } background;

layout(location = 0) in vec2 on_screen;
layout(location = 0) out vec4 target;

vec3 displayed(vec3 light) {
    return rigwork_has(RIGWORK_OUTPUT_TONEMAP) ? rigwork_tonemap(light) : min(light, 1.0);
}

void main() {
    const int samples = int(rigwork_variant & 15u);
    bool transparent = rigwork_has(RIGWORK_OUTPUT_TRANSPARENT);

    // Average the samples. Over a transparent background, the tone map is for a colour without its alpha.
    vec4 sum = vec4(0.0);
    for (int index = 0; index < samples; index++) {
        vec4 texel = texelFetch(scene, ivec2(gl_FragCoord.xy - background.origin.xy), index);
        float coverage = transparent ? max(texel.a, 1e-4) : 1.0;
        sum += vec4(displayed(texel.rgb / coverage) * coverage, texel.a);
    }
    sum /= float(samples);

    // Put the background behind it, or give it straight alpha.
    vec3 behind = mix(background.centre.rgb, background.corner.rgb, rigwork_vignette(on_screen));
    vec3 color = clamp(transparent ? sum.rgb / max(sum.a, 1e-4) : sum.rgb + behind * (1.0 - sum.a), 0.0, 1.0);
    if (rigwork_has(RIGWORK_OUTPUT_ENCODE)) color = rigwork_encode_srgb(color);
    // Noise of under one step hides the bands of a gradient. Its strength, in `centre.a`, is zero for a flat colour.
    color += (fract(dot(gl_FragCoord.xy, vec2(0.75487767, 0.56984029))) - 0.5) * background.centre.a;
    // Such a target will encode it once more.
    if (rigwork_has(RIGWORK_OUTPUT_SRGB_TARGET)) color = rigwork_decode_srgb(max(color, 0.0));
    target = vec4(color, transparent ? sum.a : 1.0);
}
