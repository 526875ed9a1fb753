#version 450
#extension GL_GOOGLE_include_directive : require
// One joint's local matrix, or one morph weight, from a character's recipe. The arithmetic is that of anim/src/stages.
//
// An invocation takes its joint's translation, rotation and scale through the recipe's steps, one value at a time, and
// composes them. The quads that it reads hold:
//
//               x                 y                       z                       w
//     job       first matrix      first morph weight      first step              the counts of base samples and steps
//     sampled   clip              time                    weight                  its held root in the extras, or NONE
//     layer     kind of step      number of samples       weight                  its mask in the extras, or NONE
//     held      HELD_WEIGHT       0                       value                   the morph weight's index
//     track     number of keys    first word of times     whether it is a spline
#include "pose.glsl"

// The kinds of steps.
const uint OVERRIDE = 0u, ADDITIVE = 1u, ADDITIVE_FROM_REST = 2u, HELD_WEIGHT = 3u;
// The kinds of values. A morph weight behaves as a translation does.
const uint TRANSLATION = 0u, ROTATION = 1u, SCALE = 2u;

// One value of a pose.
struct Value {
    uint kind;
    // Its index among the values of a clip, and among the weights of a mask.
    uint index;
    uint in_mask;
    vec4 rest;
};

vec4 unit(vec4 rotation) {
    float length2 = dot(rotation, rotation);
    return length2 > 1e-30 ? rotation * inversesqrt(length2) : vec4(0.0, 0.0, 0.0, 1.0);
}

// `second` after `first`.
vec4 turn_after(vec4 second, vec4 first) {
    vec3 axis = second.w * first.xyz + first.w * second.xyz + cross(second.xyz, first.xyz);
    return vec4(axis, second.w * first.w - dot(second.xyz, first.xyz));
}

vec4 opposite(vec4 rotation) { return vec4(-rotation.xyz, rotation.w); }

// A rotation and its negative are the same, and only the one on the near side of another can be mixed with it.
vec4 near_to(vec4 reference, vec4 value, uint kind) {
    return kind == ROTATION && dot(reference, value) < 0.0 ? -value : value;
}

// `share` of a unit rotation's angle. A GPU's own trigonometry may be off in the fourth digit, so this takes the arc
// tangent of a quarter of the angle from Abramowitz and Stegun, 4.4.49, and the new tangent from a Pade approximant.
vec4 part_of_turn(vec4 rotation, float share) {
    // The axis, times the tangent of a quarter of the angle, the short way round.
    vec3 tangent = rotation.xyz / (rotation.w + (rotation.w < 0.0 ? -1.0 : 1.0));
    float x = dot(tangent, tangent);
    // The new quarter angle over that tangent, as a polynomial in its square.
    float high = -0.07528964 + x * (0.042909615 + x * (-0.016165737 + x * 0.0028662258));
    float over_tangent = share * (1.0 + x * (-0.33333145 + x * (0.19993551 + x * (-0.142089 + x * (0.10656264 + x * high)))));
    // The new tangent over the old is `above / below`.
    float quarter2 = over_tangent * over_tangent * x;
    float above = over_tangent * (1.0 - quarter2 * 10.0 / 105.0);
    float below = 1.0 + quarter2 * (quarter2 - 45.0) / 105.0;
    // The double-angle formulas give the rotation, which is not of unit length.
    return vec4(tangent * 2.0 * above * below, below * below - above * above * x);
}

uint clip_word(uint index) { return clips[index >> 2][index & 3u]; }
float key_time(uvec4 track, uint key) { return uintBitsToFloat(clip_word(track.y + key)); }
vec4 key_at(uint quad) { return uintBitsToFloat(clips[quad]); }

// Where a clip's track for a value starts, or zero.
uint track_of(uvec4 sampled, Value value) {
    return clip_word(sampled.x * (3u * dispatch.place_count + dispatch.weight_count) + value.index);
}

// How many keys lie at or before `time`. They are mostly evenly spaced, so a guess mostly ends the search.
uint keys_passed(uvec4 track, float time) {
    float start = key_time(track, 0u), end = key_time(track, track.x - 1u);
    if (time < start) return 0u;
    if (time >= end) return track.x;
    // The guess and the key after it narrow the range, and a binary search does the rest.
    uint guess = min(uint((time - start) / (end - start) * float(track.x - 1u)), track.x - 2u);
    uint low = 1u, high = track.x - 1u;
    if (key_time(track, guess) <= time) low = guess + 1u; else high = guess;
    if (key_time(track, guess + 1u) > time) high = min(high, guess + 1u);
    while (low < high) {
        uint middle = (low + high) / 2u;
        if (key_time(track, middle) <= time) low = middle + 1u; else high = middle;
    }
    return low;
}

// The weight of one end of a short arc: Eberly, "A Fast and Accurate Algorithm for Computing SLERP" (2011).
float slerp_weight(float fraction, float arc) {
    float linear = fraction * (1.0 - fraction * fraction) / 3.0;
    return fraction + arc * linear * (1.0 + arc * (0.4 - 0.1 * fraction * fraction));
}

// The value at `time` of the track that starts at the quad `start`.
vec4 interpolate(uint start, uint kind, float time) {
    uvec4 track = clips[start];
    uint keys = start + 1u;
    if (track.x == 1u && track.z == 0u) return key_at(keys);

    // The keys on either side. Before the first and after the last, both are the same.
    uint passed = keys_passed(track, time);
    uint from = max(passed, 1u) - 1u, to = min(passed, track.x - 1u);
    float span = key_time(track, to) - key_time(track, from);
    float fraction = from == to ? 0.0 : (time - key_time(track, from)) / span;

    if (track.z != 0u) {
        // The cubic Hermite spline of the glTF specification, appendix C.
        float bulge = span * fraction * (1.0 - fraction);
        vec4 first = key_at(keys + 3u * from + 1u);
        vec4 value = first + (key_at(keys + 3u * to + 1u) - first) * fraction * fraction * (3.0 - 2.0 * fraction);
        value += bulge * ((1.0 - fraction) * key_at(keys + 3u * from + 2u) - fraction * key_at(keys + 3u * to));
        return kind == ROTATION ? unit(value) : value;
    }

    // Linear, and for a rotation along the arc. `arc` is one less the cosine between the two.
    vec4 first = key_at(keys + from), second = near_to(first, key_at(keys + to), kind);
    if (kind != ROTATION) return first + (second - first) * fraction;
    float arc = 0.5 * dot(second - first, second - first);
    return first * slerp_weight(1.0 - fraction, arc) + second * slerp_weight(fraction, arc);
}

// A sample's value, with the root held in place if the character has root motion.
vec4 value_of(uvec4 sampled, uint track, Value value) {
    vec4 result = track == 0u ? value.rest : interpolate(track, value.kind, uintBitsToFloat(sampled.y));
    if (sampled.w == NONE) return result;
    uvec4 shift_place = recipes[dispatch.first_extra + sampled.w];
    if (value.index == 3u * shift_place.w + TRANSLATION) result.xyz -= uintBitsToFloat(shift_place.xyz);
    if (value.index != 3u * shift_place.w + ROTATION) return result;
    return turn_after(opposite(uintBitsToFloat(recipes[dispatch.first_extra + sampled.w + 1u])), result);
}

// `below`, after `amount` of what leads from `reference` to `sampled`.
vec4 add_on_top(vec4 below, vec4 reference, vec4 sampled, float amount, uint kind) {
    if (kind == TRANSLATION) return below + (sampled - reference) * amount;
    if (kind == ROTATION) return turn_after(below, part_of_turn(turn_after(opposite(unit(reference)), sampled), amount));
    // Nothing leads from a scale of zero to another.
    vec4 gain = mix((sampled - reference) / reference, vec4(0.0), lessThan(abs(reference), vec4(1e-37)));
    return below + below * gain * amount;
}

// Plays the layer at step `at` over `below`.
vec4 play_layer(vec4 below, uint at, Value value) {
    uvec4 layer = recipes[at];
    float amount = uintBitsToFloat(layer.z);
    if (layer.w != NONE) {
        amount *= uintBitsToFloat(recipes[dispatch.first_extra + layer.w + (value.in_mask >> 2)][value.in_mask & 3u]);
    }
    if (amount == 0.0) return below;

    // Where the clips that drive the value have more weight than one, they are scaled down.
    float driving = 0.0;
    for (uint index = at + 1u; index <= at + layer.y; index++) {
        if (track_of(recipes[index], value) != 0u) driving += uintBitsToFloat(recipes[index].z);
    }
    if (driving == 0.0) return below;
    amount /= max(driving, 1.0);

    // An override is a weighted mean with what lies below. Additive samples go on top, one after another.
    vec4 sum = below;
    if (layer.x == OVERRIDE) sum = (value.kind == ROTATION ? unit(below) : below) * (1.0 - amount * driving);
    for (uint index = at + 1u; index <= at + layer.y; index++) {
        uvec4 sampled = recipes[index];
        uint track = track_of(sampled, value);
        if (track == 0u) continue;
        float share = amount * uintBitsToFloat(sampled.z);
        vec4 own = value_of(sampled, track, value);
        if (layer.x == OVERRIDE) {
            sum += near_to(sum, own, value.kind) * share;
        } else {
            vec4 reference = layer.x == ADDITIVE ? interpolate(track, value.kind, 0.0) : value.rest;
            sum = add_on_top(sum, reference, own, share, value.kind);
        }
    }
    return sum;
}

// Takes one value through all the steps of a recipe.
vec4 follow_recipe(uvec4 job, Value value) {
    uint base_end = job.z + (job.w & 0xffffu), end = job.z + (job.w >> 16);

    // The base blend, which is the rest pose if it has no sample.
    vec4 sum = base_end == job.z ? value.rest : vec4(0.0);
    for (uint at = job.z; at < base_end; at++) {
        uvec4 sampled = recipes[at];
        sum += near_to(sum, value_of(sampled, track_of(sampled, value), value), value.kind) * uintBitsToFloat(sampled.z);
    }

    // The layers, each followed by its samples, and the held morph weights.
    for (uint at = base_end; at < end; at += 1u + recipes[at].y) {
        uvec4 step = recipes[at];
        if (step.x != HELD_WEIGHT) {
            sum = play_layer(sum, at, value);
        } else if (value.index == 3u * dispatch.place_count + step.w) {
            sum.x = uintBitsToFloat(step.z);
        }
    }
    return sum;
}

// The columns of the result are the transform's rows.
mat3x4 compose(vec3 translation, vec4 rotation, vec3 scale) {
    vec4 q = unit(rotation), twice = q + q;
    vec3 squares = q.xyz * twice.xyz, across = q.yzx * twice.zxy, about = q.w * twice.xyz;
    return mat3x4(
        vec3(1.0 - squares.y - squares.z, across.z - about.z, across.y + about.y) * scale, translation.x,
        vec3(across.z + about.z, 1.0 - squares.x - squares.z, across.x - about.x) * scale, translation.y,
        vec3(across.y - about.y, across.x + about.x, 1.0 - squares.x - squares.y) * scale, translation.z);
}

void main() {
    uint each = dispatch.joint_count + dispatch.weight_count;
    uint number = gl_GlobalInvocationID.x / each, joint = gl_GlobalInvocationID.x % each;
    if (number >= dispatch.job_count) return;
    uvec4 job = recipes[dispatch.first_job + number];

    // After the joints come the morph weights, which have one value where a joint has three.
    bool is_weight = joint >= dispatch.joint_count;
    uint weight = joint - dispatch.joint_count;
    uint place = is_weight ? dispatch.place_count : skeleton[4u * joint].y;
    mat3x4 values = is_weight ? mat3x4(0.0) : rows_of(joint);
    if (is_weight) values[0] = uintBitsToFloat(skeleton[4u * (dispatch.joint_count + dispatch.slot_count) + weight]);
    uint offset = is_weight ? weight : 0u;
    // A joint with no place in the clips has a fixed matrix where the others have their rest values.
    uint count = is_weight ? 1u : place == NONE ? 0u : 3u;
    for (uint kind = 0u; kind < count; kind++) {
        values[kind] = follow_recipe(job, Value(kind, 3u * place + kind + offset, place + offset, values[kind]));
    }

    if (is_weight) {
        weights[job.y + weight] = values[0].x;
    } else {
        mat3x4 local = place == NONE ? values : compose(values[TRANSLATION].xyz, values[ROTATION], values[SCALE].xyz);
        locals[dispatch.first_local + number * dispatch.joint_count + joint] = local;
    }
}
