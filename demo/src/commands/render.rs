//! `rigwork render`.

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use glam::Quat;
use rigwork_scene::Model;

use super::{batch, wrong_usage};
use crate::flags::{DrawingFlags, close_renderer, values};
use crate::output::{self, Format, FrameTimes, PictureFile};
use crate::stage::{Motion, Stage};
use crate::{Result, about};

/// Each has a device of its own, so more would only crowd the GPU's memory.
const MOST_FILES_AT_ONCE: usize = 8;
/// The fewest digits in the number of a frame's file.
const FRAME_DIGITS: usize = 4;

#[derive(Debug, clap::Args)]
pub struct Render {
    /// A model; with --out-dir, any number of models and folders of them [default: the built-in character]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The picture to write
    #[arg(short, long, value_name = "OUT.png", value_parser = Format::Png.path_parser(), required_unless_present = "out_dir")]
    output: Option<PathBuf>,
    /// Write a picture for each input in this folder, named after it
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "stats"], requires = "files")]
    out_dir: Option<PathBuf>,
    /// Write an animated PNG of this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Write each frame to a PNG of its own: OUT_0001.png and so on
    #[arg(long, requires = "frames")]
    numbered: bool,
    /// The animated PNG's frames a second
    #[arg(long, value_name = "F", default_value = "30", value_parser = values::positive, requires = "frames")]
    fps: f32,
    /// Circle the model once over the frames
    #[arg(long, requires = "frames", conflicts_with = "camera")]
    turntable: bool,
    /// Print the last frame's counts and timings as JSON
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    flags: DrawingFlags,
}

impl Render {
    pub fn run(self) -> Result<()> {
        match (&self.out_dir, &self.output, &self.files[..]) {
            (Some(folder), _, paths) => self.draw_all(paths, folder),
            (_, Some(output), []) => self.draw(None, output),
            (_, Some(output), [file]) if !file.is_dir() => self.draw(Some(file), output),
            _ => wrong_usage("render", "a folder, or more than one model, needs --out-dir in place of --output"),
        }
    }

    fn draw_all(&self, paths: &[PathBuf], folder: &Path) -> Result<()> {
        let jobs = batch::plan(paths, folder, "png")?;
        // A picture that is there already may be the texture of a model that comes later. Loading it notes its files.
        if self.numbered && folder.exists() || jobs.iter().any(|job| job.output.exists()) {
            for job in &jobs {
                self.flags.loading.note_files_of(&job.input);
            }
        }
        batch::run(&jobs, "drawn", MOST_FILES_AT_ONCE, |job| self.draw(Some(&job.input), &job.output))
    }

    fn draw(&self, file: Option<&Path>, output: &Path) -> Result<()> {
        let model = self.flags.loading.load_to_draw(file)?;
        output::warn(model.warnings());
        let mut stage = self.stage(&model).map_err(|failure| about(file, failure))?;
        self.warn_of_idle_flags(&model, &stage, file);
        let mut renderer = self.flags.offscreen_renderer()?;

        let frames = self.frames.unwrap_or(1);
        let mut picture = self.create_picture(output, 0)?;
        let progress = if frames > 1 { output::progress("Drawing", frames) } else { output::spinner("Drawing") };
        let mut advance = Duration::ZERO;
        let mut is_empty = true;
        for frame in 0..frames {
            if frame > 0 {
                if self.numbered {
                    picture.finish()?;
                    picture = self.create_picture(output, frame)?;
                }
                let started = Instant::now();
                self.step(&mut stage, &model, frames)?;
                advance = started.elapsed();
            }
            stage.draw(&mut renderer)?;
            picture.add(&renderer.read_picture()?)?;
            is_empty &= renderer.stats().draw_calls == 0;
            progress.inc(1);
        }
        drop(progress);

        renderer.wait()?;
        let stats = output::stats_json(renderer.stats(), &FrameTimes::new(renderer.stats(), advance), &[]);
        close_renderer(renderer)?;
        if is_empty {
            let why = super::info::why_nothing_is_drawn(&model).unwrap_or("nothing is in view");
            output::note(format_args!("warning: {}", about(file, format!("the picture is empty: {why}").into())));
        }
        picture.finish()?;
        if self.stats { output::print(&stats) } else { Ok(()) }
    }

    /// The file that `frame` goes to.
    fn create_picture(&self, output: &Path, frame: u32) -> Result<PictureFile> {
        let size = self.flags.picture.size;
        let Some(frames) = self.frames.filter(|_| self.numbered) else {
            return PictureFile::create(output, size, self.frames.map(|frames| (frames, self.fps)));
        };
        let digits = frames.to_string().len().max(FRAME_DIGITS);
        PictureFile::create(&batch::with_suffix(output, &format!("_{:0digits$}", frame + 1)), size, None)
    }

    /// Those that do nothing for this model.
    fn warn_of_idle_flags(&self, model: &Model, stage: &Stage, file: Option<&Path>) {
        let warn = |message: &str| output::note(format_args!("warning: {}", about(file, message.into())));
        self.flags.loading.warn_if_no_level_was_made(model, file);
        let chooses_level = stage.view.lod.forced_level > Some(0) || stage.view.lod.bias != 0.0;
        if chooses_level && model.nodes().layout().level_count() == 1 {
            warn("--force-lod and --lod-bias do nothing: the model has no levels of detail, which --lods makes");
        }
        if self.flags.crowd.all_clips && model.assets().clips().is_empty() {
            warn("--all-clips does nothing: the model has no clip");
        }
    }

    fn stage(&self, model: &Model) -> Result<Stage> {
        let motion = match self.frames {
            _ if self.turntable => Motion::Turntable,
            Some(2..) => Motion::Playing,
            _ => Motion::Still,
        };
        Stage::new(model, &self.flags, motion)
    }

    fn step(&self, stage: &mut Stage, model: &Model, frames: u32) -> Result<()> {
        if self.turntable {
            let eye = stage.target + Quat::from_rotation_y(TAU / frames as f32) * (stage.view.eye - stage.target);
            stage.view.look_at(eye, stage.target);
            stage.view.fit_depth(&stage.subject.bounds);
        }
        stage.advance(model, self.fps.recip())
    }
}
