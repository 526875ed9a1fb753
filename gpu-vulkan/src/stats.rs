//! What a frame drew, and how long it took.

use std::time::Duration;

/// What the last frame drew, and how long it took. Counts are of its main pass, in all its views, unless they say otherwise.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// The device's name.
    pub device: String,
    /// The instances in the scene.
    pub instances: usize,
    /// The instances in view.
    pub visible: usize,
    /// The instances in view at each level of detail, finest first.
    pub visible_by_lod: Vec<usize>,
    /// The draws of models' parts; the ground, the wireframe and the repeats that order a blended mesh's own triangles
    /// are not counted.
    pub draw_calls: usize,
    /// The triangles in those draws.
    pub triangles: u64,
    /// How often the main pass of the newest frame that has finished ran a vertex shader. `None` until one has, on a
    /// device that cannot count, and on a borrowed device.
    pub vertex_invocations: Option<u64>,
    /// The draws of the shadow pass.
    pub shadow_draw_calls: usize,
    /// The triangles in those draws.
    pub shadow_triangles: u64,
    /// The cascades and spot lights in the shadow pass.
    pub shadow_maps: usize,
    /// The characters that the GPU posed.
    pub posed_on_gpu: usize,
    /// The pipelines for models that have been built so far. A frame that raises it has waited for the driver's compiler.
    pub pipelines: usize,
    /// The bytes that the CPU wrote for this frame alone: records, poses, recipes, items, lights and uniforms.
    pub frame_bytes: u64,
    /// The bytes of geometry and images that the frame uploaded.
    pub uploaded_bytes: u64,
    /// The bytes that wait for later frames under the upload budget.
    pub pending_bytes: u64,
    /// The CPU's time in each step.
    pub cpu: CpuTimes,
    /// The GPU's time in each pass of the newest frame that has finished. `None` until one has, on a device with no
    /// clock, and on a borrowed device.
    pub gpu: Option<GpuTimes>,
}

/// The CPU's time in each step of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CpuTimes {
    /// Idle, waiting for an earlier frame or for the window.
    pub wait: Duration,
    /// Culling and choosing levels of detail.
    pub cull: Duration,
    /// Decoding, packing and staging new or changed geometry and images.
    pub upload: Duration,
    /// The caller's posing, and writing the palettes of the instances that it left.
    pub pose: Duration,
    /// Grouping and sorting parts, and writing instance data.
    pub batch: Duration,
    /// Recording and submitting commands, and building any pipeline that is needed for the first time.
    pub record: Duration,
}

impl CpuTimes {
    /// All steps but waiting.
    pub fn total(&self) -> Duration {
        self.cull + self.upload + self.pose + self.batch + self.record
    }
}

/// The GPU's time in each pass of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuTimes {
    /// Copies, mipmaps and filtering a new environment.
    pub upload: Duration,
    /// Posing characters, and copying in the poses that the CPU made.
    pub pose: Duration,
    /// The shadow map.
    pub shadow: Duration,
    /// The models and the ground, with any background, ambient occlusion and copy of the scene for glass.
    pub main: Duration,
    /// Resolving samples, tone mapping, and a window's overlay.
    pub output: Duration,
}

impl GpuTimes {
    /// All passes.
    pub fn total(&self) -> Duration {
        self.upload + self.pose + self.shadow + self.main + self.output
    }
}
