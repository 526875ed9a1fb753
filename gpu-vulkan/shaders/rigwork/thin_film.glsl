// The reflectance of a thin film over a base, whose two reflections interfere.
//
// Belcour and Barla, "A Practical Extension to Microfacet Theory for the Modeling of Varying Iridescence" (2017), with
// the simplifications of KHR_materials_iridescence: Schlick's Fresnel term, no polarisation, and two harmonics.
#ifndef RIGWORK_THIN_FILM
#define RIGWORK_THIN_FILM

#include "light.glsl"

// The eye's answer, in linear sRGB, to fringes of this path difference in nanometres. The paper fits the Fourier
// transforms of the CIE curves with Gaussians: one each for X, Y and Z, and in w a second for X.
vec3 rigwork_fringe_color(float path) {
    // In units of nanometres, with each height divided by the integral of the Y curve.
    const vec4 HEIGHT = vec4(0.846590, 1.000222, 1.001122, 0.153868);
    const vec4 FREQUENCY = vec4(1.6810e-3, 1.7953e-3, 2.2084e-3, 2.2399e-3);
    const vec4 VARIANCE = vec4(4.3278e-9, 9.3046e-9, 6.6121e-9, 4.5282e-9);
    const mat3 SRGB_ROWS =
        mat3(3.2404542, -1.5371385, -0.4985314, -0.9692660, 1.8760108, 0.0415560, 0.0556434, -0.2040259, 1.0572252);
    float phase = 2.0 * RIGWORK_PI * path;
    vec4 lobes = HEIGHT * cos(FREQUENCY * phase) * exp(-VARIANCE * phase * phase);
    return vec3(lobes.x + lobes.w, lobes.yz) * SRGB_ROWS;
}

// `head_on` is the bare base's reflectance, and `facing` the cosine between the normal and the eye.
vec3 rigwork_thin_film(vec3 head_on, float film_ior, float thickness, float facing) {
    // Snell's law gives the angle in the film, and with it the extra path of the second reflection.
    float inside = sqrt(max(1.0 - (1.0 - facing * facing) / (film_ior * film_ior), 0.0));
    float path = 2.0 * film_ior * thickness * inside;

    // The reflectances of the film's top and bottom.
    float top_amplitude = (film_ior - 1.0) / (film_ior + 1.0);
    float top = mix(top_amplitude * top_amplitude, 1.0, rigwork_schlick(facing));
    vec3 root = sqrt(clamp(head_on, 0.0, 0.9999));
    vec3 base_ior = (1.0 + root) / (1.0 - root);
    vec3 bottom_amplitude = (base_ior - film_ior) / (base_ior + film_ior);
    vec3 bottom = mix(bottom_amplitude * bottom_amplitude, vec3(1.0), rigwork_schlick(inside));

    // All the bounces, summed without interference.
    vec3 round_trip = clamp(top * bottom, 1e-5, 0.9999);
    vec3 emerging = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);

    // The fringes. A base that is denser than the film shifts each round trip by half a wave, which flips its sign.
    vec3 ratio = sqrt(round_trip) * mix(vec3(-1.0), vec3(1.0), lessThan(base_ior, vec3(film_ior)));
    vec3 fringes = ratio * (rigwork_fringe_color(path) + ratio * rigwork_fringe_color(2.0 * path));
    return max(top + emerging + 2.0 * (emerging - (1.0 - top)) * fringes, 0.0);
}

#endif
