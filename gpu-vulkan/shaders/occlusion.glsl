// What both passes of ambient occlusion know of the scene: where the surface in each pixel is, relative to the eye.

layout(set = 0, binding = 0) uniform sampler2D depths;
layout(push_constant) uniform Occlusion {
    mat4 from_clip;
    float ground_height;
    float has_ground;
    // In metres; zero for a share of the picture's height.
    float radius;
    float strength;
} occlusion;

layout(location = 0) out float target;

// Each pixel of a square of this side samples in other directions, and the blur averages over such a square.
const int PATTERN = 4;

vec3 unproject(vec2 pixel, float depth) {
    vec4 point = occlusion.from_clip * vec4(pixel / vec2(textureSize(depths, 0)) * 2.0 - 1.0, depth, 1.0);
    return point.xyz / point.w;
}

// The surface in a pixel; w is 0 where there is none. The ground has no depth, so its plane is met here.
vec4 surface_in(ivec2 pixel) {
    vec2 centre = vec2(pixel) + 0.5;
    float depth = texelFetch(depths, clamp(pixel, ivec2(0), textureSize(depths, 0) - 1), 0).r;
    if (depth > 0.0) return vec4(unproject(centre, depth), 1.0);
    vec3 near = unproject(centre, 1.0), ray = unproject(centre, 0.5) - near;
    if (occlusion.has_ground == 0.0 || ray.y >= 0.0) return vec4(0.0);
    return vec4(near + ray * ((occlusion.ground_height - near.y) / ray.y), 1.0);
}

// The step to a neighbouring pixel's surface, taken on the side where that is nearer, so as not to cross an outline.
vec3 step_along(ivec2 pixel, ivec2 axis, vec3 position) {
    vec4 ahead = surface_in(pixel + axis), behind = surface_in(pixel - axis);
    vec3 forth = ahead.xyz - position, back = position - behind.xyz;
    return behind.w == 0.0 || (ahead.w != 0.0 && dot(forth, forth) < dot(back, back)) ? forth : back;
}

vec3 normal_in(ivec2 pixel, vec3 position) {
    vec3 down = normalize(step_along(pixel, ivec2(0, 1), position));
    vec3 normal = cross(down, normalize(step_along(pixel, ivec2(1, 0), position)));
    return normal * inversesqrt(max(dot(normal, normal), 1e-30));
}

// The metres that a pixel spans at the distance of `position`.
float pixel_width(ivec2 pixel, vec3 position) {
    vec2 centre = vec2(pixel) + 0.5, above = centre - vec2(0.0, textureSize(depths, 0).y);
    vec3 near = unproject(centre, 1.0), ray = unproject(centre, 0.5) - near;
    float along = dot(position - near, ray) / dot(ray, ray);
    // Measured over the picture's height, where rounding does not matter.
    vec3 other = mix(unproject(above, 1.0), unproject(above, 0.5), along);
    return distance(other, position) / float(textureSize(depths, 0).y);
}
