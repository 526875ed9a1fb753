// Tone mapping and the sRGB curve.
#ifndef RIGWORK_COLOR
#define RIGWORK_COLOR

// Khronos PBR Neutral (https://github.com/KhronosGroup/ToneMapping), from the equations of its specification.
vec3 rigwork_tonemap(vec3 color) {
    const float FRESNEL = 0.04;
    const float KNEE = 0.8 - FRESNEL;
    const float DESATURATION = 0.15;
    // Take away what a non-metal reflects, easing in so that black stays black.
    float darkest = min(min(color.r, color.g), min(color.b, 2.0 * FRESNEL));
    color -= darkest - darkest * darkest / (4.0 * FRESNEL);
    // Below the knee the peak is held at it, which makes the rest an identity.
    float peak = max(max(color.r, color.g), max(color.b, KNEE));
    float squeezed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    // The more a highlight was squeezed, the whiter it gets.
    float saturation = 1.0 / (DESATURATION * (peak - squeezed) + 1.0);
    return mix(vec3(squeezed), color * (squeezed / peak), saturation);
}

vec3 rigwork_encode_srgb(vec3 linear) {
    return mix(linear * 12.92, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, greaterThan(linear, vec3(0.0031308)));
}

vec3 rigwork_decode_srgb(vec3 encoded) {
    return mix(encoded / 12.92, pow((encoded + 0.055) / 1.055, vec3(2.4)), greaterThan(encoded, vec3(0.04045)));
}

// How far a background has gone from its centre's colour to its corners', at a point of the picture from -1 to 1.
float rigwork_vignette(vec2 on_screen) {
    return smoothstep(0.0, 1.5, length(on_screen));
}

#endif
