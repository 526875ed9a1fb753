//! `rigwork bench`: a crowd's frame, step by step.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rigwork_scene::Model;
use rigwork_vulkan::Stats;

use crate::flags::{DrawingFlags, Workload, close_renderer};
use crate::output::{self, FrameTimes};
use crate::stage::{Motion, Stage};
use crate::{Result, about};

/// Enough to upload, build pipelines and touch the memory of every frame in flight.
const WARM_UP_FRAMES: u32 = 3;
/// No game draws a crowd without levels of detail, so a model that has none is given this many.
const LEVELS: usize = 6;
const SECONDS_A_FRAME: f32 = 1.0 / 60.0;

#[derive(Debug, clap::Args)]
#[command(
    mut_arg("size", |size| size.default_value("1920x1080")),
    mut_arg("instances", |instances| instances.default_value("10000")),
)]
pub struct Bench {
    /// A glTF, GLB, VRM, FBX, BVH or OBJ file [default: the built-in character]
    file: Option<PathBuf>,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value = "60", value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: DrawingFlags,
}

impl Bench {
    pub fn run(mut self) -> Result<()> {
        let mut model = self.flags.loading.load_to_draw(self.file.as_deref())?;
        let levels = self.provide_levels(&mut model).map_err(|failure| about(self.file.as_deref(), failure))?;
        output::warn(model.warnings());
        let stage = self.stage(&model).map_err(|failure| about(self.file.as_deref(), failure))?;
        let path = stage.path.map_or("none".into(), |path| path.to_string());
        let workload = if self.flags.crowd.workload == Workload::Game { "game" } else { "plain" };
        let (stats, frames) = self.time_frames(stage, &model)?;
        let times = FrameTimes { cpu: medians(&frames, |frame| &frame.cpu), gpu: medians(&frames, |frame| &frame.gpu) };
        output::print(&if self.json {
            output::stats_json(&stats, &times, &[("workload", workload), ("simd_path", &path), ("levels", &levels)])
        } else {
            self.table(&stats, &times, workload, &path, &levels)
        })
    }

    /// Returns what is to be said of the model's levels of detail.
    fn provide_levels(&self, model: &mut Model) -> Result<String> {
        let count = |model: &Model| model.nodes().layout().level_count();
        let loading = &self.flags.loading;
        if loading.lods.is_none() && count(model) > 1 {
            return Ok(format!("{}, the file's own", count(model)));
        }
        if loading.lods.is_none() {
            model.generate_lods(&loading.lod_generation(LEVELS))?;
        }
        Ok(if count(model) > 1 { format!("{}, generated", count(model)) } else { "none".to_owned() })
    }

    fn stage(&mut self, model: &Model) -> Result<Stage> {
        self.flags.crowd.all_clips |= self.flags.posing.clip(model)?.is_none();
        Stage::new(model, &self.flags, Motion::Playing)
    }

    fn time_frames(&self, mut stage: Stage, model: &Model) -> Result<(Stats, Vec<FrameTimes>)> {
        let mut renderer = self.flags.offscreen_renderer()?;
        let total = WARM_UP_FRAMES.saturating_add(self.frames);
        let progress = output::progress("Timing", total);
        let mut frames = Vec::new();
        for frame in 0..total {
            let started = Instant::now();
            stage.aim(SECONDS_A_FRAME)?;
            let aim = started.elapsed();
            stage.run_animators(model, SECONDS_A_FRAME)?;
            let advance = started.elapsed() - aim;
            stage.draw(&mut renderer)?;
            // A software device shares the CPU, so frames that overlapped would spoil each other's times.
            renderer.wait()?;
            if frame >= WARM_UP_FRAMES {
                frames.push(FrameTimes::new(renderer.stats(), advance).after("aim", aim));
            }
            progress.inc(1);
        }
        let stats = renderer.stats().clone();
        close_renderer(renderer)?;
        Ok((stats, frames))
    }

    fn table(&self, stats: &Stats, times: &FrameTimes, workload: &str, path: &str, levels: &str) -> String {
        let Stats { visible, instances, draw_calls, triangles, posed_on_gpu, shadow_maps, shadow_triangles, .. } =
            stats;
        let uploaded = stats.uploaded_bytes + stats.frame_bytes;
        let invocations = stats.vertex_invocations.map_or("not counted".to_owned(), |count| count.to_string());
        let [width, height] = self.flags.picture.size;
        let mut lines = vec![
            format!("{}, {width}x{height}, median of {} frames", output::printable(&stats.device), self.frames),
            format!("workload: {workload}, posed on the SIMD path: {path}, posed on the GPU: {posed_on_gpu}"),
            format!("levels of detail: {levels} (--lods 1 generates none)"),
            format!("visible instances: {visible} of {instances}, draws: {draw_calls}, triangles: {triangles}"),
            format!(
                "vertex invocations: {invocations}, shadow maps: {shadow_maps}, their triangles: {shadow_triangles}"
            ),
            format!(
                "uploaded: {uploaded} bytes a frame, {:.0} for each instance\n",
                uploaded as f64 / *instances as f64
            ),
        ];
        for (side, steps) in [("CPU", &times.cpu), ("GPU", &times.gpu)] {
            lines.extend(
                steps.iter().map(|(name, time)| format!("{side} {name:8} {:10.3} ms", time.as_secs_f64() * 1e3)),
            );
        }
        let slower = times.cpu.iter().chain(&times.gpu).map(|&(_, time)| time).max().unwrap_or_default();
        lines.push(format!("\nThe slower side allows {:.1} frames a second.", slower.as_secs_f64().recip()));
        lines.join("\n")
    }
}

type Steps = Vec<(&'static str, Duration)>;

/// Each step's median over the frames.
fn medians(frames: &[FrameTimes], side: impl Fn(&FrameTimes) -> &Steps) -> Steps {
    let names = frames.last().map(&side).into_iter().flatten().map(|&(name, _)| name);
    let median = |step: usize| {
        let mut times: Vec<_> = frames.iter().filter_map(|frame| Some(side(frame).get(step)?.1)).collect();
        times.sort_unstable();
        times[times.len() / 2]
    };
    names.enumerate().map(|(step, name)| (name, median(step))).collect()
}
