// Rigwork for C++17: handles that destroy themselves, exceptions in place of codes, and the calls that Lua has for a
// model's animations, bones and morphs. For any other call of rigwork.h, pass `.get()` and wrap it in rigwork::check.
#ifndef RIGWORK_HPP
#define RIGWORK_HPP

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rigwork.h"

namespace rigwork {

class Error : public std::runtime_error {
public:
    explicit Error(RigworkResult code) : std::runtime_error(rigwork_last_error()), code_(code) {}
    RigworkResult code() const { return code_; }

private:
    RigworkResult code_;
};

inline void check(RigworkResult result) {
    if (result != RIGWORK_OK) throw Error(result);
}

inline std::string_view text(RigworkString string) { return {string.data, string.length}; }

inline RigworkMatrix translation(float x, float y, float z) { return {{{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}}}; }

namespace detail {

// Calls a function whose last argument is its result.
template <class Result, class Function, class... Arguments> Result get(Function function, Arguments... arguments) {
    Result result{};
    check(function(arguments..., &result));
    return result;
}

// The same for a result that starts with its size.
template <class Info, class Function, class... Arguments> Info describe(Function function, Arguments... arguments) {
    Info info = RIGWORK_STRUCT(Info);
    check(function(arguments..., &info));
    return info;
}

// Calls a function that fills a list, once for its length and once for its content.
template <class Item, class Function, class... Arguments> std::vector<Item> list(Function function, Arguments... arguments) {
    size_t count = 0;
    const RigworkResult result = function(arguments..., nullptr, 0, &count);
    if (result != RIGWORK_ERROR_NO_ROOM) check(result);
    std::vector<Item> items(count);
    if (count > 0) check(function(arguments..., items.data(), items.size(), &count));
    return items;
}

// The one owner of a handle. It can be moved, which leaves it null.
template <class Handle, RigworkResult (*destroy)(Handle)> class Owner {
public:
    explicit Owner(Handle handle) : handle_(handle) {}
    Owner(Owner &&other) noexcept : handle_(std::exchange(other.handle_, Handle{})) {}
    Owner &operator=(Owner other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Owner() {
        if (handle_.bits != 0) destroy(handle_);
    }
    Handle get() const { return handle_; }

private:
    Handle handle_;
};

} // namespace detail

class Model : public detail::Owner<RigworkModel, rigwork_model_destroy> {
public:
    using Owner::Owner;

    static Model load(const std::string &path, const RigworkLoadOptions *options = nullptr) {
        return Model(detail::get<RigworkModel>(rigwork_model_load, path.c_str(), options));
    }
    RigworkModelInfo info() const { return detail::describe<RigworkModelInfo>(rigwork_model_info, get()); }
    uint32_t findMaterial(const std::string &name) const {
        return detail::get<uint32_t>(rigwork_model_find, get(), RIGWORK_NAMED_MATERIAL, name.c_str());
    }
    void addAnimationsFrom(const Model &source) { check(rigwork_model_borrow_clips(get(), source.get())); }
    void mergeStaticMeshes() { check(rigwork_model_merge_static(get())); }
    void generateLods(uint32_t count) {
        auto options = RIGWORK_STRUCT(RigworkLodOptions);
        options.level_count = count;
        check(rigwork_model_generate_lods(get(), &options));
    }
    void save(const std::string &path, const RigworkSaveOptions *options = nullptr) const {
        check(rigwork_model_save(get(), path.c_str(), options));
    }
    void dispose() { check(rigwork_model_dispose(get())); }
};

class Rig : public detail::Owner<RigworkRig, rigwork_rig_destroy> {
public:
    explicit Rig(const Model &model) : Owner(detail::get<RigworkRig>(rigwork_rig_create, model.get())) {}
};

class Graph : public detail::Owner<RigworkGraph, rigwork_graph_destroy> {
public:
    Graph(const Rig &rig, std::string_view json)
        : Owner(detail::get<RigworkGraph>(rigwork_graph_create, rig.get(), json.data(), json.size())) {}
};

// Animation, Bone and Instance own nothing, and can be copied. Once their instance is gone, their calls throw.

// One clip of one character.
struct Animation {
    RigworkScene scene;
    RigworkInstance instance;
    uint32_t index;

    RigworkClipState state() const { return detail::describe<RigworkClipState>(rigwork_animator_clip, scene, instance, index); }
    void start(float fade = 0, float weight = 1, uint32_t layer = 0) const {
        check(rigwork_animator_start(scene, instance, layer, index, weight, fade));
    }
    void stop(float fade = 0, uint32_t layer = 0) const { check(rigwork_animator_stop(scene, instance, layer, index, fade)); }
    void setLoop(bool on) const {
        check(rigwork_animator_set_loop_mode(scene, instance, index, on ? RIGWORK_LOOP_REPEAT : RIGWORK_LOOP_ONCE));
    }
    void setTime(float seconds) const { check(rigwork_animator_seek(scene, instance, index, seconds)); }
    void setSpeed(float speed) const { check(rigwork_animator_set_speed(scene, instance, index, speed)); }
    void setPaused(bool paused) const { check(rigwork_animator_set_clip_paused(scene, instance, index, paused)); }
    void addMarker(float time, const std::string &name) const {
        check(rigwork_animator_add_marker(scene, instance, index, time, name.c_str()));
    }
};

// One node of one character.
struct Bone {
    RigworkScene scene;
    RigworkInstance instance;
    uint32_t index;

    RigworkTransform getTransform() const { return detail::get<RigworkTransform>(rigwork_bone_transform, scene, instance, index); }
    RigworkMatrix getWorldMatrix() const {
        return detail::get<RigworkMatrix>(rigwork_crowd_bone_matrices, scene, &instance, size_t{1}, index);
    }
    RigworkVec3 getWorldPosition() const {
        const RigworkMatrix matrix = getWorldMatrix();
        return {matrix.rows[0][3], matrix.rows[1][3], matrix.rows[2][3]};
    }
    void setPosition(RigworkVec3 position, float weight = 1) const {
        check(rigwork_bone_override_translation(scene, instance, index, position, weight));
    }
    void setRotation(RigworkQuat rotation, float weight = 1) const {
        check(rigwork_bone_override_rotation(scene, instance, index, rotation, weight));
    }
    void setScale(RigworkVec3 scale, float weight = 1) const { check(rigwork_bone_override_scale(scene, instance, index, scale, weight)); }
    void reach(RigworkVec3 target, float weight = 1, const RigworkIkOptions *options = nullptr) const {
        check(rigwork_bone_reach(scene, instance, index, target, weight, options));
    }
    void lookAt(RigworkVec3 target, float weight = 1, const RigworkLookAtOptions *options = nullptr) const {
        check(rigwork_bone_look_at(scene, instance, index, target, weight, options));
    }
    void clear() const { check(rigwork_bone_clear(scene, instance, index)); }
    void setVisible(bool visible) const { check(rigwork_instance_set_node_visible(scene, instance, index, visible)); }
};

// A placed copy of a model. The calls from findAnimation on need it to have been added with a rig.
struct Instance {
    RigworkScene scene;
    RigworkInstance id;

    RigworkMatrix getPlacement() const { return detail::get<RigworkMatrix>(rigwork_scene_placements, scene, &id, size_t{1}); }
    void setPlacement(const RigworkMatrix &placement) const { check(rigwork_scene_set_placements(scene, &id, 1, &placement)); }
    void setTint(float red, float green, float blue) const {
        const float tint[] = {red, green, blue, 1};
        check(rigwork_scene_set_tints(scene, &id, 1, tint));
    }
    void setMaterial(uint32_t slot, uint32_t material) const { check(rigwork_instance_set_material(scene, id, slot, material)); }
    void attachTo(const Bone &bone) const { check(rigwork_bone_attach(scene, bone.instance, bone.index, id, nullptr)); }
    void detach() const { check(rigwork_bone_detach(scene, id)); }
    void remove() const { check(rigwork_scene_remove(scene, &id, 1)); }

    Animation findAnimation(const std::string &name) const { return getAnimation(find(RIGWORK_NAMED_CLIP, name)); }
    Animation getAnimation(uint32_t index) const { return {scene, id, index}; }
    void playAnimation(const std::string &name, float fade = 0, uint32_t layer = 0) const {
        check(rigwork_animator_crossfade(scene, id, layer, find(RIGWORK_NAMED_CLIP, name), fade));
    }
    void stopAnimations(float fade = 0, uint32_t layer = 0) const { check(rigwork_animator_stop(scene, id, layer, RIGWORK_NONE, fade)); }
    uint32_t addLayer(uint32_t blend = RIGWORK_BLEND_OVERRIDE, uint32_t branch = RIGWORK_NONE) const {
        return detail::get<uint32_t>(rigwork_animator_add_layer, scene, id, blend, branch);
    }
    void setRootMotion(const Bone &bone, const RigworkRootMotionOptions *options = nullptr) const {
        check(rigwork_animator_set_root_motion(scene, id, bone.index, options));
    }
    void resetToBindPose() const { check(rigwork_animator_reset(scene, id)); }

    void setGraph(const Graph &graph) const { check(rigwork_crowd_set_graph(scene, &id, 1, graph.get())); }
    void setParameter(const std::string &name, float value) const {
        check(rigwork_crowd_set_parameter(scene, &id, 1, find(RIGWORK_NAMED_PARAMETER, name), &value));
    }
    void travel(const std::string &state) const { check(rigwork_animator_travel(scene, id, state.c_str())); }
    bool isInState(const std::string &state) const { return detail::get<bool>(rigwork_animator_is_in_state, scene, id, state.c_str()); }

    Bone getBone(const std::string &name) const { return {scene, id, find(RIGWORK_NAMED_NODE, name)}; }

    float getMorphWeight(const std::string &name) const {
        return detail::get<float>(rigwork_morph_weight, scene, id, find(RIGWORK_NAMED_MORPH, name));
    }
    void setMorphWeight(const std::string &name, float weight) const {
        check(rigwork_morph_set_weight(scene, id, find(RIGWORK_NAMED_MORPH, name), weight));
    }
    void clearMorphWeight(const std::string &name) const { check(rigwork_morph_clear(scene, id, find(RIGWORK_NAMED_MORPH, name))); }

private:
    uint32_t find(uint32_t kind, const std::string &name) const {
        return detail::get<uint32_t>(rigwork_animator_find, scene, id, kind, name.c_str());
    }
};

class Scene : public detail::Owner<RigworkScene, rigwork_scene_destroy> {
public:
    Scene() : Owner(detail::get<RigworkScene>(rigwork_scene_create)) {}

    Instance add(const Model &model, const RigworkMatrix &placement = translation(0, 0, 0)) {
        return {get(), detail::get<RigworkInstance>(rigwork_scene_add, get(), model.get(), &placement, size_t{1})};
    }
    Instance add(const Model &model, const Rig &rig, const RigworkMatrix &placement = translation(0, 0, 0)) {
        const Instance instance = add(model, placement);
        check(rigwork_crowd_attach(get(), &instance.id, 1, rig.get()));
        return instance;
    }
    void update(float seconds) { check(rigwork_crowd_advance(get(), seconds)); }
    std::vector<RigworkEvent> events() const { return detail::list<RigworkEvent>(rigwork_crowd_events, get()); }
    RigworkBounds bounds() const { return detail::get<RigworkBounds>(rigwork_scene_bounds, get()); }
};

class View : public detail::Owner<RigworkView, rigwork_view_destroy> {
public:
    View() : Owner(detail::get<RigworkView>(rigwork_view_create)) {}

    void lookAt(RigworkVec3 eye, RigworkVec3 target) { check(rigwork_view_look_at(get(), eye, target)); }
    void frame(const RigworkBounds &bounds, float aspect) { check(rigwork_view_frame(get(), bounds, aspect)); }
};

#ifdef RIGWORK_VULKAN
class Renderer : public detail::Owner<RigworkRenderer, rigwork_renderer_destroy> {
public:
    Renderer(uint32_t width, uint32_t height) : Owner(detail::get<RigworkRenderer>(rigwork_renderer_create_offscreen, width, height)) {}
    explicit Renderer(const RigworkDevice &device) : Owner(detail::get<RigworkRenderer>(rigwork_renderer_create_embedded, &device)) {}

    void setSettings(const RigworkSettings &settings) { check(rigwork_renderer_set_settings(get(), &settings)); }
    void draw(Scene &scene, View &view) { check(rigwork_renderer_draw(get(), scene.get(), view.get())); }
    std::vector<uint8_t> readPicture() { return detail::list<uint8_t>(rigwork_renderer_read_picture, get()); }
    RigworkStats stats() const { return detail::describe<RigworkStats>(rigwork_renderer_stats, get()); }
};
#endif

} // namespace rigwork

#endif
