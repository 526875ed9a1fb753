//! A frame's statistics as JSON. Its keys are kept compatible.

use std::time::Duration;

use rigwork_json::{Style, write_object};
use rigwork_vulkan::Stats;

/// How long each step of a frame took, with the total last.
#[derive(Debug, Clone)]
pub struct FrameTimes {
    pub cpu: Vec<(&'static str, Duration)>,
    /// Empty on a device with no clock.
    pub gpu: Vec<(&'static str, Duration)>,
}

impl FrameTimes {
    /// `advance` is the time that the animators' clocks took, which the renderer does not see.
    pub fn new(stats: &Stats, advance: Duration) -> Self {
        let cpu = &stats.cpu;
        Self {
            cpu: vec![
                ("advance", advance),
                ("cull", cpu.cull),
                ("upload", cpu.upload),
                ("pose", cpu.pose),
                ("batch", cpu.batch),
                ("record", cpu.record),
                ("total", advance + cpu.total()),
            ],
            gpu: stats.gpu.map_or_else(Vec::new, |gpu| {
                let passes = [
                    ("upload", gpu.upload),
                    ("pose", gpu.pose),
                    ("shadow", gpu.shadow),
                    ("main", gpu.main),
                    ("output", gpu.output),
                ];
                passes.into_iter().chain([("total", gpu.total())]).collect()
            }),
        }
    }

    /// With one more step on the CPU, ahead of the others.
    pub fn after(mut self, name: &'static str, time: Duration) -> Self {
        self.cpu.insert(0, (name, time));
        if let Some((_, total)) = self.cpu.last_mut() {
            *total += time;
        }
        self
    }
}

/// One line. `setup` has further keys, with their texts.
pub fn stats_json(stats: &Stats, times: &FrameTimes, setup: &[(&str, &str)]) -> String {
    write_object(Style::Compact, |object| {
        object
            .member("device", &stats.device)
            .member("instances", stats.instances)
            .member("visible", stats.visible)
            .member("visible_by_lod", &stats.visible_by_lod)
            .member("draw_calls", stats.draw_calls)
            .member("triangles", stats.triangles)
            .member("shadow_maps", stats.shadow_maps)
            .member("shadow_triangles", stats.shadow_triangles)
            .member("posed_on_gpu", stats.posed_on_gpu)
            .member("uploaded_bytes", stats.uploaded_bytes + stats.frame_bytes);
        if let Some(invocations) = stats.vertex_invocations {
            object.member("vertex_invocations", invocations);
        }
        for &(key, text) in setup {
            object.member(key, text);
        }
        for (key, steps) in [("cpu_ms", &times.cpu), ("gpu_ms", &times.gpu)] {
            object.object(key, |object| {
                for (name, time) in steps {
                    object.member(name, time.as_micros() as f64 / 1e3).end();
                }
            });
        }
    })
}
