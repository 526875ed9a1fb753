// The members of a material, which bindings.glsl declares twice: as a uniform block, and as an instance's copy.
vec4 base_color;
vec3 emissive;
float alpha_cutoff;
float metallic;
float roughness;
float normal_scale;
float occlusion_strength;
// Two rows of an affine transform for each slot. The first row's w is the UV set.
vec4 uv_rows[2 * RIGWORK_SLOT_COUNT];
uint rank;
// What follows is only written for a material whose features read it.
vec4 cutoff_shifts[RIGWORK_CUTOFF_LEVELS / 4];
float first_dithered_level;
vec3 specular_color;
float specular;
vec3 sheen_color;
float sheen_roughness;
vec3 attenuation_color;
float attenuation_distance;
vec3 diffuse_transmission_color;
float diffuse_transmission;
float ior;
float clearcoat;
float clearcoat_roughness;
float clearcoat_normal_scale;
float iridescence;
float iridescence_ior;
float iridescence_thickness_min;
float iridescence_thickness_max;
float anisotropy;
float anisotropy_rotation;
float transmission;
float thickness;
float dispersion;
// The four UV sets that go to the fragment stage for the layers. Here a first row's w picks one of them.
uvec4 layer_uv_sets;
vec4 layer_uv_rows[2 * RIGWORK_LAYER_SLOT_COUNT];
