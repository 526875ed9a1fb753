//! `scene:show`, from Lua.

use crate::desktop::{Desktop, PLAIN};
use crate::picture::MAGENTA;

const SCRIPT: &str = r#"
local hero, frames, seconds = Model(scene), 0, 0
hero:loadCharacter()
hero:playAnimation("Run")
local run = hero:findAnimation("Run")
run.speed = 0.001

-- Time passes once a frame, whether or not the function sees to that itself.
scene:show(function(step)
    frames, seconds = frames + 1, seconds + step
    if frames % 2 == 0 then scene:update(step) end
    return frames < 4
end)
print(frames, seconds > 0, math.abs(run.time / run.speed - seconds) < 1e-4)

scene:show(function() hero:playAnimation("Fly") end)
"#;

#[test]
fn the_window_follows_the_scripts_camera() {
    let script = "Model(scene):loadModel('square.obj')
        scene:setCamera(Vector3(0.5, 0.5, 10), Vector3(0.5, 0.5, 0))
        scene:show(function() if os.remove('zoom') then scene:setFieldOfView(math.rad(15)) end end)";
    let mut desktop = Desktop::new();
    desktop.write("zoom.lua", script);
    desktop.start(&format!("run zoom.lua {PLAIN}"), &[]);
    desktop.wait_for_title("script");
    let wide = desktop.wait_to_see("the square", |screen| screen.shows(MAGENTA)).patch(MAGENTA).area;
    desktop.write("zoom", "");
    desktop
        .wait_to_see("it twice as wide", |screen| (wide * 7 / 2..wide * 9 / 2).contains(&screen.patch(MAGENTA).area));
    desktop.quit();
}

#[test]
fn a_script_drives_the_window_gets_its_scene_back_and_hears_of_its_mistakes() {
    let mut desktop = Desktop::new();
    desktop.write("show.lua", SCRIPT);
    let outcome = desktop.run("run show.lua --size 320x240 --msaa 1 --frames 20 --validate");
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(1), "4\ttrue\ttrue\n"), "{}", outcome.stderr);
    assert!(outcome.stderr.starts_with(r#"error: show.lua:16: there is no clip "Fly""#), "{}", outcome.stderr);
}
