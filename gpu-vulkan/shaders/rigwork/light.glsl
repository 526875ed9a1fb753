// How a surface reflects the sun, punctual lights and the environment.
//
// The BRDF is Appendix B of the glTF 2.0 specification. Image-based light follows Karis, "Real Shading in Unreal
// Engine 4" (2013), with his fit of the split sum from "Physically Based Shading on Mobile" (2014), and Fdez-Aguera,
// "A Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting" (2019).
#ifndef RIGWORK_LIGHT
#define RIGWORK_LIGHT

#include "bindings.glsl"
#include "clusters.glsl"
#include "color.glsl"
#include "shadow.glsl"

layout(set = 0, binding = 6) uniform samplerCube rigwork_environment;
layout(set = 0, binding = 8) uniform sampler2D rigwork_ambient_occlusion_map;

const float RIGWORK_PI = 3.14159265;
// What a non-metal with an index of refraction of 1.5 reflects head on.
const float RIGWORK_DIELECTRIC = 0.04;

struct RigworkSurface {
    vec3 position;        // Along the world's axes, relative to rigwork_eye().
    vec3 normal;          // In world space, after normal mapping, reversed on back faces.
    vec3 geometry_normal; // The same before normal mapping.
    vec4 base_color;      // Linear, with straight alpha.
    float metallic;
    float roughness;
    float occlusion;
    vec3 emissive;
};

vec3 rigwork_toward_eye(vec3 position) {
    return rigwork_frame.orthographic != 0.0 ? rigwork_frame.backward : rigwork_unit(-position);
}

// A perfect mirror would reflect a point of light in no pixel at all.
const float RIGWORK_LEAST_ROUGHNESS = 0.0525;

// GGX with height-correlated masking, from the cosines between the normal and the light, the eye and their halfway.
float rigwork_microfacets(float roughness, float light, float eye, float facet) {
    roughness = max(roughness, RIGWORK_LEAST_ROUGHNESS);
    float alpha2 = roughness * roughness * roughness * roughness;
    float spread = facet * facet * (alpha2 - 1.0) + 1.0;
    float distribution = alpha2 / (RIGWORK_PI * spread * spread);
    float masking = light * sqrt(mix(eye * eye, 1.0, alpha2)) + eye * sqrt(mix(light * light, 1.0, alpha2));
    return distribution * 0.5 / max(masking, 1e-6);
}

// How far reflectance has risen from its value head on to that at the horizon.
float rigwork_schlick(float cosine) {
    float grazing = 1.0 - clamp(cosine, 0.0, 1.0);
    return grazing * grazing * grazing * grazing * grazing;
}

// The share of a light's illuminance that leaves toward the eye.
vec3 rigwork_reflect(RigworkSurface surface, vec3 toward_eye, vec3 toward_light) {
    vec3 halfway = rigwork_unit(toward_eye + toward_light);
    float light = clamp(dot(surface.normal, toward_light), 0.0, 1.0);
    float eye = clamp(dot(surface.normal, toward_eye), 0.0, 1.0);
    float facet = clamp(dot(surface.normal, halfway), 0.0, 1.0);
    float specular = rigwork_microfacets(surface.roughness, light, eye, facet);
    float schlick = rigwork_schlick(dot(toward_eye, halfway));
    vec3 color = surface.base_color.rgb;
    vec3 dielectric = mix(color / RIGWORK_PI, vec3(specular), mix(RIGWORK_DIELECTRIC, 1.0, schlick));
    vec3 metal = mix(color, vec3(1.0), schlick) * specular;
    return mix(dielectric, metal, surface.metallic) * light;
}

// The direction toward a light, and in w the share of its intensity that reaches `position`.
vec4 rigwork_toward_light(RigworkLight light, vec3 position) {
    vec3 toward_light = -light.direction_cone_scale.xyz;
    float falloff = 1.0;
    // The inverse of the squared range; negative for a directional light.
    float inverse_range2 = light.position_range.w;
    if (inverse_range2 >= 0.0) {
        // The inverse square, faded out toward the range and across the edge of a spot's cone.
        vec3 offset = light.position_range.xyz - position;
        float distance2 = max(dot(offset, offset), 1e-12);
        float reach = distance2 * inverse_range2;
        vec3 along = offset * inversesqrt(distance2);
        float on_axis = dot(toward_light, along);
        float cone = clamp(on_axis * light.direction_cone_scale.w + light.color_cone_offset.w, 0.0, 1.0);
        falloff = clamp(1.0 - reach * reach, 0.0, 1.0) * cone * cone / distance2;
        toward_light = along;
    }
    return vec4(toward_light, falloff);
}

vec3 rigwork_punctual(RigworkSurface surface, vec3 toward_eye, RigworkLight light) {
    vec4 toward_light = rigwork_toward_light(light, surface.position);
    return rigwork_reflect(surface, toward_eye, toward_light.xyz) * light.color_cone_offset.rgb * toward_light.w;
}

// At roughness 1 the filter is a cosine lobe, so that level is also the diffuse light.
vec3 rigwork_surroundings(vec3 direction, float roughness) {
    vec2 turn = rigwork_frame.environment_turn;
    direction.xz = vec2(turn.x * direction.x - turn.y * direction.z, turn.y * direction.x + turn.x * direction.z);
    float level = roughness * (rigwork_frame.environment_levels - 1.0);
    return textureLod(rigwork_environment, direction, level).rgb * rigwork_frame.environment_intensity;
}

// The share of the environment that nearby things leave open to this pixel.
float rigwork_openness() {
    if (!rigwork_uses(RIGWORK_FEATURE_AMBIENT_OCCLUSION)) return 1.0;
    return texelFetch(rigwork_ambient_occlusion_map, ivec2(gl_FragCoord.xy), 0).r;
}

// What one bounce reflects of an even environment: x times the reflectance head on, and y times that at the horizon.
vec2 rigwork_split_sum(float roughness, float facing) {
    vec4 fit = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    return vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * facing)) * fit.x + fit.y) + fit.zw;
}

// What the later bounces add to `single`.
vec3 rigwork_later_bounces(vec3 single, vec3 head_on, vec2 split) {
    float lost = 1.0 - split.x - split.y;
    // Schlick's term, averaged over the hemisphere. The bounces are a geometric series in what each loses.
    vec3 average = mix(head_on, vec3(1.0), 1.0 / 21.0);
    return single * average * lost / (1.0 - average * lost);
}

// The environment in a mirror of this roughness, whose lobe leans from the mirror direction toward the normal.
vec3 rigwork_mirrored(vec3 normal, vec3 toward_eye, float roughness) {
    return rigwork_surroundings(mix(reflect(-toward_eye, normal), normal, roughness * roughness), roughness);
}

// What a surface with no layers reflects of the environment. What its mirror-like bounces leave is scattered.
vec3 rigwork_ambient(RigworkSurface surface, vec3 toward_eye) {
    vec2 split = rigwork_split_sum(surface.roughness, clamp(dot(surface.normal, toward_eye), 0.0, 1.0));
    vec3 head_on = mix(vec3(RIGWORK_DIELECTRIC), surface.base_color.rgb, surface.metallic);
    vec3 single = max(head_on * split.x + split.y, 0.0);
    vec3 multiple = rigwork_later_bounces(single, head_on, split);
    vec3 diffuse = surface.base_color.rgb * (1.0 - surface.metallic) * (1.0 - single - multiple);
    vec3 light = single * rigwork_mirrored(surface.normal, toward_eye, surface.roughness)
        + (multiple + diffuse) * rigwork_surroundings(surface.normal, 1.0);
    return light * surface.occlusion * rigwork_openness();
}

// All the light that leaves a surface with no layers toward the eye, before exposure.
vec3 rigwork_light(RigworkSurface surface) {
    vec3 toward_eye = rigwork_toward_eye(surface.position);
    vec3 sun = rigwork_frame.sun_color * rigwork_sunlit(surface.position, surface.geometry_normal);
    vec3 light = surface.emissive + sun * rigwork_reflect(surface, toward_eye, rigwork_frame.toward_sun);
    if (rigwork_has(RIGWORK_ENVIRONMENT)) light += rigwork_ambient(surface, toward_eye);
    if (rigwork_has(RIGWORK_LIGHTS)) {
        RigworkLightWalk walk = rigwork_lights_at(surface.position);
        RigworkLight lamp;
        uint tile;
        while (rigwork_next_light(walk, lamp, tile)) {
            float lit = rigwork_lit_in_tile(tile, surface.position, surface.geometry_normal);
            light += rigwork_punctual(surface, toward_eye, lamp) * lit;
        }
    }
    return light;
}

// Applies exposure, and the tone map where no later pass does. The result fits a half-float target.
vec3 rigwork_expose(vec3 light) {
    vec3 exposed = clamp(light * rigwork_frame.exposure, 0.0, 30000.0);
    return rigwork_has(RIGWORK_TONEMAP) ? rigwork_tonemap(exposed) : exposed;
}

#endif
