use std::path::Path;

use crate::harness::{Desk, SLIDER, SQUARE};

const NO_DRIVER: [(&str, &str); 2] = [("VK_ICD_FILENAMES", "absent.json"), ("VK_DRIVER_FILES", "absent.json")];
const SMALL: &str = "--size 64x64 --msaa 1 --no-shadows --validate";

#[test]
fn a_script_that_draws_nothing_needs_no_vulkan() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("scripts")).unwrap();
    desk.write("scripts/api.lua", include_str!("scripts/api.lua"));
    let outcome = desk.run_with("run scripts/api.lua word", &NO_DRIVER);
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(0), "passed\tword\n"), "{}", outcome.stderr);
    assert!(outcome.stderr.contains("absent.glb"), "{}", outcome.stderr);

    desk.write("draw.lua", "scene:screenshot('out.png')");
    let outcome = desk.run_with("run draw.lua", &NO_DRIVER);
    assert!(outcome.code == Some(1) && outcome.stderr.contains("draw.lua:1: "), "{}", outcome.stderr);
    assert!(!desk.path("out.png").exists());
}

#[test]
fn a_script_builds_edits_and_saves_models() {
    let desk = Desk::new();
    desk.write("steps.obj", format!("{SQUARE}o upper\nv 0 0 1\nv 1 0 1\nv 0 1 1\nf 5 6 7\n"));
    desk.write("assets.lua", include_str!("scripts/assets.lua"));
    let outcome = desk.run_with("run assets.lua", &NO_DRIVER);
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(0), "passed\n"), "{}", outcome.stderr);
    let hidden = rigwork_scene::Model::load(desk.path("glass.glb"))
        .unwrap()
        .nodes()
        .iter()
        .map(|node| !node.is_visible())
        .collect::<Vec<_>>();
    assert_eq!(hidden, [false, true]);
}

#[test]
fn a_script_drives_graphs_feet_and_springs() {
    let graph = r#"{"rigwork_graph": 1,
        "parameters": [{"name": "push", "type": "trigger"}, {"name": "keys", "type": "int"}, {"name": "pace", "type": "float"}],
        "layers": [{"name": "Gate",
            "states": [{"name": "Shut"}, {"name": "Open", "clip": "Slide", "speed_parameter": "pace"}],
            "transitions": [
                {"from": "Shut", "to": "Open", "when": ["push", ["keys", "==", 2]], "fade": 0},
                {"from": "Open", "to": "Shut", "travel_only": true, "fade": 0}
            ]}]}"#;
    let desk = Desk::new();
    desk.write("gate.json", graph);
    desk.write("motion.lua", include_str!("scripts/motion.lua"));
    let outcome = desk.run_with("run motion.lua", &NO_DRIVER);
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(0), "passed\n"), "{}", outcome.stderr);
}

#[test]
fn a_script_makes_an_avatar_smile_and_swing() {
    // The triangle stands in for a face, which turns red when it is happy, and the camera for a strand of hair.
    let vrm = r#""extensionsUsed": ["VRMC_vrm", "VRMC_springBone"], "extensions": {
        "VRMC_vrm": {"specVersion": "1.0", "humanoid": {"humanBones": {}}, "expressions": {"preset": {"happy":
            {"materialColorBinds": [{"material": 0, "type": "color", "targetValue": [1, 0, 0, 1]}]}}}},
        "VRMC_springBone": {"specVersion": "1.0", "springs": [{"joints": [{"node": 0, "gravityPower": 5}, {"node": 1}]}]},"#;
    let desk = Desk::new();
    desk.write(
        "avatar.gltf",
        SLIDER.replacen(r#""extensions": {"#, vrm, 1).replacen(r#""mesh": 0"#, r#""mesh": 0, "children": [1]"#, 1),
    );
    let script = "avatar = Model(scene) assert(avatar:loadModel('avatar.gltf')) shoot()
        avatar:setExpressions({ happy = 1 }) shoot()
        avatar:useAvatarSprings()
        for _ = 1, 60 do scene:update(1 / 60) end
        assert(avatar:getBone(1):getWorldPosition().y < -1)";
    let shots = shots(&desk, script, "--channel base-color --background black");
    let is_red = |shot: usize| shots[shot].contains(&[255, 0, 0, 255]);
    assert_eq!([0, 1].map(is_red), [false, true]);
}

#[test]
fn lights_shine_beside_the_sun_until_they_are_removed() {
    let script = "floor = Model(scene) floor:loadPlane(4, 4) scene:setCamera(Vector3(0, 5, 0.1), Vector3())
        scene:setEnvironmentIntensity(0) scene:setSun({ color = { 0, 0, 1 }, intensity = 1 }) shoot()
        lamp = Light(scene, 'spot') lamp:setPosition(Vector3(0, 1, 0)) lamp:setCone(0.2, 0.3)
        lamp.color, lamp.intensity, lamp.range = { 1, 0, 0 }, 2, 10 shoot()
        assert(lamp.color[1] == 1 and lamp.intensity == 2 and lamp:getDirection() == Vector3(0, -1, 0))
        lamp:setDirection(Vector3(1, -1, 0)) shoot()
        lamp:remove() shoot()";
    let shots = shots(&Desk::new(), script, "");
    let is_red_at = |shot: usize, x: usize| shots[shot][32 * 64 + x][0] > 80;
    assert_eq!(
        [0, 1, 2].map(|shot| [32, 55].map(|x| is_red_at(shot, x))),
        [[false, false], [true, false], [false, true]]
    );
    assert!(shots[1][32 * 64 + 32][2] > 80 && shots[3] == shots[0]);
}

/// Runs `script`, and gives the picture that it takes at each call of `shoot`.
fn shots(desk: &Desk, script: &str, flags: &str) -> Vec<Vec<[u8; 4]>> {
    let shoot = "local shots = 0 local function shoot() shots = shots + 1 scene:screenshot(shots .. '.png') end";
    desk.write("shots.lua", format!("{shoot}\n{script}\nprint(shots)"));
    let count: usize = desk.succeed(&format!("run shots.lua {SMALL} {flags}")).trim().parse().unwrap();
    (1..=count).map(|shot| desk.frames(&format!("{shot}.png")).remove(0)).collect()
}

#[test]
fn the_floor_stays_when_a_model_is_lifted() {
    // The camera sees only the floor in front of the box.
    let script = "box = Model(scene) box:loadBox(Vector3(1, 1, 1)) box:setPosition(Vector3(0, 0.5, 0))
        scene:setCamera(Vector3(0, 0.3, 1.2), Vector3(0, 0, 1)) shoot()
        box:setPosition(Vector3(0, 3, 0)) shoot()
        scene:setGroundHeight(-2) shoot()";
    let desk = Desk::new();
    let [standing, lifted, lowered] = &shots(&desk, script, "--ground --background black")[..] else { panic!() };
    assert!(standing[32 * 64 + 32][0] > 40);
    assert!(standing == lifted && lifted != lowered);

    let lifted_at_once = script.replacen("0.5", "3", 1);
    assert!(shots(&desk, &lifted_at_once, "--ground --background black")[0] == *standing);
}

#[test]
fn the_picture_follows_the_lens_the_sun_materials_and_levels() {
    let script = "ball = Model(scene) ball:loadSphere(1) scene:setCamera(Vector3(0, 0, 10), Vector3()) shoot()
        scene:setFieldOfView(math.rad(15)) shoot()
        scene:setEnvironmentIntensity(0) scene:setSun({ direction = Vector3(0, 0, -1), color = { 0, 1, 0 } }) shoot()
        scene:setSun({ color = { 1, 1, 1 } }) ball:getMaterial(0):setTexture('baseColor', '3.png') shoot()
        ball:generateLods(5, { ratio = 0.2, error = 0.1 }) shoot()
        scene:setLodBias(8) shoot()
        ball:setLodBias(-8) shoot()";
    let shots = shots(&Desk::new(), script, "--background transparent");
    let area = |shot: usize| shots[shot].iter().filter(|pixel| pixel[3] > 0).count() as f32;
    let is_green = |shot: usize| matches!(shots[shot][32 * 64 + 32], [0..80, 150..=255, 0..80, _]);
    assert!((area(1) / area(0) - 4.14).abs() < 0.2, "{} and {}", area(0), area(1));
    assert_eq!([1, 2, 3].map(is_green), [false, true, true]);
    assert!(area(5) < area(4) && area(6) == area(4));
}

#[test]
fn a_mistake_gives_its_file_line_and_cause() {
    let cases = [
        ("local = 1", "expected"),
        ("model:getBone('Tail'):getPosition()", "attempt to index a nil value"),
        ("model:playAnimation('Run')", r#"there is no clip "Run"; the clips are 0 "Slide""#),
        ("model:setMorphWeight(0, 1)", "no morph targets"),
        ("model:setPosition(1, 2, 3)", "bad argument #1 to 'setPosition' (Vector3 expected, got number)"),
        ("model.playAnimation(0)", "with a colon"),
        ("scene:update()", "number expected, got nil"),
        ("scene:update(0 / 0)", "a time step must be finite"),
        ("model:addLayer({ bone = 1 })", r#"there is no option "bone""#),
        ("model:getAnimation(0).looping = true", "looping"),
        ("Model(scene):playAnimation(0)", "nothing is loaded"),
        ("model:setMaterial('blue', 0)", r#"there is no material "blue"; the model has 0 "white", 1 "red""#),
        ("model:getMaterial(0).roughness = 2", "roughness cannot be 2"),
        ("model:getMaterial(0).baseColor = { 1 }", "baseColor takes 4 numbers"),
        ("model:getMaterial(0):setTexture('normal', 'square.obj')", "square.obj"),
        ("box = Model(scene) box:loadSphere(1) box:setMaterial(0, model:getMaterial(0))", "belongs to"),
        ("model:loadMesh({ positions = { Vector3(), Vector3(), Vector3() }, indices = { 1, 2, 3 } })", "start at zero"),
        ("model:loadMesh({ positions = { Vector3() } })", "a multiple of 3"),
        ("model:generateLods(-1)", "whole number"),
        ("model:addAnimationsFrom('slider.gltf', { bones = { tail = 'slider' } })", "tail"),
        ("model:save('slider.bin')", "it would replace"),
        ("model:save('slider.obj')", "name it .glb"),
        ("scene:setFieldOfView(60)", "radians"),
        ("scene:raycast(Vector3(), Vector3())", "direction"),
        ("model:setGraph('slider.gltf')", "slider.gltf: "),
        ("model:trigger('jump')", "no graph"),
        ("model:playAnimation(0, 1, 'smooth')", "the blends are crossfade, inStep, inertial"),
        ("model:setSprings({ { first = 0 } })", r#"the option "last" is missing"#),
        ("model:setExpressions({})", "no VRM avatar"),
        ("model:getAnimation(0):setSyncMarkers({ { 1, 'left' }, { 1, 'right' } })", "sync marker"),
        ("model:loadState('junk')", "saved"),
        ("Light(scene):setCastShadows(true)", "only a spot light"),
        ("Light(scene).intensity = -1", "from 0 expected"),
        ("error({})", "table"),
        ("model:onEvent(function() error('stumbled') end) model:playAnimation(0) scene:update(3)", "stumbled"),
        ("local function deeper() return 1 + deeper() end deeper()", "stack overflow"),
    ];
    let desk = Desk::new();
    for (line, cause) in cases {
        desk.write(
            "bad.lua",
            format!("\u{feff}#!rigwork run\nmodel = Model(scene) model:loadModel('slider.gltf')\n{line}\n"),
        );
        let message = desk.fail("run bad.lua", 1);
        assert!(message.starts_with("error: bad.lua:3: ") && message.contains(cause), "{line} gave {message}");
    }
    assert!(desk.fail("run absent.lua", 1).contains("absent.lua"));
    desk.fail("run", 2);
}

#[test]
fn a_mistake_in_a_module_names_its_callers() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("game")).unwrap();
    desk.write("game/clock.lua", "return function()\n scene:update(-1)\nend");
    desk.write("game/main.lua", "local tick = require('clock')\n\ntick()");
    let message = desk.fail("run game/main.lua", 1);
    assert!(
        message.contains("clock.lua:2: a time step") && message.contains("called from game/main.lua:3"),
        "{message}"
    );
}

#[test]
fn the_annotations_and_the_api_name_the_same_methods() {
    let desk = Desk::new();
    let annotations = desk.succeed("run --annotations");
    let declared = annotations.lines().filter_map(|line| line.strip_prefix("function ")?.split('(').next());
    let checks: String = declared.map(|name| format!("assert({}, '{name}')\n", name.replace(':', "."))).collect();
    let objects =
        "model = Model(scene) model:loadModel('slider.gltf') bone, animation = model:getBone(0), model:getAnimation(0)
        material, light = model:getMaterial(0), Light(scene) layer, vector, quaternion = model:addLayer(), Vector3(), Quaternion.identity()";
    desk.write("declared.lua", format!("{objects}\n{checks}"));
    desk.succeed("run declared.lua");

    for file in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/lua/api")).unwrap() {
        let source = std::fs::read_to_string(file.unwrap().path()).unwrap();
        for name in source.split("add_method(\"").skip(1).filter_map(|rest| rest.split('"').next()) {
            assert!(annotations.contains(&format!(":{name}(")), "{name} has no annotation");
        }
    }
}

/// Copies an example to the desk, since it writes its pictures beside itself.
fn desk_with_example(name: &str) -> Desk {
    let desk = Desk::new();
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/lua");
    desk.write("example.lua", std::fs::read(examples.join(name).with_extension("lua")).unwrap());
    desk
}

#[test]
fn the_examples_draw_frames_that_differ() {
    for (name, count) in [("locomotion", 4), ("look_at", 3), ("face", 4), ("planted_feet", 3)] {
        let desk = desk_with_example(name);
        desk.succeed(&format!("run example.lua {SMALL}"));
        let frames: Vec<_> = (1..=count).map(|shot| desk.frames(&format!("{name}-{shot}.png"))).collect();
        assert!(frames.windows(2).all(|pair| pair[0] != pair[1]), "{name} stands still");
    }
}

#[test]
fn a_character_walks_over_uneven_ground() {
    let desk = Desk::new();
    for file in ["lua/uneven_ground.lua", "animation/walker.json"] {
        std::fs::create_dir(desk.path(file).parent().unwrap()).unwrap();
        std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(file), desk.path(file)).unwrap();
    }
    // The script itself checks where the feet end up.
    desk.succeed(&format!("run lua/uneven_ground.lua {SMALL}"));
    assert_ne!(desk.frames("lua/uneven_ground-1.png"), desk.frames("lua/uneven_ground-2.png"));
}

#[test]
fn two_knights_share_a_file_and_not_a_pose() {
    let knight = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/gltf/KayKitKnight/Knight.glb");
    let Ok(bytes) = std::fs::read(&knight) else {
        return eprintln!("SKIPPED the knights example: there is no {}", knight.display());
    };
    let desk = desk_with_example("knights");
    desk.write("Knight.glb", bytes);
    desk.succeed(&format!("run example.lua Knight.glb {SMALL} --background transparent"));
    let pixels = &desk.frames("knights.png")[0];
    let covered = |half: usize| pixels.chunks(32).skip(half).step_by(2).flatten().filter(|pixel| pixel[3] > 0).count();
    assert!(covered(0) > 100 && covered(1) > 100);
}
