// Loads a character, crossfades a crowd of it, reads a bone and draws a picture: crowd CHARACTER.glb PICTURE.ppm
#include "check.h"

enum { SIDE = 6, COUNT = SIDE * SIDE, WIDTH = 480, HEIGHT = 270 };

static void save_picture(RigworkRenderer renderer, const char *path) {
    static uint8_t rgba[WIDTH * HEIGHT * 4];
    size_t length;
    CHECK(rigwork_renderer_read_picture(renderer, rgba, sizeof rgba, &length));
    FILE *file = fopen(path, "wb");
    REQUIRE(file != NULL);
    fprintf(file, "P6 %d %d 255\n", WIDTH, HEIGHT);
    for (size_t pixel = 0; pixel < length; pixel += 4) fwrite(&rgba[pixel], 1, 3, file);
    REQUIRE(fclose(file) == 0);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 3);
    RigworkModel model;
    RigworkRig rig;
    uint32_t walk, run, head;
    CHECK(rigwork_model_load(argv[1], NULL, &model));
    CHECK(rigwork_rig_create(model, &rig));
    CHECK(rigwork_model_find(model, RIGWORK_NAMED_CLIP, "Walk", &walk));
    CHECK(rigwork_model_find(model, RIGWORK_NAMED_CLIP, "Run", &run));
    CHECK(rigwork_model_find(model, RIGWORK_NAMED_NODE, "Head", &head));

    // Each call takes the whole crowd.
    RigworkMatrix placements[COUNT];
    RigworkPlayback walking[COUNT];
    uint32_t running[COUNT];
    for (int i = 0; i < COUNT; i++) {
        placements[i] = (RigworkMatrix){{{1, 0, 0, (float)(i % SIDE)}, {0, 1, 0, 0}, {0, 0, 1, (float)(i / SIDE)}}};
        walking[i] = (RigworkPlayback){.clip = walk, .weight = 1, .time = 0.02f * (float)i};
        running[i] = run;
    }
    RigworkScene scene;
    RigworkInstance crowd[COUNT];
    CHECK(rigwork_scene_create(&scene));
    CHECK(rigwork_scene_add(scene, model, placements, COUNT, crowd));
    CHECK(rigwork_crowd_attach(scene, crowd, COUNT, rig));
    CHECK(rigwork_crowd_start(scene, crowd, COUNT, walking, 0));
    CHECK(rigwork_crowd_advance(scene, 0.1f));
    CHECK(rigwork_crowd_crossfade(scene, crowd, COUNT / 2, running, 0.4f));
    CHECK(rigwork_crowd_advance(scene, 0.2f));

    RigworkMatrix bone;
    CHECK(rigwork_crowd_bone_matrices(scene, &crowd[1], 1, head, &bone));
    printf("the second head is at (%.2f, %.2f, %.2f)\n", bone.rows[0][3], bone.rows[1][3], bone.rows[2][3]);
    REQUIRE(bone.rows[0][3] > 0.8f && bone.rows[1][3] > 0.5f);

    RigworkView view;
    RigworkRenderer renderer;
    RigworkSettings settings = RIGWORK_STRUCT(RigworkSettings);
    RigworkStats stats = RIGWORK_STRUCT(RigworkStats);
    settings.ground = true;
    CHECK(rigwork_view_create(&view));
    CHECK(rigwork_view_look_at(view, (RigworkVec3){7, 4, 11}, (RigworkVec3){2.5f, 0.5f, 2.5f}));
    CHECK(rigwork_renderer_create_offscreen(WIDTH, HEIGHT, &renderer));
    CHECK(rigwork_renderer_set_settings(renderer, &settings));
    CHECK(rigwork_renderer_draw(renderer, scene, view));
    CHECK(rigwork_renderer_stats(renderer, &stats));
    printf("drew %u characters in %u draws\n", (unsigned)stats.visible, (unsigned)stats.draw_calls);
    REQUIRE(stats.visible == COUNT);
    save_picture(renderer, argv[2]);

    CHECK(rigwork_renderer_destroy(renderer));
    CHECK(rigwork_view_destroy(view));
    CHECK(rigwork_scene_destroy(scene));
    CHECK(rigwork_rig_destroy(rig));
    CHECK(rigwork_model_destroy(model));
    REQUIRE(rigwork_live_handle_count() == 0);
}
