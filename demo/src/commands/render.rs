//! `rigwork render`.

use std::f32::consts::TAU;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use glam::Quat;
use rigwork_scene::Model;

use crate::flags::{DrawingFlags, close_renderer, values};
use crate::output::{self, Format, FrameTimes, PictureFile};
use crate::stage::{Motion, Stage};
use crate::{Result, about};

#[derive(Debug, clap::Args)]
pub struct Render {
    /// A glTF, GLB or OBJ file [default: the built-in character]
    file: Option<PathBuf>,
    /// The picture to write
    #[arg(short, long, value_name = "OUT.png", value_parser = Format::Png.path_parser())]
    output: PathBuf,
    /// Write an animated PNG of this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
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
        let model = self.flags.loading.load_to_draw(self.file.as_deref())?;
        output::warn(model.warnings());
        let mut stage = self.stage(&model).map_err(|failure| about(self.file.as_deref(), failure))?;
        let mut renderer = self.flags.offscreen_renderer()?;
        let animation = self.frames.map(|frames| (frames, self.fps));
        let mut picture = PictureFile::create(&self.output, self.flags.picture.size, animation)?;

        let frames = self.frames.unwrap_or(1);
        let progress = if frames > 1 { output::progress("Drawing", frames) } else { output::spinner("Drawing") };
        let mut advance = Duration::ZERO;
        for frame in 0..frames {
            if frame > 0 {
                let started = Instant::now();
                self.step(&mut stage, &model, frames)?;
                advance = started.elapsed();
            }
            stage.draw(&mut renderer)?;
            picture.add(&renderer.read_picture()?)?;
            progress.inc(1);
        }
        drop(progress);

        renderer.wait()?;
        let stats = output::stats_json(renderer.stats(), &FrameTimes::new(renderer.stats(), advance), &[]);
        close_renderer(renderer)?;
        picture.finish()?;
        if self.stats { output::print(&stats) } else { Ok(()) }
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
