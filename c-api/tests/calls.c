// Builds a small model, saves it, loads it in each way, and checks what every call but the renderer's gives: calls FILE.glb
#include <math.h>
#include <string.h>

#include "../examples/check.h"

#define NEAR(actual, expected) REQUIRE(fabsf((actual) - (expected)) < 2e-3f)
#define FAILS(call, code, words) REQUIRE((call) == (code) && strstr(rigwork_last_error(), words))

enum { BASE, MIDDLE, TIP, SAIL };
enum { SLIDE, LIFT };

static bool is(RigworkString string, const char *text) { return string.length == strlen(text) && !memcmp(string.data, text, string.length); }

static RigworkMatrix at(float x, float y, float z) { return (RigworkMatrix){{{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}}}; }

// Three bones a metre apart along Y, and a triangle that follows the tip. In a second, a clip moves the base by 2 along X or Y.
static RigworkModel build(void) {
    RigworkBuilder builder;
    uint32_t index;
    CHECK(rigwork_builder_create(&builder));
    const RigworkTransform up = {{0, 1, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    CHECK(rigwork_builder_add_node(builder, "Base", RIGWORK_NONE, NULL, &index));
    CHECK(rigwork_builder_add_node(builder, "Middle", BASE, &up, &index));
    CHECK(rigwork_builder_add_node(builder, "Tip", MIDDLE, &up, &index));
    CHECK(rigwork_builder_add_node(builder, NULL, RIGWORK_NONE, NULL, &index));
    REQUIRE(index == SAIL);

    RigworkNewMesh mesh = RIGWORK_STRUCT(RigworkNewMesh);
    mesh.vertex_count = mesh.index_count = 3;
    mesh.indices = (uint32_t[]){0, 1, 2};
    mesh.positions = mesh.morph_offsets = (float[]){0, 2, 0, 1, 2, 0, 0, 3, 0};
    mesh.morph_target_count = 1;
    mesh.uvs = (float[]){0, 0, 1, 0, 0, 1};
    mesh.joints = (uint16_t[12]){0};
    mesh.weights = (float[]){2, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
    CHECK(rigwork_builder_add_mesh(builder, &mesh, &index));
    CHECK(rigwork_builder_add_image(builder, "Dot", 1, 1, (uint8_t[]){9, 8, 7, 255}, &index));
    RigworkNewMaterial material = {.size = sizeof material, .name = "Cloth", .base_color = {1, 0.5f, 0, 1}, .alpha_mode = RIGWORK_ALPHA_MASK};
    material.textures = &(RigworkNewTexture){RIGWORK_TEXTURE_BASE_COLOR, 0};
    material.texture_count = 1;
    CHECK(rigwork_builder_add_material(builder, &material, &index));
    material.name = "Spare";
    CHECK(rigwork_builder_add_material(builder, &material, &index));
    const RigworkMatrix inverse_bind = at(0, -2, 0);
    CHECK(rigwork_builder_add_skin(builder, NULL, (uint32_t[]){TIP}, &inverse_bind, 1, &index));
    CHECK(rigwork_builder_add_part(builder, SAIL, 0, 0, 0));
    RigworkNewChannel channel = {.node = BASE, .key_count = 2, .times = (float[]){0, 1}, .value_count = 6, .values = (float[]){0, 0, 0, 2, 0, 0}};
    CHECK(rigwork_builder_add_clip(builder, "Slide", &channel, 1, &index));
    channel.values = (float[]){0, 0, 0, 0, 2, 0};
    CHECK(rigwork_builder_add_clip(builder, "Lift", &channel, 1, &index));

    RigworkModel model, faulty;
    CHECK(rigwork_builder_build(builder, &model));
    CHECK(rigwork_builder_add_part(builder, BASE, 7, 0, RIGWORK_NONE));
    FAILS(rigwork_builder_build(builder, &faulty), RIGWORK_ERROR_NOT_FOUND, "mesh 7");
    CHECK(rigwork_builder_destroy(builder));
    return model;
}

static void reads_in_place(RigworkModel model) {
    RigworkModelInfo info = RIGWORK_STRUCT(RigworkModelInfo);
    CHECK(rigwork_model_info(model, &info));
    REQUIRE(info.node_count == 4 && info.clip_count == 2 && info.palette_length == 1 && info.weight_count == 1 && info.bounds.max.y == 3);
    RigworkMeshInfo mesh = RIGWORK_STRUCT(RigworkMeshInfo);
    CHECK(rigwork_model_mesh(model, 0, &mesh));
    REQUIRE(mesh.vertex_count == 3 && mesh.positions[7] == 3 && mesh.indices[2] == 2 && !mesh.colors && mesh.mode == RIGWORK_MODE_TRIANGLES);
    FAILS(rigwork_model_mesh(model, 1, &mesh), RIGWORK_ERROR_NOT_FOUND, "mesh 1");
    const float *uvs;
    CHECK(rigwork_model_uvs(model, 0, 0, &uvs));
    RigworkInfluenceInfo influences = RIGWORK_STRUCT(RigworkInfluenceInfo);
    CHECK(rigwork_model_influences(model, 0, 0, &influences));
    RigworkMorphTargetInfo target = RIGWORK_STRUCT(RigworkMorphTargetInfo);
    CHECK(rigwork_model_morph_target(model, 0, 0, &target));
    REQUIRE(uvs[5] == 1 && influences.weights[0] == 1 && target.count == 3 && target.position_offsets[3] == 1);

    RigworkMaterialInfo material = RIGWORK_STRUCT(RigworkMaterialInfo);
    CHECK(rigwork_model_material(model, 0, &material));
    REQUIRE(is(material.name, "Cloth") && material.base_color[1] == 0.5f && material.alpha_mode == RIGWORK_ALPHA_MASK && material.alpha_cutoff == 0.5f);
    RigworkTextureInfo texture = RIGWORK_STRUCT(RigworkTextureInfo);
    CHECK(rigwork_model_texture(model, 0, RIGWORK_TEXTURE_NORMAL, &texture));
    REQUIRE(texture.image == RIGWORK_NONE);
    CHECK(rigwork_model_texture(model, 0, RIGWORK_TEXTURE_BASE_COLOR, &texture));
    RigworkImageInfo image = RIGWORK_STRUCT(RigworkImageInfo);
    CHECK(rigwork_model_image(model, texture.image, &image));
    REQUIRE(texture.srgb && texture.uv_transform[1][1] == 1 && image.width == 1 && image.rgba[2] == 7);

    RigworkNodeInfo node = RIGWORK_STRUCT(RigworkNodeInfo);
    CHECK(rigwork_model_node(model, MIDDLE, &node));
    REQUIRE(is(node.name, "Middle") && node.parent == BASE && node.children[0] == TIP && node.global.rows[1][3] == 1);
    RigworkSkinInfo skin = RIGWORK_STRUCT(RigworkSkinInfo);
    CHECK(rigwork_model_skin(model, 0, &skin));
    REQUIRE(skin.joints[0] == TIP && skin.inverse_binds[0].rows[1][3] == -2);
    RigworkClipInfo clip = RIGWORK_STRUCT(RigworkClipInfo);
    CHECK(rigwork_model_clip(model, LIFT, &clip));
    REQUIRE(is(clip.name, "Lift") && clip.duration == 1);
    RigworkPart part;
    size_t count;
    FAILS(rigwork_model_parts(model, 0, NULL, 0, &count), RIGWORK_ERROR_NO_ROOM, "needs it for 1");
    CHECK(rigwork_model_parts(model, 0, &part, count, &count));
    REQUIRE(part.node == SAIL && part.skin == 0 && part.weight_count == 1);
}

// A program built against an older header has shorter structs.
static void structs_can_grow(RigworkModel model) {
    RigworkModelInfo older = {.size = offsetof(RigworkModelInfo, mesh_count), .mesh_count = 77};
    CHECK(rigwork_model_info(model, &older));
    REQUIRE(older.node_count == 4 && older.mesh_count == 77 && older.size == offsetof(RigworkModelInfo, mesh_count));
    older.size = 0;
    FAILS(rigwork_model_info(model, &older), RIGWORK_ERROR_INVALID, "sizeof");

    const RigworkLodOptions shorter = {.size = offsetof(RigworkLodOptions, ratio), .level_count = 1, .ratio = NAN};
    CHECK(rigwork_model_generate_lods(model, &shorter));
    const struct { RigworkLodOptions known; double later; } newer = {{.size = sizeof newer}, 1};
    FAILS(rigwork_model_generate_lods(model, &newer.known), RIGWORK_ERROR_UNSUPPORTED, "newer");
}

static bool read_from_archive(void *calls, const char *path, RigworkFile *file) {
    ++*(int *)calls;
    const char *text = !strcmp(path, "pack/sign.obj")  ? "mtllib sign.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\no a\nusemtl red\nf 1 2 3\no b\nf 3 2 1"
                       : !strcmp(path, "pack/sign.mtl") ? "newmtl red\nKd 1 0 0\nmap_Kd lost.png"
                                                        : NULL;
    if (text) *file = (RigworkFile){(const uint8_t *)text, strlen(text)};
    return text != NULL;
}

static void loads_through_a_callback_and_from_memory(void) {
    int calls = 0;
    RigworkModel model;
    RigworkLoadOptions options = {.size = sizeof options, .read_file = read_from_archive, .user = &calls};
    CHECK(rigwork_model_load("pack/sign.obj", &options, &model));
    RigworkWarningInfo warning = RIGWORK_STRUCT(RigworkWarningInfo);
    CHECK(rigwork_model_warning(model, 0, &warning));
    REQUIRE(calls >= 3 && is(warning.file, "pack/sign.mtl") && is(warning.message, "image lost.png not found"));
    size_t count;
    RigworkPart parts[2];
    CHECK(rigwork_model_merge_static(model));
    CHECK(rigwork_model_parts(model, 0, parts, 2, &count));
    REQUIRE(count == 1);
    CHECK(rigwork_model_destroy(model));
    options.strict = true;
    FAILS(rigwork_model_load("pack/sign.obj", &options, &model), RIGWORK_ERROR_INVALID, "lost.png");
    FAILS(rigwork_model_load("absent.glb", NULL, &model), RIGWORK_ERROR_IO, "absent.glb");
    FAILS(rigwork_model_load("\xFF", NULL, &model), RIGWORK_ERROR_INVALID, "UTF-8");
    FAILS(rigwork_model_load_memory((const uint8_t *)"v 0 0 0\nf 1 2 3", 15, "bad.obj", NULL, &model), RIGWORK_ERROR_INVALID, "bad.obj line 2");
}

static void borrows_clips(RigworkModel model) {
    const char *bvh = "HIERARCHY ROOT Base { OFFSET 0 0 0 CHANNELS 1 Zposition } MOTION Frames: 2 Frame Time: 1\n0\n1";
    RigworkModel moves;
    uint32_t clip;
    CHECK(rigwork_model_load_memory((const uint8_t *)bvh, strlen(bvh), "step.bvh", NULL, &moves));
    CHECK(rigwork_model_borrow_clips(model, moves));
    CHECK(rigwork_model_find(model, RIGWORK_NAMED_CLIP, "step", &clip));
    REQUIRE(clip == 2);
    CHECK(rigwork_model_destroy(moves));
}

// Three instances 10 m apart along X, of which the first two have animators.
typedef struct Stage {
    RigworkScene scene;
    RigworkInstance instances[3];
} Stage;

static Stage stage(RigworkModel model, RigworkRig rig) {
    Stage stage;
    CHECK(rigwork_scene_create(&stage.scene));
    CHECK(rigwork_scene_add(stage.scene, model, (RigworkMatrix[]){at(0, 0, 0), at(10, 0, 0), at(20, 0, 0)}, 3, stage.instances));
    CHECK(rigwork_crowd_attach(stage.scene, stage.instances, 2, rig));
    return stage;
}

static RigworkVec3 position(const Stage *stage, int instance, uint32_t bone) {
    RigworkMatrix matrix;
    CHECK(rigwork_crowd_bone_matrices(stage->scene, &stage->instances[instance], 1, bone, &matrix));
    return (RigworkVec3){matrix.rows[0][3], matrix.rows[1][3], matrix.rows[2][3]};
}

static void poses_a_crowd(Stage stage) {
    const RigworkScene scene = stage.scene;
    const RigworkInstance first = stage.instances[0];
    CHECK(rigwork_crowd_start(scene, stage.instances, 2, (RigworkPlayback[]){{SLIDE, 1, 0.25f}, {LIFT, 1, 0}}, 0));
    CHECK(rigwork_animator_add_marker(scene, first, SLIDE, 0.4f, "half"));
    CHECK(rigwork_morph_set_weight(scene, first, 0, 0.75f));
    CHECK(rigwork_crowd_advance(scene, 0.25f));

    RigworkMatrix palettes[3][2];
    float weights[3] = {9, 9, 9};
    CHECK(rigwork_crowd_pose(scene, stage.instances, 3, &palettes[0][0], 2, weights, 1));
    NEAR(palettes[0][0].rows[0][3], 1);
    NEAR(palettes[1][0].rows[1][3], 0.5f);
    REQUIRE(palettes[2][0].rows[0][0] == 1 && palettes[2][0].rows[0][3] == 0 && weights[0] == 0.75f && weights[2] == 0);
    FAILS(rigwork_crowd_pose(scene, stage.instances, 3, &palettes[0][0], 2, weights, 0), RIGWORK_ERROR_INVALID, "1 weights");
    RigworkEvent event;
    size_t count;
    CHECK(rigwork_crowd_events(scene, &event, 1, &count));
    REQUIRE(count == 1 && event.instance.bits == first.bits && event.kind == RIGWORK_EVENT_MARKER && is(event.name, "half"));

    uint8_t saved[4096];
    CHECK(rigwork_animator_save(scene, first, saved, sizeof saved, &count));
    CHECK(rigwork_crowd_crossfade(scene, &first, 1, (uint32_t[]){LIFT}, 0));
    CHECK(rigwork_crowd_advance(scene, 0.1f));
    NEAR(position(&stage, 0, BASE).x, 0);
    CHECK(rigwork_animator_load(scene, first, saved, count));
    NEAR(position(&stage, 0, BASE).x, 1);
    REQUIRE(rigwork_animator_load(scene, first, saved, count / 2) == RIGWORK_ERROR_INVALID);
    FAILS(rigwork_animator_seek(scene, stage.instances[2], SLIDE, 0), RIGWORK_ERROR_INVALID, "no animator");

    // One stale instance among them, and none is changed.
    CHECK(rigwork_scene_remove(scene, &stage.instances[2], 1));
    FAILS(rigwork_scene_set_placements(scene, stage.instances, 3, palettes[0]), RIGWORK_ERROR_HANDLE, "instance");
    CHECK(rigwork_crowd_detach(scene, &first, 1));
    FAILS(rigwork_animator_reset(scene, first), RIGWORK_ERROR_INVALID, "no animator");
    CHECK(rigwork_scene_destroy(scene));
}

static void plays_one_character(Stage stage) {
    const RigworkScene scene = stage.scene;
    const RigworkInstance hero = stage.instances[0];
    uint32_t layer;
    RigworkClipState state = RIGWORK_STRUCT(RigworkClipState);
    CHECK(rigwork_animator_set_loop_mode(scene, hero, SLIDE, RIGWORK_LOOP_ONCE));
    CHECK(rigwork_animator_set_speed(scene, hero, SLIDE, 4));
    CHECK(rigwork_animator_crossfade(scene, hero, 0, SLIDE, 0));
    CHECK(rigwork_animator_add_layer(scene, hero, RIGWORK_BLEND_ADDITIVE, BASE, &layer));
    CHECK(rigwork_animator_start(scene, hero, layer, LIFT, 1, 0));
    CHECK(rigwork_animator_set_layer_weight(scene, hero, layer, 0.5f, 0));
    CHECK(rigwork_crowd_advance(scene, 0.5f));
    CHECK(rigwork_animator_clip(scene, hero, SLIDE, &state));
    REQUIRE(state.finished && state.speed == 4 && state.loop_mode == RIGWORK_LOOP_ONCE);
    NEAR(position(&stage, 0, BASE).x, 2);
    NEAR(position(&stage, 0, BASE).y, 0.5f);
    CHECK(rigwork_animator_stop(scene, hero, layer, RIGWORK_NONE, 0));
    CHECK(rigwork_animator_seek(scene, hero, SLIDE, 0.25f));
    CHECK(rigwork_animator_set_clip_paused(scene, hero, SLIDE, true));
    CHECK(rigwork_crowd_advance(scene, 0.1f));
    NEAR(position(&stage, 0, BASE).x + position(&stage, 0, BASE).y, 0.5f);
    CHECK(rigwork_animator_reset(scene, hero));

    CHECK(rigwork_bone_reach(scene, hero, TIP, (RigworkVec3){1, 1, 0}, 1, &(RigworkIkOptions){sizeof(RigworkIkOptions), {5, 0, 0}, true, false}));
    NEAR(position(&stage, 0, MIDDLE).x, 1);
    NEAR(position(&stage, 0, TIP).y, 1);
    CHECK(rigwork_bone_clear(scene, hero, TIP));
    CHECK(rigwork_bone_look_at(scene, hero, BASE, (RigworkVec3){0, 0, 9}, 1, &(RigworkLookAtOptions){sizeof(RigworkLookAtOptions), {0, 1, 0}, 0}));
    NEAR(position(&stage, 0, TIP).z, 2);
    CHECK(rigwork_bone_clear(scene, hero, BASE));
    CHECK(rigwork_bone_override_translation(scene, hero, BASE, (RigworkVec3){0, 0, 4}, 1));
    CHECK(rigwork_bone_override_rotation(scene, hero, BASE, (RigworkQuat){0, 0, -1, 1}, 1));
    CHECK(rigwork_bone_override_scale(scene, hero, BASE, (RigworkVec3){3, 3, 3}, 1));
    RigworkTransform local;
    CHECK(rigwork_bone_transform(scene, hero, BASE, &local));
    NEAR(local.translation.z, 4);

    // A rider goes with the tip, and root motion moves an instance.
    RigworkMatrix placements[3];
    CHECK(rigwork_bone_attach(scene, hero, TIP, stage.instances[2], NULL));
    CHECK(rigwork_animator_set_root_motion(scene, stage.instances[1], BASE, NULL));
    CHECK(rigwork_animator_crossfade(scene, stage.instances[1], 0, SLIDE, 0));
    CHECK(rigwork_crowd_advance(scene, 0.5f));
    CHECK(rigwork_bone_detach(scene, stage.instances[2]));
    CHECK(rigwork_scene_placements(scene, stage.instances, 3, placements));
    NEAR(placements[1].rows[0][3], 11);
    NEAR(placements[2].rows[0][3], 6);

    float weight;
    CHECK(rigwork_morph_set_weight(scene, hero, 0, 1));
    CHECK(rigwork_morph_clear(scene, hero, 0));
    CHECK(rigwork_morph_weight(scene, hero, 0, &weight));
    REQUIRE(weight == 0);
    CHECK(rigwork_scene_destroy(scene));
}

static void runs_a_graph(Stage stage, RigworkRig rig) {
    const char *json =
        "{\"rigwork_graph\": 1, \"parameters\": [{\"name\": \"jump\", \"type\": \"trigger\"}], "
        "\"layers\": [{\"name\": \"Base\", \"states\": [{\"name\": \"Down\", \"clip\": \"Slide\"}, {\"name\": \"Up\", \"clip\": \"Lift\"}], "
        "\"transitions\": [{\"from\": \"Down\", \"to\": \"Up\", \"when\": [\"jump\"]}]}]}";
    RigworkGraph graph;
    FAILS(rigwork_graph_create(rig, "{}", 2, &graph), RIGWORK_ERROR_INVALID, "rigwork_graph");
    CHECK(rigwork_graph_create(rig, json, strlen(json), &graph));
    CHECK(rigwork_crowd_set_graph(stage.scene, stage.instances, 2, graph));
    CHECK(rigwork_graph_destroy(graph));

    uint32_t parameter;
    bool is_up[2];
    CHECK(rigwork_animator_find(stage.scene, stage.instances[0], RIGWORK_NAMED_PARAMETER, "jump", &parameter));
    CHECK(rigwork_crowd_set_parameter(stage.scene, stage.instances, 2, parameter, (float[]){0, 1}));
    CHECK(rigwork_crowd_advance(stage.scene, 0.1f));
    for (int i = 0; i < 2; i++) CHECK(rigwork_animator_is_in_state(stage.scene, stage.instances[i], "Up", &is_up[i]));
    REQUIRE(!is_up[0] && is_up[1]);
    CHECK(rigwork_animator_travel(stage.scene, stage.instances[0], "Up"));
    CHECK(rigwork_crowd_advance(stage.scene, 0.1f));
    CHECK(rigwork_animator_is_in_state(stage.scene, stage.instances[0], "Up", &is_up[0]));
    REQUIRE(is_up[0]);
    CHECK(rigwork_scene_destroy(stage.scene));
}

static void culls_and_batches(Stage stage, RigworkModel model) {
    RigworkView view;
    RigworkVisible visible[3];
    size_t count;
    float to_clip[16];
    CHECK(rigwork_view_create(&view));
    CHECK(rigwork_view_look_at(view, (RigworkVec3){5, 0, 10}, (RigworkVec3){5, 0, 0}));
    CHECK(rigwork_view_set_perspective(view, 1.5707964f, 1, 0));
    CHECK(rigwork_view_matrix(view, 1, true, to_clip));
    NEAR(to_clip[12] / to_clip[15], -0.5f);
    CHECK(rigwork_view_cull(view, stage.scene, 1, visible, 3, &count));
    REQUIRE(count == 2 && visible[1].instance.bits == stage.instances[1].bits);

    RigworkBatcher batcher;
    RigworkBatches frame = RIGWORK_STRUCT(RigworkBatches);
    CHECK(rigwork_batcher_create(&batcher));
    CHECK(rigwork_scene_set_tints(stage.scene, &stage.instances[1], 1, (float[]){0, 1, 0, 1}));
    CHECK(rigwork_instance_set_forced_lod(stage.scene, stage.instances[1], 0));
    CHECK(rigwork_crowd_start(stage.scene, &stage.instances[1], 1, &(RigworkPlayback){LIFT, 1, 0.5f}, 0));
    CHECK(rigwork_crowd_advance(stage.scene, 0));
    CHECK(rigwork_batcher_run(batcher, stage.scene, view, 1, &frame));
    REQUIRE(frame.batch_count == 1 && frame.batches[0].item_count == 2 && frame.batches[0].skinned && frame.batches[0].model.bits == model.bits);

    CHECK(rigwork_instance_set_node_visible(stage.scene, stage.instances[0], SAIL, false));
    CHECK(rigwork_instance_set_material(stage.scene, stage.instances[1], 0, 1));
    CHECK(rigwork_batcher_run(batcher, stage.scene, view, 1, &frame));
    REQUIRE(frame.batch_count == 1 && frame.batches[0].item_count == 1 && frame.batches[0].material == 1);
    const RigworkItem item = frame.items[frame.batches[0].first_item];
    REQUIRE(frame.records[item.record].placement.rows[0][3] == 10 && frame.records[item.record].tint[0] == 0);
    NEAR(frame.palettes[item.matrix].rows[1][3], 1);
    CHECK(rigwork_batcher_destroy(batcher));
    CHECK(rigwork_view_destroy(view));
    CHECK(rigwork_scene_destroy(stage.scene));
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    RigworkModel built = build(), model;
    CHECK(rigwork_model_save(built, argv[1], &(RigworkSaveOptions){sizeof(RigworkSaveOptions), true}));
    CHECK(rigwork_model_load(argv[1], NULL, &model));
    CHECK(rigwork_model_destroy(model));
    CHECK(rigwork_model_save(built, argv[1], NULL));
    CHECK(rigwork_model_load(argv[1], NULL, &model));
    reads_in_place(built);
    reads_in_place(model);
    structs_can_grow(built);
    borrows_clips(built);
    CHECK(rigwork_model_dispose(built));
    CHECK(rigwork_model_destroy(built));
    loads_through_a_callback_and_from_memory();

    RigworkRig rig;
    CHECK(rigwork_rig_create(model, &rig));
    poses_a_crowd(stage(model, rig));
    plays_one_character(stage(model, rig));
    runs_a_graph(stage(model, rig), rig);
    culls_and_batches(stage(model, rig), model);
    CHECK(rigwork_rig_destroy(rig));
    CHECK(rigwork_model_destroy(model));
    REQUIRE(rigwork_live_handle_count() == 0);
    puts("every call gave what it should");
}
