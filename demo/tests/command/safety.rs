//! No command loses a user's work.

use std::collections::BTreeMap;
use std::fs;

use crate::harness::{Desk, SQUARE};

/// The content of each file on the desk, hidden ones too.
fn contents(desk: &Desk) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(desk.path("")).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file());
    files.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
}

/// Models with a side file of each kind. `wall.obj` spells its texture in the wrong case.
fn crowded_desk() -> Desk {
    let desk = Desk::new();
    desk.succeed("render square.obj -o wall.png --size 8x8");
    desk.write("wall.mtl", "newmtl wall\nmap_Kd WALL.PNG\n");
    desk.write("wall.obj", format!("mtllib wall.mtl\nusemtl wall\n{SQUARE}"));
    desk.write("sky", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\x80\x80\x80\x80\x80\x80\x80");
    desk.write("script", "assert(Model(scene):loadModel(arg[2]))\nscene:screenshot(arg[1])");
    desk.succeed("convert square.obj packed.glb");
    fs::create_dir(desk.path("folder")).unwrap();
    desk
}

/// Ways to name the file `name`, for an output that should end in `ending`.
fn spellings(desk: &Desk, name: &str, ending: &str) -> Vec<String> {
    let hard_link = format!("folder/hard-{name}.{ending}");
    _ = fs::hard_link(desk.path(name), desk.path(&hard_link));
    let mut spellings =
        vec![name.to_owned(), format!("folder/../{name}"), desk.path(name).display().to_string(), hard_link];
    #[cfg(unix)]
    {
        let link = format!("folder/link-{name}.{ending}");
        _ = std::os::unix::fs::symlink(format!("../{name}"), desk.path(&link));
        spellings.push(link);
    }
    spellings
}

#[test]
fn no_command_writes_over_a_file_that_it_reads() {
    let desk = crowded_desk();
    let before = contents(&desk);
    let models: [&[&str]; 3] = [&["slider.gltf", "slider.bin"], &["wall.obj", "wall.mtl", "wall.png"], &["packed.glb"]];
    let commands: &[(&str, &str, &[&str])] = &[
        ("convert IN OUT", "glb", &[]),
        ("render IN -o OUT --size 8x8 --environment sky", "png", &["sky"]),
        #[cfg(feature = "lua")]
        ("run script OUT IN --size 8x8 --environment sky", "png", &["script", "sky"]),
    ];
    for (&(command, ending, own_inputs), files) in
        commands.iter().flat_map(|command| models.map(|files| (command, files)))
    {
        let line = |output: &str| command.replace("IN", files[0]).replace("OUT", output);
        for &input in files.iter().chain(own_inputs).filter(|&&input| (input, ending) != ("packed.glb", "glb")) {
            for output in spellings(&desk, input, ending) {
                let outcome = desk.run(&line(&output));
                let is_refused =
                    ["which this command reads", "so name it"].iter().any(|text| outcome.stderr.contains(text));
                assert!(matches!(outcome.code, Some(1 | 2)) && is_refused, "{}: {}", line(&output), outcome.stderr);
                assert!(contents(&desk) == before, "{}", line(&output));
            }
        }
        // What was refused works with an output of its own, which may exist.
        desk.write("folder/own", "old");
        desk.succeed(&line("folder/own"));
    }
}

#[test]
fn only_a_glb_is_converted_onto_itself() {
    let desk = crowded_desk();
    desk.succeed("convert packed.glb ./packed.glb --lods 2");
    assert!(desk.succeed("info packed.glb").contains("Triangles  2"));
    fs::copy(desk.path("slider.gltf"), desk.path("text.glb")).unwrap();
    assert!(desk.fail("convert text.glb text.glb", 1).contains("which this command reads"));
}

#[test]
fn a_name_that_promises_another_format_is_wrong_usage() {
    let desk = Desk::new();
    for line in ["convert square.obj x.FBX", "convert square.obj x.png", "render -o x.jpg", "render -o x.glb"] {
        assert!(desk.fail(line, 2).contains("so name it"), "{line}");
    }
    desk.succeed("convert square.obj x.partial");
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_leaves_no_file_behind_and_an_ignored_one_stays_ignored() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    let desk = Desk::new();
    desk.write("out.png", "old");
    let before = contents(&desk);
    let cases = [
        ("--default-signal", &[libc::SIGINT][..]),
        ("--default-signal", &[libc::SIGTERM]),
        ("--default-signal", &[libc::SIGHUP]),
        ("--ignore-signal=HUP", &[libc::SIGHUP, libc::SIGTERM]),
    ];
    for (disposition, signals) in cases {
        let endless = "render square.obj -o out.png --size 8x8 --frames 100000000".split(' ');
        let mut command = Command::new("env");
        command.args([disposition, env!("CARGO_BIN_EXE_rigwork")]).args(endless).current_dir(desk.path(""));
        let mut child = command.spawn().unwrap();
        while contents(&desk).len() == before.len() {
            assert!(child.try_wait().unwrap().is_none(), "it ended without making a draft");
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        for signal in signals {
            let kill = format!("kill -{signal} {}", child.id());
            assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        }
        assert_eq!(child.wait().unwrap().signal(), signals.last().copied());
        assert!(contents(&desk) == before, "{:?}", contents(&desk).keys());
    }
}
