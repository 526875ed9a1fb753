use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::Command;

use rigwork_json::Value;
use tempfile::TempDir;

/// A unit square in the XY plane, facing +Z.
pub const SQUARE: &str = "o square\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";

/// A triangle that slides 4 m along X over 2 s, a red variant, and a camera 5 m up +Z.
pub const SLIDER: &str = r#"{
    "asset": {"version": "2.0"},
    "extensions": {"KHR_materials_variants": {"variants": [{"name": "warm"}]}},
    "nodes": [{"name": "slider", "mesh": 0}, {"camera": 0, "translation": [0, 0, 5]}],
    "cameras": [{"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 1, "zfar": 9}}],
    "materials": [{"name": "white"}, {"name": "red", "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0,
        "extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}}]}],
    "animations": [{"name": "Slide", "samplers": [{"input": 1, "output": 2}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
    "buffers": [{"uri": "slider.bin", "byteLength": 68}],
    "bufferViews": [{"buffer": 0, "byteLength": 68}],
    "accessors": [
        {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3, "min": [0, 0, 0], "max": [1, 1, 0]},
        {"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 2, "byteOffset": 36},
        {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 2, "byteOffset": 44}
    ]
}"#;

/// A folder with `square.obj` and `slider.gltf`, and no display.
pub struct Desk(TempDir);

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        let numbers: [f32; 17] = [0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 2., 0., 0., 0., 4., 0., 0.];
        desk.write("square.obj", SQUARE);
        desk.write("slider.gltf", SLIDER);
        desk.write("slider.bin", numbers.map(f32::to_le_bytes).as_flattened());
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn run_with(&self, line: &str, environment: &[(&str, &str)]) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rigwork"));
        command.current_dir(self.0.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        let output = command.envs(environment.iter().copied()).args(line.split_whitespace()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.run_with(line, &[])
    }

    /// The standard output of a run that must succeed.
    pub fn succeed(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.code, Some(0), "rigwork {line}: {}", outcome.stderr);
        outcome.stdout
    }

    /// The message of a run that must fail with `code` and print no result.
    pub fn fail(&self, line: &str, code: i32) -> String {
        let outcome = self.run(line);
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(code), ""), "rigwork {line}: {}", outcome.stderr);
        outcome.stderr
    }

    pub fn json(&self, line: &str) -> Value {
        Value::parse(self.succeed(line).as_bytes()).unwrap()
    }

    /// The frames of a PNG, as RGBA.
    pub fn frames(&self, name: &str) -> Vec<Vec<[u8; 4]>> {
        let mut reader = png::Decoder::new(BufReader::new(File::open(self.path(name)).unwrap())).read_info().unwrap();
        assert_eq!(reader.output_color_type(), (png::ColorType::Rgba, png::BitDepth::Eight));
        let count = reader.info().animation_control.map_or(1, |control| control.num_frames);
        let next = |_| {
            let mut pixels = vec![[0; 4]; reader.output_buffer_size().unwrap() / 4];
            reader.next_frame(pixels.as_flattened_mut()).unwrap();
            pixels
        };
        (0..count).map(next).collect()
    }
}

/// The value at a path such as `surface/min/0`.
pub fn at<'a>(value: &'a Value, path: &str) -> &'a Value {
    path.split('/').fold(value, |value, step| {
        let item = || value.as_array()?.get(step.parse::<usize>().ok()?);
        value.get(step).or_else(item).unwrap_or_else(|| panic!("no {path} in {value:?}"))
    })
}

pub fn number(value: &Value, path: &str) -> f64 {
    at(value, path).as_f64().unwrap()
}
