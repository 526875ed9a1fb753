// Rigwork: 3D models, animation and crowds. Made by scripts/c-header; do not edit. MIT OR Apache-2.0.
//
// Results   Every call that can fail returns a RigworkResult, and rigwork_last_error gives the message.
// Handles   Whoever creates or loads an object owns its handle, and gives it up with the matching destroy call, in any
//           order. A zeroed handle is null. One that is null, destroyed or of another kind gives RIGWORK_ERROR_HANDLE.
// Threads   Any thread may use any handle, and several may read one. A call never waits for an object that another is
//           changing: it gives RIGWORK_ERROR_BUSY.
// Pointers  Each is null, or valid during the call for the count beside it, and no output overlaps another argument. None
//           is kept. Text is UTF-8 and ends in a zero. Null is an error, but for options and where a call allows it.
// Structs   One that starts with `size` may grow. Start from RIGWORK_STRUCT(Type), whose zeros mean the defaults.
// Lists     A call with a `capacity` writes what fits and the whole `count`, and gives RIGWORK_ERROR_NO_ROOM if that is more.
// Space     As in glTF: right-handed, +Y up, metres, radians, seconds, linear colours.

#ifndef RIGWORK_H
#define RIGWORK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A zeroed struct with its size set: `RigworkModelInfo info = RIGWORK_STRUCT(RigworkModelInfo);`
#ifdef __cplusplus
#define RIGWORK_STRUCT(Type) ([] { Type value{}; value.size = sizeof(Type); return value; }())
#else
#define RIGWORK_STRUCT(Type) ((Type){.size = sizeof(Type)})
#endif

// In place of an index: none.
#define RIGWORK_NONE 4294967295

// What a name is looked up among. Any node can be taken as a bone, and a parameter is one of an animator's graph.
#define RIGWORK_NAMED_NODE 0

#define RIGWORK_NAMED_CLIP 1

#define RIGWORK_NAMED_MATERIAL 2

#define RIGWORK_NAMED_MORPH 3

#define RIGWORK_NAMED_PARAMETER 4

// How a mesh's corners form shapes.
#define RIGWORK_MODE_TRIANGLES 0

#define RIGWORK_MODE_TRIANGLE_STRIP 1

#define RIGWORK_MODE_TRIANGLE_FAN 2

#define RIGWORK_MODE_LINES 3

#define RIGWORK_MODE_LINE_STRIP 4

#define RIGWORK_MODE_LINE_LOOP 5

#define RIGWORK_MODE_POINTS 6

// What a material's alpha means.
#define RIGWORK_ALPHA_OPAQUE 0

#define RIGWORK_ALPHA_MASK 1

#define RIGWORK_ALPHA_BLEND 2

// A material's textures.
#define RIGWORK_TEXTURE_BASE_COLOR 0

#define RIGWORK_TEXTURE_METALLIC_ROUGHNESS 1

#define RIGWORK_TEXTURE_NORMAL 2

#define RIGWORK_TEXTURE_OCCLUSION 3

#define RIGWORK_TEXTURE_EMISSIVE 4

// What a channel drives, with 3, 4, 3 numbers a key, or one for each morph target.
#define RIGWORK_PROPERTY_TRANSLATION 0

#define RIGWORK_PROPERTY_ROTATION 1

#define RIGWORK_PROPERTY_SCALE 2

#define RIGWORK_PROPERTY_MORPH_WEIGHTS 3

// How a channel moves between keys. A cubic key is an in-tangent, a value and an out-tangent.
#define RIGWORK_INTERPOLATION_LINEAR 0

#define RIGWORK_INTERPOLATION_STEP 1

#define RIGWORK_INTERPOLATION_CUBIC 2

// What lies outside a texture.
#define RIGWORK_WRAP_REPEAT 0

#define RIGWORK_WRAP_MIRROR 1

#define RIGWORK_WRAP_CLAMP 2

// What a clip does at its end.
#define RIGWORK_LOOP_REPEAT 0

#define RIGWORK_LOOP_ONCE 1

#define RIGWORK_LOOP_PING_PONG 2

// How a layer joins those below: it replaces them, or adds how its clips differ from their first frame or from rest.
#define RIGWORK_BLEND_OVERRIDE 0

#define RIGWORK_BLEND_ADDITIVE 1

#define RIGWORK_BLEND_ADDITIVE_FROM_REST 2

// What happened in the last advance: a clip passed a marker, looped or ended, or a graph entered or left a state.
#define RIGWORK_EVENT_MARKER 0

#define RIGWORK_EVENT_LOOP 1

#define RIGWORK_EVENT_END 2

#define RIGWORK_EVENT_ENTER 3

#define RIGWORK_EVENT_LEAVE 4

#if defined(RIGWORK_VULKAN)
// What a pass draws: everything; the same in two steps, with room for the engine's sky between; or depth alone.
#define RIGWORK_PASS_COLOR 0
#endif

#if defined(RIGWORK_VULKAN)
#define RIGWORK_PASS_OPAQUE 1
#endif

#if defined(RIGWORK_VULKAN)
#define RIGWORK_PASS_BLENDED 2
#endif

#if defined(RIGWORK_VULKAN)
#define RIGWORK_PASS_DEPTH 3
#endif

// How a call went. After anything but RIGWORK_OK, rigwork_last_error says why. More codes may be added.
enum RigworkResult
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    RIGWORK_OK = 0,
    // A handle or an instance is null, of another kind, or was destroyed.
    RIGWORK_ERROR_HANDLE = 1,
    // An argument or a file breaks the rules.
    RIGWORK_ERROR_INVALID = 2,
    // A name or an index names nothing.
    RIGWORK_ERROR_NOT_FOUND = 3,
    // A file could not be read or written.
    RIGWORK_ERROR_IO = 4,
    // This build, or this device, cannot do it.
    RIGWORK_ERROR_UNSUPPORTED = 5,
    // A file is past a limit, or the device is out of memory.
    RIGWORK_ERROR_LIMIT = 6,
    // The caller's array is too short. The count that it needs has been written.
    RIGWORK_ERROR_NO_ROOM = 7,
    // The model was disposed.
    RIGWORK_ERROR_DISPOSED = 8,
    // Another call is using the object, on another thread or around a callback.
    RIGWORK_ERROR_BUSY = 9,
    // There is no Vulkan device, or it failed.
    RIGWORK_ERROR_DEVICE = 10,
    // A fault in Rigwork. The objects that the call was changing can only be destroyed.
    RIGWORK_ERROR_PANIC = 11,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RigworkResult RigworkResult;
#else
typedef int32_t RigworkResult;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Meshes, materials, images, skins, clips and a tree of nodes. It is drawn through instances in a scene.
//
// What its calls point at is read in place, and lasts until the model is edited or destroyed.
typedef struct RigworkModel {
    uint64_t bits;
} RigworkModel;

typedef struct RigworkVec3 {
    float x;
    float y;
    float z;
} RigworkVec3;

// An axis-aligned box. An empty one has its minimum above its maximum.
typedef struct RigworkBounds {
    struct RigworkVec3 min;
    struct RigworkVec3 max;
} RigworkBounds;

typedef struct RigworkModelInfo {
    size_t size;
    uint32_t node_count;
    uint32_t mesh_count;
    uint32_t material_count;
    uint32_t image_count;
    uint32_t skin_count;
    uint32_t clip_count;
    uint32_t warning_count;
    // Levels of detail, the original included.
    uint32_t level_count;
    // How many matrices one pose has.
    uint32_t palette_length;
    // How many morph weights one pose has.
    uint32_t weight_count;
    struct RigworkBounds bounds;
} RigworkModelInfo;

// UTF-8 that belongs to the object which gave it. It does not end in a zero: print it with "%.*s".
typedef struct RigworkString {
    const char *data;
    size_t length;
} RigworkString;

typedef struct RigworkClipInfo {
    size_t size;
    struct RigworkString name;
    // In seconds.
    float duration;
} RigworkClipInfo;

// Something that was repaired or left out while loading. The file and the place may be empty.
typedef struct RigworkWarningInfo {
    size_t size;
    struct RigworkString file;
    struct RigworkString place;
    struct RigworkString message;
} RigworkWarningInfo;

typedef struct RigworkLodOptions {
    size_t size;
    // The most levels, the original included; 4 by default.
    uint32_t level_count;
    // The share of the triangles that each level keeps of the one before.
    float ratio;
    // The most that a level may stray, as a share of the model's size.
    float max_error;
} RigworkLodOptions;

typedef struct RigworkSaveOptions {
    size_t size;
    // Quantises and encodes geometry and clips.
    bool compress;
} RigworkSaveOptions;

// Collects the pieces of a model, and copies what it is given. Indices count up from zero for each kind of piece, and
// are checked only by rigwork_builder_build. A name may be null.
typedef struct RigworkBuilder {
    uint64_t bits;
} RigworkBuilder;

// The arrays are as in RigworkMeshInfo, and all but the positions may be null.
typedef struct RigworkNewMesh {
    size_t size;
    const char *name;
    size_t vertex_count;
    size_t index_count;
    const uint32_t *indices;
    const float *positions;
    const float *normals;
    const float *tangents;
    const float *colors;
    const float *uvs;
    // Four a vertex.
    const uint16_t *joints;
    // Four a vertex.
    const float *weights;
    size_t morph_target_count;
    // Three numbers a vertex, for one target after another.
    const float *morph_offsets;
    // A RIGWORK_MODE constant.
    uint32_t mode;
} RigworkNewMesh;

// Which image goes in one of a material's textures.
typedef struct RigworkNewTexture {
    // A RIGWORK_TEXTURE constant.
    uint32_t texture;
    uint32_t image;
} RigworkNewTexture;

// The fields are as in RigworkMaterialInfo. Here zero is no default, but for the cutoff's of 0.5.
typedef struct RigworkNewMaterial {
    size_t size;
    const char *name;
    size_t texture_count;
    const struct RigworkNewTexture *textures;
    float base_color[4];
    float emissive[3];
    float metallic;
    float roughness;
    uint32_t alpha_mode;
    float alpha_cutoff;
    bool double_sided;
    bool unlit;
} RigworkNewMaterial;

// A rotation. It is normalised when given.
typedef struct RigworkQuat {
    float x;
    float y;
    float z;
    float w;
} RigworkQuat;

// Scales, then rotates, then translates.
typedef struct RigworkTransform {
    struct RigworkVec3 translation;
    struct RigworkQuat rotation;
    struct RigworkVec3 scale;
} RigworkTransform;

// The top three rows of an affine matrix that multiplies column vectors. The translation is the last column.
typedef struct RigworkMatrix {
    float rows[3][4];
} RigworkMatrix;

// The keys of one property of one node.
typedef struct RigworkNewChannel {
    uint32_t node;
    // A RIGWORK_PROPERTY constant.
    uint32_t property;
    // A RIGWORK_INTERPOLATION constant.
    uint32_t interpolation;
    size_t key_count;
    // Seconds, never decreasing.
    const float *times;
    size_t value_count;
    const float *values;
} RigworkNewChannel;

// A file's content, as a RigworkReadFile gives it.
typedef struct RigworkFile {
    const uint8_t *bytes;
    size_t length;
} RigworkFile;

// Fills `file` and returns true, or returns false if there is no such file. The bytes are copied before it is called
// again and before the load returns. It must not throw.
typedef bool (*RigworkReadFile)(void *user, const char *path, struct RigworkFile *file);

typedef struct RigworkLoadOptions {
    size_t size;
    // Reads every file in place of the disk.
    RigworkReadFile read_file;
    // Passed to `read_file`.
    void *user;
    // A folder outside which nothing is read from disk. Set it for strangers' files.
    const char *root;
    // The most bytes of geometry, keys and decoded images together; 16 GiB by default.
    uint64_t max_decoded_bytes;
    // The longest side of an image; 16,384 by default.
    uint32_t max_image_side;
    // Makes the first warning an error.
    bool strict;
    // Decodes images now, and not when they are first needed.
    bool decode_images;
} RigworkLoadOptions;

// The core of a glTF material. Colours are linear, and each factor multiplies its texture.
typedef struct RigworkMaterialInfo {
    size_t size;
    struct RigworkString name;
    float base_color[4];
    // With its strength multiplied in.
    float emissive[3];
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    // A RIGWORK_ALPHA constant.
    uint32_t alpha_mode;
    float alpha_cutoff;
    bool double_sided;
    bool unlit;
} RigworkMaterialInfo;

typedef struct RigworkTextureInfo {
    size_t size;
    // RIGWORK_NONE if the material has no such texture.
    uint32_t image;
    uint32_t uv_set;
    // Two rows that multiply (u, v, 1).
    float uv_transform[2][3];
    // RIGWORK_WRAP constants, along U and V.
    uint32_t wrap[2];
    // Whether texels are shown as squares when magnified.
    bool nearest;
    bool srgb;
} RigworkTextureInfo;

typedef struct RigworkImageInfo {
    size_t size;
    struct RigworkString name;
    uint32_t width;
    uint32_t height;
    // Four bytes a pixel, from the top left.
    const uint8_t *rgba;
} RigworkImageInfo;

// An array that the mesh lacks is null.
typedef struct RigworkMeshInfo {
    size_t size;
    struct RigworkString name;
    size_t vertex_count;
    // Zero where the vertices are taken in order.
    size_t index_count;
    const uint32_t *indices;
    // Three numbers a vertex.
    const float *positions;
    // Three numbers a vertex.
    const float *normals;
    // Four numbers a vertex.
    const float *tangents;
    // Linear RGBA.
    const float *colors;
    // A RIGWORK_MODE constant.
    uint32_t mode;
    uint32_t uv_set_count;
    uint32_t influence_set_count;
    uint32_t morph_target_count;
    struct RigworkBounds bounds;
} RigworkMeshInfo;

// Four of the joints that move each vertex, and their weights. Over all sets, a vertex's weights sum to one.
typedef struct RigworkInfluenceInfo {
    size_t size;
    const uint16_t *joints;
    const float *weights;
} RigworkInfluenceInfo;

typedef struct RigworkMorphTargetInfo {
    size_t size;
    struct RigworkString name;
    // How many vertices it lists.
    size_t count;
    // Those vertices, rising; null if it lists them all.
    const uint32_t *vertices;
    // Three numbers for each listed vertex, or null.
    const float *position_offsets;
    // Likewise.
    const float *normal_offsets;
    // Likewise.
    const float *tangent_offsets;
} RigworkMorphTargetInfo;

typedef struct RigworkNodeInfo {
    size_t size;
    struct RigworkString name;
    size_t child_count;
    const uint32_t *children;
    // RIGWORK_NONE for a root.
    uint32_t parent;
    // Relative to the parent.
    struct RigworkTransform transform;
    // From the node's space to the model's.
    struct RigworkMatrix global;
    bool visible;
} RigworkNodeInfo;

typedef struct RigworkSkinInfo {
    size_t size;
    struct RigworkString name;
    size_t joint_count;
    // The joints' nodes.
    const uint32_t *joints;
    const struct RigworkMatrix *inverse_binds;
} RigworkSkinInfo;

// One mesh that a model draws, and where its share of a pose lies.
typedef struct RigworkPart {
    uint32_t node;
    uint32_t mesh;
    uint32_t material;
    // RIGWORK_NONE for a rigid mesh.
    uint32_t skin;
    // A skinned mesh has a matrix for each joint. A rigid one is drawn once with each.
    uint32_t first_matrix;
    uint32_t matrix_count;
    uint32_t first_weight;
    uint32_t weight_count;
} RigworkPart;

// Owns instances and their animators.
typedef struct RigworkScene {
    uint64_t bits;
} RigworkScene;

// A placed copy of a model. It belongs to the scene that gave it, and means nothing to another.
typedef struct RigworkInstance {
    uint64_t bits;
} RigworkInstance;

// A model's skeleton and clips, prepared for playing. Animators keep theirs after the handle is destroyed.
typedef struct RigworkRig {
    uint64_t bits;
} RigworkRig;

// A state machine for the characters of one rig. Animators keep theirs after the handle is destroyed.
typedef struct RigworkGraph {
    uint64_t bits;
} RigworkGraph;

typedef struct RigworkIkOptions {
    size_t size;
    // A point in the world that the knee or the elbow faces, if `has_pole`.
    struct RigworkVec3 pole;
    bool has_pole;
    // Leaves the foot or the hand turned as the clips have it.
    bool keep_tip_rotation;
} RigworkIkOptions;

typedef struct RigworkLookAtOptions {
    size_t size;
    // The bone's own axis that is to point at the target; +Z by default.
    struct RigworkVec3 forward;
    // The most that it turns, in radians; no limit by default.
    float limit;
} RigworkLookAtOptions;

typedef struct RigworkRootMotionOptions {
    size_t size;
    // Also takes the bone's rise and fall.
    bool vertical;
    // Also takes its turning.
    bool turning;
} RigworkRootMotionOptions;

// How one character is playing one clip.
typedef struct RigworkClipState {
    size_t size;
    struct RigworkString name;
    float duration;
    float time;
    float weight;
    float speed;
    // A RIGWORK_LOOP constant.
    uint32_t loop_mode;
    bool playing;
    bool paused;
    bool finished;
} RigworkClipState;

// One clip for one character to play beside any others.
typedef struct RigworkPlayback {
    uint32_t clip;
    float weight;
    // Seconds into the clip.
    float time;
} RigworkPlayback;

typedef struct RigworkEvent {
    struct RigworkInstance instance;
    // The marker's or the state's name. It lasts until the scene is next changed.
    struct RigworkString name;
    // A RIGWORK_EVENT constant.
    uint32_t kind;
    uint32_t clip;
    uint32_t layer;
    // The clip's weight, for telling the footsteps of a clip that is fading out from those that show.
    float weight;
} RigworkEvent;

// A camera. It remembers each instance's level of detail, so use one for each camera of the game.
typedef struct RigworkView {
    uint64_t bits;
} RigworkView;

// An instance that a view sees.
typedef struct RigworkVisible {
    struct RigworkInstance instance;
    // Its level of detail.
    uint32_t level;
    // Its diameter over the picture's height.
    float screen_size;
} RigworkVisible;

// Culls, poses and batches a scene for any graphics API, and owns the arrays that come of it.
typedef struct RigworkBatcher {
    uint64_t bits;
} RigworkBatcher;

// One instanced draw. Batches come in the order of drawing.
typedef struct RigworkBatch {
    struct RigworkModel model;
    uint32_t mesh;
    uint32_t material;
    // The items that are its "instances".
    uint32_t first_item;
    uint32_t item_count;
    bool blended;
    bool skinned;
    // Whether its front faces are clockwise.
    bool mirrored;
    // Whether it must dither by each record's `fade`.
    bool fading;
} RigworkBatch;

// One copy of one mesh. A vertex of a rigid mesh goes to `records[record].placement * palettes[matrix] * position`, and
// a skinned mesh adds each joint's index to `matrix`.
typedef struct RigworkItem {
    uint32_t record;
    uint32_t matrix;
    // The weight of the mesh's first morph target.
    uint32_t weights;
    uint32_t unused;
} RigworkItem;

// What is known of one instance.
typedef struct RigworkRecord {
    struct RigworkMatrix placement;
    float tint[4];
    struct RigworkInstance instance;
    // The share of the pixels to keep in a fading batch. Negated, the others are kept.
    float fade;
    uint32_t unused;
} RigworkRecord;

// The arrays last until the batcher is run again or destroyed.
typedef struct RigworkBatches {
    size_t size;
    size_t batch_count;
    const struct RigworkBatch *batches;
    size_t item_count;
    const struct RigworkItem *items;
    size_t record_count;
    const struct RigworkRecord *records;
    size_t matrix_count;
    const struct RigworkMatrix *palettes;
    size_t weight_count;
    const float *weights;
} RigworkBatches;

#if defined(RIGWORK_VULKAN)
// Draws scenes with Vulkan 1.3.
typedef struct RigworkRenderer {
    uint64_t bits;
} RigworkRenderer;
#endif

#if defined(RIGWORK_VULKAN)
typedef struct RigworkSettings {
    size_t size;
    // The way that the sun's light travels.
    struct RigworkVec3 sun_direction;
    // In lux.
    float sun_illuminance;
    // Multiplies the light of the surroundings; 1 by default.
    float environment_intensity;
    // Multiplies all light; 1 by default.
    float exposure;
    // Offscreen, samples a pixel; 4 by default.
    uint32_t samples;
    // Leaves colours linear and unbounded, for an HDR attachment.
    bool no_tonemap;
    bool no_shadows;
    // Offscreen, draws a floor under the scene.
    bool ground;
    // Offscreen, leaves the background clear.
    bool transparent;
} RigworkSettings;
#endif

#if defined(RIGWORK_VULKAN)
// What the last frame drew.
typedef struct RigworkStats {
    size_t size;
    uint64_t visible;
    uint64_t draw_calls;
    uint64_t triangles;
    uint64_t posed_on_gpu;
} RigworkStats;
#endif

#if defined(RIGWORK_VULKAN)
// The engine's device. It must be of Vulkan 1.3, with `dynamicRendering` and `synchronization2` enabled, and
// VK_KHR_portability_subset where it lists that. Say which optional features were enabled too.
typedef struct RigworkDevice {
    size_t size;
    // vkGetInstanceProcAddr, cast.
    void (*get_instance_proc_addr)(void);
    // The VkInstance.
    void *instance;
    // The VkPhysicalDevice.
    void *physical_device;
    // The VkDevice.
    void *device;
    // Up to 8; 2 by default. Fewer than this many recorded frames may be unfinished when another is recorded.
    uint32_t frames_in_flight;
    bool sampler_anisotropy;
    bool texture_compression_bc;
} RigworkDevice;
#endif

#if defined(RIGWORK_VULKAN)
// A VkCommandBuffer.
typedef void *RigworkCommandBuffer;
#endif

#if defined(RIGWORK_VULKAN)
// One of the engine's passes. The callback gets it zeroed, so it can grow without a size.
typedef struct RigworkPass {
    // A RIGWORK_PASS constant.
    uint32_t kind;
    // A VkFormat, or zero for no colour attachment. Colour is linear and premultiplied, so 8 bits should be sRGB.
    int32_t color_format;
    // A VkFormat.
    int32_t depth_format;
    // 1 by default.
    uint32_t samples;
    int32_t x;
    int32_t y;
    uint32_t width;
    uint32_t height;
    // By default depth is reversed, and is cleared to 0.
    bool forward_depth;
} RigworkPass;
#endif

#if defined(RIGWORK_VULKAN)
// Called with `index` counting from zero. It ends the rendering that it began last time, if any. Then it either returns
// false, or begins dynamic rendering in the command buffer, describes that in `pass` and returns true. It must not throw.
typedef bool (*RigworkNextPass)(void *user, uint32_t index, struct RigworkPass *pass);
#endif

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's last failed call failed, in UTF-8. It is never null, and lasts until the thread's next failure.
const char *rigwork_last_error(void);

// How many handles have been created and not destroyed, for finding leaks. Instances do not count.
size_t rigwork_live_handle_count(void);

// Gives up the handle. The model's data lasts until its last instance is removed.
RigworkResult rigwork_model_destroy(struct RigworkModel model);

// Frees the model's GPU memory now. It can still be read and posed, but drawing an instance of it is an error.
RigworkResult rigwork_model_dispose(struct RigworkModel model);

RigworkResult rigwork_model_info(struct RigworkModel model, struct RigworkModelInfo *info);

RigworkResult rigwork_model_clip(struct RigworkModel model, uint32_t clip, struct RigworkClipInfo *info);

RigworkResult rigwork_model_warning(struct RigworkModel model, uint32_t warning, struct RigworkWarningInfo *info);

// The index of the first node, clip or material with this name. `kind` is a RIGWORK_NAMED constant.
RigworkResult rigwork_model_find(struct RigworkModel model, uint32_t kind, const char *name, uint32_t *index);

// Bakes the nodes that nothing moves into one part for each material.
RigworkResult rigwork_model_merge_static(struct RigworkModel model);

// Adds coarser levels of detail. Instances that exist keep the levels that they have.
RigworkResult rigwork_model_generate_lods(struct RigworkModel model, const struct RigworkLodOptions *options);

// Appends the clips of another model, retargeted. A rig has the clips that its model had when it was created.
RigworkResult rigwork_model_borrow_clips(struct RigworkModel model, struct RigworkModel source);

// Writes a GLB file, whole or not at all.
RigworkResult rigwork_model_save(struct RigworkModel model, const char *path, const struct RigworkSaveOptions *options);

RigworkResult rigwork_builder_create(struct RigworkBuilder *builder);

RigworkResult rigwork_builder_destroy(struct RigworkBuilder builder);

// Checks the pieces and joins them. The builder is left as it is.
RigworkResult rigwork_builder_build(struct RigworkBuilder builder, struct RigworkModel *model);

RigworkResult rigwork_builder_add_mesh(struct RigworkBuilder builder,
                                       const struct RigworkNewMesh *mesh,
                                       uint32_t *index);

// `rgba` has four bytes a pixel, from the top left.
RigworkResult rigwork_builder_add_image(struct RigworkBuilder builder,
                                        const char *name,
                                        uint32_t width,
                                        uint32_t height,
                                        const uint8_t *rgba,
                                        uint32_t *index);

RigworkResult rigwork_builder_add_material(struct RigworkBuilder builder,
                                           const struct RigworkNewMaterial *material,
                                           uint32_t *index);

// `parent` may be RIGWORK_NONE, and `transform` null.
RigworkResult rigwork_builder_add_node(struct RigworkBuilder builder,
                                       const char *name,
                                       uint32_t parent,
                                       const struct RigworkTransform *transform,
                                       uint32_t *index);

// Has a node that was added earlier draw a mesh. `skin` may be RIGWORK_NONE.
RigworkResult rigwork_builder_add_part(struct RigworkBuilder builder,
                                       uint32_t node,
                                       uint32_t mesh,
                                       uint32_t material,
                                       uint32_t skin);

RigworkResult rigwork_builder_add_skin(struct RigworkBuilder builder,
                                       const char *name,
                                       const uint32_t *joints,
                                       const struct RigworkMatrix *inverse_binds,
                                       size_t count,
                                       uint32_t *index);

RigworkResult rigwork_builder_add_clip(struct RigworkBuilder builder,
                                       const char *name,
                                       const struct RigworkNewChannel *channels,
                                       size_t count,
                                       uint32_t *index);

// Loads a glTF, GLB, VRM, OBJ, BVH or FBX file, with the files that it refers to. The content decides the format.
RigworkResult rigwork_model_load(const char *path,
                                 const struct RigworkLoadOptions *options,
                                 struct RigworkModel *model);

// Loads a file that is in memory, and keeps no pointer to it. `path` names it in messages. Files beside that path are
// read only if the options have a `root` or a `read_file`.
RigworkResult rigwork_model_load_memory(const uint8_t *bytes,
                                        size_t length,
                                        const char *path,
                                        const struct RigworkLoadOptions *options,
                                        struct RigworkModel *model);

RigworkResult rigwork_model_material(struct RigworkModel model, uint32_t material, struct RigworkMaterialInfo *info);

// `texture` is a RIGWORK_TEXTURE constant.
RigworkResult rigwork_model_texture(struct RigworkModel model,
                                    uint32_t material,
                                    uint32_t texture,
                                    struct RigworkTextureInfo *info);

// Decodes the image, if that has not been done.
RigworkResult rigwork_model_image(struct RigworkModel model, uint32_t image, struct RigworkImageInfo *info);

RigworkResult rigwork_model_mesh(struct RigworkModel model, uint32_t mesh, struct RigworkMeshInfo *info);

// Two numbers a vertex, with the origin at the top left.
RigworkResult rigwork_model_uvs(struct RigworkModel model, uint32_t mesh, uint32_t set, const float **uvs);

RigworkResult rigwork_model_influences(struct RigworkModel model,
                                       uint32_t mesh,
                                       uint32_t set,
                                       struct RigworkInfluenceInfo *info);

RigworkResult rigwork_model_morph_target(struct RigworkModel model,
                                         uint32_t mesh,
                                         uint32_t target,
                                         struct RigworkMorphTargetInfo *info);

// Merging removes nodes, and their indices then give RIGWORK_ERROR_NOT_FOUND.
RigworkResult rigwork_model_node(struct RigworkModel model, uint32_t node, struct RigworkNodeInfo *info);

RigworkResult rigwork_model_skin(struct RigworkModel model, uint32_t skin, struct RigworkSkinInfo *info);

// Lists what the model draws at a level of detail.
RigworkResult rigwork_model_parts(struct RigworkModel model,
                                  uint32_t level,
                                  struct RigworkPart *parts,
                                  size_t capacity,
                                  size_t *count);

RigworkResult rigwork_scene_create(struct RigworkScene *scene);

// Also removes its instances.
RigworkResult rigwork_scene_destroy(struct RigworkScene scene);

// Adds `count` instances of a model. With null `placements`, all stand at the origin.
RigworkResult rigwork_scene_add(struct RigworkScene scene,
                                struct RigworkModel model,
                                const struct RigworkMatrix *placements,
                                size_t count,
                                struct RigworkInstance *instances);

// Removes instances with their animators.
RigworkResult rigwork_scene_remove(struct RigworkScene scene, const struct RigworkInstance *instances, size_t count);

// Sets each instance's transform from the model's space to the world.
RigworkResult rigwork_scene_set_placements(struct RigworkScene scene,
                                           const struct RigworkInstance *instances,
                                           size_t count,
                                           const struct RigworkMatrix *placements);

// Root motion and riding on a bone change them too.
RigworkResult rigwork_scene_placements(struct RigworkScene scene,
                                       const struct RigworkInstance *instances,
                                       size_t count,
                                       struct RigworkMatrix *placements);

// Sets the linear RGBA, four numbers for each instance, that multiplies its base colours.
RigworkResult rigwork_scene_set_tints(struct RigworkScene scene,
                                      const struct RigworkInstance *instances,
                                      size_t count,
                                      const float *tints);

// Draws one instance with another of its model's materials in place of material `slot`. RIGWORK_NONE undoes that.
RigworkResult rigwork_instance_set_material(struct RigworkScene scene,
                                            struct RigworkInstance instance,
                                            uint32_t slot,
                                            uint32_t material);

// Shows or hides one instance's node, and what is below it.
RigworkResult rigwork_instance_set_node_visible(struct RigworkScene scene,
                                                struct RigworkInstance instance,
                                                uint32_t node,
                                                bool visible);

// Draws an instance at one level of detail, or with RIGWORK_NONE at the one that suits its size on screen.
RigworkResult rigwork_instance_set_forced_lod(struct RigworkScene scene,
                                              struct RigworkInstance instance,
                                              uint32_t level);

// A box around every instance, in the world, as they stand at rest.
RigworkResult rigwork_scene_bounds(struct RigworkScene scene, struct RigworkBounds *bounds);

RigworkResult rigwork_rig_create(struct RigworkModel model, struct RigworkRig *rig);

RigworkResult rigwork_rig_destroy(struct RigworkRig rig);

// Reads and checks the JSON of a graph file, which need not end in a zero.
RigworkResult rigwork_graph_create(struct RigworkRig rig, const char *json, size_t length, struct RigworkGraph *graph);

RigworkResult rigwork_graph_destroy(struct RigworkGraph graph);

// The index of a bone, a clip, a morph target or a parameter. `kind` is a RIGWORK_NAMED constant. The index holds for
// every character with the same rig, or for a parameter the same graph.
RigworkResult rigwork_animator_find(struct RigworkScene scene,
                                    struct RigworkInstance instance,
                                    uint32_t kind,
                                    const char *name,
                                    uint32_t *index);

// A bone's transform relative to its parent. For its place in the world, see rigwork_crowd_bone_matrices.
RigworkResult rigwork_bone_transform(struct RigworkScene scene,
                                     struct RigworkInstance instance,
                                     uint32_t bone,
                                     struct RigworkTransform *transform);

// Replaces what the clips give a bone, by a `weight` from 0 to 1, until it is cleared.
RigworkResult rigwork_bone_override_translation(struct RigworkScene scene,
                                                struct RigworkInstance instance,
                                                uint32_t bone,
                                                struct RigworkVec3 translation,
                                                float weight);

RigworkResult rigwork_bone_override_rotation(struct RigworkScene scene,
                                             struct RigworkInstance instance,
                                             uint32_t bone,
                                             struct RigworkQuat rotation,
                                             float weight);

RigworkResult rigwork_bone_override_scale(struct RigworkScene scene,
                                          struct RigworkInstance instance,
                                          uint32_t bone,
                                          struct RigworkVec3 scale,
                                          float weight);

// Bends the two bones above `tip` so that it reaches a point in the world.
RigworkResult rigwork_bone_reach(struct RigworkScene scene,
                                 struct RigworkInstance instance,
                                 uint32_t tip,
                                 struct RigworkVec3 target,
                                 float weight,
                                 const struct RigworkIkOptions *options);

// Turns a bone toward a point in the world.
RigworkResult rigwork_bone_look_at(struct RigworkScene scene,
                                   struct RigworkInstance instance,
                                   uint32_t bone,
                                   struct RigworkVec3 target,
                                   float weight,
                                   const struct RigworkLookAtOptions *options);

// Hands a bone back to the clips: it ends its overrides, its reaching and its looking.
RigworkResult rigwork_bone_clear(struct RigworkScene scene, struct RigworkInstance instance, uint32_t bone);

// Has `rider` follow a bone of `instance`, as a sword does a hand. `offset` is relative to the bone, and may be null.
RigworkResult rigwork_bone_attach(struct RigworkScene scene,
                                  struct RigworkInstance instance,
                                  uint32_t bone,
                                  struct RigworkInstance rider,
                                  const struct RigworkMatrix *offset);

// Leaves `rider` where it is.
RigworkResult rigwork_bone_detach(struct RigworkScene scene, struct RigworkInstance rider);

// Moves the instance by a bone's travel along the ground, and keeps the bone in place. RIGWORK_NONE ends that.
RigworkResult rigwork_animator_set_root_motion(struct RigworkScene scene,
                                               struct RigworkInstance instance,
                                               uint32_t bone,
                                               const struct RigworkRootMotionOptions *options);

RigworkResult rigwork_morph_weight(struct RigworkScene scene,
                                   struct RigworkInstance instance,
                                   uint32_t morph,
                                   float *weight);

// Sets every morph target of that name, whatever the clips say, until it is cleared.
RigworkResult rigwork_morph_set_weight(struct RigworkScene scene,
                                       struct RigworkInstance instance,
                                       uint32_t morph,
                                       float weight);

RigworkResult rigwork_morph_clear(struct RigworkScene scene, struct RigworkInstance instance, uint32_t morph);

// Fades a clip in over `fade` seconds, and the layer's others out. Layer 0 is the one that every animator has.
RigworkResult rigwork_animator_crossfade(struct RigworkScene scene,
                                         struct RigworkInstance instance,
                                         uint32_t layer,
                                         uint32_t clip,
                                         float fade);

// Fades a clip to `weight`, beside the layer's others.
RigworkResult rigwork_animator_start(struct RigworkScene scene,
                                     struct RigworkInstance instance,
                                     uint32_t layer,
                                     uint32_t clip,
                                     float weight,
                                     float fade);

// Fades a clip out, or with RIGWORK_NONE all of the layer's.
RigworkResult rigwork_animator_stop(struct RigworkScene scene,
                                    struct RigworkInstance instance,
                                    uint32_t layer,
                                    uint32_t clip,
                                    float fade);

// Moves a clip that is playing to `time` seconds.
RigworkResult rigwork_animator_seek(struct RigworkScene scene,
                                    struct RigworkInstance instance,
                                    uint32_t clip,
                                    float time);

RigworkResult rigwork_animator_set_clip_paused(struct RigworkScene scene,
                                               struct RigworkInstance instance,
                                               uint32_t clip,
                                               bool paused);

// Sets the speed of a clip, or with RIGWORK_NONE of the whole character. A negative speed plays backward.
RigworkResult rigwork_animator_set_speed(struct RigworkScene scene,
                                         struct RigworkInstance instance,
                                         uint32_t clip,
                                         float speed);

// `mode` is a RIGWORK_LOOP constant.
RigworkResult rigwork_animator_set_loop_mode(struct RigworkScene scene,
                                             struct RigworkInstance instance,
                                             uint32_t clip,
                                             uint32_t mode);

// Asks for an event whenever the clip passes `time`.
RigworkResult rigwork_animator_add_marker(struct RigworkScene scene,
                                          struct RigworkInstance instance,
                                          uint32_t clip,
                                          float time,
                                          const char *name);

RigworkResult rigwork_animator_clip(struct RigworkScene scene,
                                    struct RigworkInstance instance,
                                    uint32_t clip,
                                    struct RigworkClipState *state);

// Adds a layer that moves `branch` and the bones below it, or with RIGWORK_NONE all. `blend` is a RIGWORK_BLEND constant.
RigworkResult rigwork_animator_add_layer(struct RigworkScene scene,
                                         struct RigworkInstance instance,
                                         uint32_t blend,
                                         uint32_t branch,
                                         uint32_t *layer);

RigworkResult rigwork_animator_set_layer_weight(struct RigworkScene scene,
                                                struct RigworkInstance instance,
                                                uint32_t layer,
                                                float weight,
                                                float fade);

// Gives each instance a new animator, in place of any that it had. The rig must be of the instances' model.
RigworkResult rigwork_crowd_attach(struct RigworkScene scene,
                                   const struct RigworkInstance *instances,
                                   size_t count,
                                   struct RigworkRig rig);

// Takes the animators away, and leaves the instances standing in their poses.
RigworkResult rigwork_crowd_detach(struct RigworkScene scene, const struct RigworkInstance *instances, size_t count);

// Fades one clip in for each character, over `fade` seconds, and leaves its other clips playing.
RigworkResult rigwork_crowd_start(struct RigworkScene scene,
                                  const struct RigworkInstance *instances,
                                  size_t count,
                                  const struct RigworkPlayback *playbacks,
                                  float fade);

// Fades one clip in for each character, over `fade` seconds, and all its others out.
RigworkResult rigwork_crowd_crossfade(struct RigworkScene scene,
                                      const struct RigworkInstance *instances,
                                      size_t count,
                                      const uint32_t *clips,
                                      float fade);

// Starts a graph on each character.
RigworkResult rigwork_crowd_set_graph(struct RigworkScene scene,
                                      const struct RigworkInstance *instances,
                                      size_t count,
                                      struct RigworkGraph graph);

// Sets a parameter of each character's graph. An integer is rounded. Anything but zero is true, and fires a trigger.
RigworkResult rigwork_crowd_set_parameter(struct RigworkScene scene,
                                          const struct RigworkInstance *instances,
                                          size_t count,
                                          uint32_t parameter,
                                          const float *values);

// Lets time pass for every character: clocks, graphs, fades, root motion and bounds. It poses nothing.
RigworkResult rigwork_crowd_advance(struct RigworkScene scene, float seconds);

// Lists what happened in the last advance.
RigworkResult rigwork_crowd_events(struct RigworkScene scene,
                                   struct RigworkEvent *events,
                                   size_t capacity,
                                   size_t *count);

// Poses characters into the caller's memory, which is only written and so may be mapped from a GPU. Character `i` gets
// the model-space matrices from `palettes[i * palette_length]` on, and the morph weights from `weights[i * weight_count]`
// on. Both numbers must be at least those of its RigworkModelInfo. An instance with no animator is given as it stands.
RigworkResult rigwork_crowd_pose(struct RigworkScene scene,
                                 const struct RigworkInstance *instances,
                                 size_t count,
                                 struct RigworkMatrix *palettes,
                                 uint32_t palette_length,
                                 float *weights,
                                 uint32_t weight_count);

// Where one bone of each character is in the world.
RigworkResult rigwork_crowd_bone_matrices(struct RigworkScene scene,
                                          const struct RigworkInstance *instances,
                                          size_t count,
                                          uint32_t bone,
                                          struct RigworkMatrix *matrices);

// Heads for a state of the graph, along the shortest way.
RigworkResult rigwork_animator_travel(struct RigworkScene scene, struct RigworkInstance instance, const char *state);

RigworkResult rigwork_animator_is_in_state(struct RigworkScene scene,
                                           struct RigworkInstance instance,
                                           const char *state,
                                           bool *answer);

// Stops every clip, and clears overrides, IK and morph weights.
RigworkResult rigwork_animator_reset(struct RigworkScene scene, struct RigworkInstance instance);

// Writes the animator's whole state, for a saved game or the network. It carries a version.
RigworkResult rigwork_animator_save(struct RigworkScene scene,
                                    struct RigworkInstance instance,
                                    uint8_t *bytes,
                                    size_t capacity,
                                    size_t *count);

// Takes on a saved state. The animator must have the same rig and graph as the one that was saved.
RigworkResult rigwork_animator_load(struct RigworkScene scene,
                                    struct RigworkInstance instance,
                                    const uint8_t *bytes,
                                    size_t length);

// It starts at the origin, looking down -Z with a perspective of 40 degrees.
RigworkResult rigwork_view_create(struct RigworkView *view);

RigworkResult rigwork_view_destroy(struct RigworkView view);

RigworkResult rigwork_view_look_at(struct RigworkView view, struct RigworkVec3 eye, struct RigworkVec3 target);

// `fov_y` is in radians, from top to bottom. With a `far_plane` of zero there is none.
RigworkResult rigwork_view_set_perspective(struct RigworkView view, float fov_y, float near_plane, float far_plane);

// Keeps the view's direction, and moves it so that `bounds` fill a picture whose width over height is `aspect`.
RigworkResult rigwork_view_frame(struct RigworkView view, struct RigworkBounds bounds, float aspect);

// Writes 16 numbers, column by column: the matrix from the world to clip space, where +Y is up and depth
// runs from 0 to 1, or if `reversed_depth` from 1 to 0.
RigworkResult rigwork_view_matrix(struct RigworkView view, float aspect, bool reversed_depth, float *columns);

// Lists the instances that the view sees. Room for all of the scene's is always enough.
RigworkResult rigwork_view_cull(struct RigworkView view,
                                struct RigworkScene scene,
                                float aspect,
                                struct RigworkVisible *visible,
                                size_t capacity,
                                size_t *count);

RigworkResult rigwork_batcher_create(struct RigworkBatcher *batcher);

RigworkResult rigwork_batcher_destroy(struct RigworkBatcher batcher);

// Culls the scene, poses the characters in view, and groups their meshes into draws. Once warm it allocates nothing.
RigworkResult rigwork_batcher_run(struct RigworkBatcher batcher,
                                  struct RigworkScene scene,
                                  struct RigworkView view,
                                  float aspect,
                                  struct RigworkBatches *batches);

#if defined(RIGWORK_VULKAN)
// A renderer with a device of its own, which draws pictures of this size.
RigworkResult rigwork_renderer_create_offscreen(uint32_t width, uint32_t height, struct RigworkRenderer *renderer);
#endif

#if defined(RIGWORK_VULKAN)
// Destroy an embedded renderer after its frames have finished, and before the device.
RigworkResult rigwork_renderer_destroy(struct RigworkRenderer renderer);
#endif

#if defined(RIGWORK_VULKAN)
// Sets how pictures look, from the next frame on. What is left zero goes back to its default.
RigworkResult rigwork_renderer_set_settings(struct RigworkRenderer renderer, const struct RigworkSettings *settings);
#endif

#if defined(RIGWORK_VULKAN)
// Culls, poses and draws one frame offscreen. It does not wait for the GPU.
RigworkResult rigwork_renderer_draw(struct RigworkRenderer renderer,
                                    struct RigworkScene scene,
                                    struct RigworkView view);
#endif

#if defined(RIGWORK_VULKAN)
// Waits for the last offscreen frame, and copies it as sRGB with four bytes a pixel, from the top left.
RigworkResult rigwork_renderer_read_picture(struct RigworkRenderer renderer,
                                            uint8_t *rgba,
                                            size_t capacity,
                                            size_t *count);
#endif

#if defined(RIGWORK_VULKAN)
RigworkResult rigwork_renderer_stats(struct RigworkRenderer renderer, struct RigworkStats *stats);
#endif

#if defined(RIGWORK_VULKAN)
// A renderer that borrows the engine's device, and never submits, waits or touches a queue.
RigworkResult rigwork_renderer_create_embedded(const struct RigworkDevice *device, struct RigworkRenderer *renderer);
#endif

#if defined(RIGWORK_VULKAN)
// Records one frame: first its uploads, posing and shadows, and then each pass that `next_pass` begins.
//
// `commands` must be a primary buffer that is recording and outside any rendering. Submit it once, after those of earlier
// frames, to a queue with graphics and compute. The passes change the bound pipeline, sets, buffers and dynamic state.
// If one fails it is left empty, the callback is still called until it returns false, and the first failure is returned.
RigworkResult rigwork_renderer_record(struct RigworkRenderer renderer,
                                      struct RigworkScene scene,
                                      struct RigworkView view,
                                      float aspect,
                                      RigworkCommandBuffer commands,
                                      RigworkNextPass next_pass,
                                      void *user);
#endif

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* RIGWORK_H */
