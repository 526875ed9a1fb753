// The sheen of cloth: Conty Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF" (2017).
#ifndef RIGWORK_SHEEN
#define RIGWORK_SHEEN

#include "light.glsl"

// Below this the lobe is narrower than a pixel, and its power overflows.
const float RIGWORK_LEAST_SHEEN_ROUGHNESS = 0.07;

// The paper's fit of how much the fibres hide each other, which mirrors its curve about a cosine of one half.
float rigwork_fibre_shadowing(float cosine, float alpha) {
    float smoothness = (1.0 - alpha) * (1.0 - alpha);
    vec3 bend = mix(vec3(21.5473, 3.82987, 0.19823), vec3(25.3245, 3.32435, 0.16801), smoothness);
    vec2 line = mix(vec2(-1.97760, -4.32054), vec2(-1.27393, -4.85967), smoothness);
    vec2 at = vec2(max(min(cosine, 1.0 - cosine), 1e-9), 0.5);
    vec2 curve = bend.x / (1.0 + bend.y * pow(at, bend.zz)) + line.x * at + line.y;
    return exp(cosine < 0.5 ? curve.x : 2.0 * curve.y - curve.x);
}

// The BRDF of white fibres, from the cosines between the normal and the light, the eye and their halfway.
float rigwork_fibres(float roughness, float light, float eye, float facet) {
    roughness = max(roughness, RIGWORK_LEAST_SHEEN_ROUGHNESS);
    float alpha = roughness * roughness;
    float distribution = (2.0 + 1.0 / alpha) * pow(max(1.0 - facet * facet, 1e-9), 0.5 / alpha) / (2.0 * RIGWORK_PI);
    float hidden = rigwork_fibre_shadowing(light, alpha) + rigwork_fibre_shadowing(eye, alpha);
    return distribution * min(1.0 / max(4.0 * light * eye * (1.0 + hidden), 1e-6), 1.0);
}

// The share of an even light that white fibres reflect. Its root is a cubic in the roots of both arguments, fitted by
// least squares to the integral of the BRDF; the mean error is under 0.01.
float rigwork_sheen_albedo(float roughness, float facing) {
    const mat4 FIT = mat4(
        2.4869, -8.2503, 4.4326, 2.1284,
        -5.0094, 29.7755, -30.3352, 1.2715,
        5.3668, -38.9537, 53.4268, -12.8141,
        -1.7819, 16.8852, -27.7786, 9.5568);
    float x = sqrt(facing), y = sqrt(max(roughness, 0.1));
    float root = clamp(dot(vec4(1.0, x, x * x, x * x * x), FIT * vec4(1.0, y, y * y, y * y * y)), 0.0, 1.0);
    return root * root;
}

#endif
