// The same crowd in C++, with one character that does more: crowd_cpp CHARACTER.glb PICTURE.ppm
#include <cmath>
#include <fstream>
#include <iostream>

#include <rigwork.hpp>

namespace {

constexpr int side = 6;
constexpr uint32_t width = 480, height = 270;

void require(bool holds, const char *what) {
    if (!holds) throw std::runtime_error(what);
}

void run(const std::string &character, const std::string &picture) {
    auto model = rigwork::Model::load(character);
    const rigwork::Rig rig(model);
    rigwork::Scene scene;
    std::vector<rigwork::Instance> crowd;
    for (int i = 0; i < side * side; i++) {
        crowd.push_back(scene.add(model, rig, rigwork::translation(float(i % side), 0, float(i / side))));
        crowd.back().playAnimation("Walk");
        crowd.back().findAnimation("Walk").setTime(0.02f * float(i));
    }

    const rigwork::Instance hero = crowd.back();
    hero.setTint(1, 0.4f, 0.4f);
    hero.playAnimation("Run", 0.4f);
    hero.findAnimation("Run").addMarker(0.1f, "step");
    hero.getBone("Head").lookAt({9, 2, 9});
    hero.setMorphWeight("Blink", 1);
    scene.update(0.2f);
    require(std::abs(hero.findAnimation("Run").state().weight - 0.5f) < 0.01f, "the crossfade is half done");
    require(hero.getMorphWeight("Blink") == 1, "the eyes are shut");
    int steps = 0;
    for (const RigworkEvent &event : scene.events()) steps += rigwork::text(event.name) == "step";
    require(steps == 1, "the marker was passed once");
    std::cout << "the hero's head is " << hero.getBone("Head").getWorldPosition().y << " m up\n";

    rigwork::View view;
    view.lookAt({7, 4, 11}, {2.5f, 0.5f, 2.5f});
    rigwork::Renderer renderer(width, height);
    renderer.draw(scene, view);
    require(renderer.stats().visible == crowd.size(), "everyone is in view");

    const std::vector<uint8_t> rgba = renderer.readPicture();
    std::ofstream file(picture, std::ios::binary);
    file << "P6 " << width << ' ' << height << " 255\n";
    for (size_t pixel = 0; pixel < rgba.size(); pixel += 4) file << rgba[pixel] << rgba[pixel + 1] << rgba[pixel + 2];
    require(bool(file.flush()), "the picture is written");
}

} // namespace

int main(int argc, char **argv) {
    try {
        require(argc == 3, "usage: crowd_cpp CHARACTER.glb PICTURE.ppm");
        run(argv[1], argv[2]);
        require(rigwork_live_handle_count() == 0, "every handle is destroyed");
    } catch (const std::exception &error) {
        std::cerr << "failed: " << error.what() << '\n';
        return 1;
    }
}
