//! A scene, its animators and its camera, set up from the flags.

mod dealing;
mod framing;
mod game;
mod grid;
mod outline;
mod tints;

use glam::Vec3;
use rigwork_anim::{Animator, Animators, RigOptions, SimdPath};
use rigwork_scene::{ClipId, InstanceId, Model, Scene, View};
use rigwork_vulkan::{PictureChannel, Renderer};

use self::dealing::deal_tint;
pub use self::dealing::{deal, phase_of};
pub use self::framing::Subject;
use self::game::Game;
use self::grid::Grid;
use self::outline::Outline;
use crate::Result;
use crate::flags::{CameraFlags, DrawingFlags, Workload};

/// How many poses of each clip the camera makes room for.
const POSES_A_CLIP: u32 = 16;

pub struct Stage {
    pub scene: Scene,
    pub animators: Animators,
    pub view: View,
    /// The point that the camera looks at.
    pub target: Vec3,
    /// Holds every instance in the poses that it will take.
    pub subject: Subject,
    /// The instance whose clip starts at `--time`, and whose nodes carry `--camera`.
    pub first: InstanceId,
    /// The instructions that the characters are posed with, if there are any.
    pub path: Option<SimdPath>,
    camera: CameraFlags,
    aspect: f32,
    game: Option<Game>,
    has_been_drawn: bool,
}

/// Whether time will pass on a stage, which decides how much room the camera leaves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    Still,
    Playing,
    /// Playing, while the camera circles.
    Turntable,
}

impl Stage {
    pub fn new(model: &Model, flags: &DrawingFlags, motion: Motion) -> Result<Self> {
        // Decide what each member plays.
        let posing = &flags.posing;
        let count = flags.crowd.instances.unwrap_or(1);
        let clips = clips_to_deal(model, flags)?;
        let is_game = flags.crowd.workload == Workload::Game;
        // One model alone is there to be looked at, so it plays its own keys.
        let options = if count > 1 { RigOptions::new() } else { RigOptions::new().with_clip_error(0.0) };
        let rig = (is_game || clips.iter().any(Option::is_some) || posing.has_morphs()).then(|| options.prepare(model));
        let game = rig.as_ref().filter(|_| is_game).map(|rig| Game::new(model, rig)).transpose()?;
        let pose = |animator: &mut Animator, member: u32| {
            if let Some(game) = &game {
                game.start(animator, member)?;
                return posing.pose(animator, None, 0.0);
            }
            let clip = clips[deal(member, clips.len())];
            let duration = clip.map_or(0.0, |clip| model.assets().clips()[clip.index()].duration());
            posing.pose(animator, clip, time_at_phase(posing.time, phase_of(member), duration))
        };

        // Find the room that one member takes, and stand them all on a grid of such cells.
        let varies = motion != Motion::Still || count > 1;
        let samples = if varies { POSES_A_CLIP * clips.len() as u32 } else { 1 };
        let outline = Outline::new(model, rig.as_ref(), samples, pose)?;
        let grid = Grid::new(count, &outline.bounds());
        let tints = tints::to_deal(model, &flags.crowd.tint);
        let mut scene = Scene::new();
        let mut animators = Animators::new();
        animators.set_storing_poses(false);
        for member in 0..count {
            let id = scene.add(model.instance().at(grid.position(member)));
            scene[id].set_user_id(member);
            scene[id].set_tint(tints[deal_tint(member, tints.len())]);
            if let Some(rig) = &rig {
                pose(animators.attach(id, rig), member)?;
            }
        }

        // Aim the camera at them all.
        let bounds = grid.bounds(&outline.bounds());
        let subject = Subject {
            bounds,
            reach: Box::new(move |direction| outline.reach(direction) + f64::from(grid.reach(direction.as_vec3()))),
        };
        let (view, target) = subject.view(&flags.camera, flags.picture.aspect(), motion == Motion::Turntable);
        let first = scene.iter().next().ok_or("a crowd needs one instance at least")?.0;
        let path = rig.map(|rig| rig.path());
        let mut stage = Self {
            scene,
            animators,
            view,
            target,
            subject,
            first,
            path,
            camera: flags.camera.clone(),
            aspect: flags.picture.aspect(),
            game,
            has_been_drawn: false,
        };
        stage.advance(model, 0.0)?;
        Ok(stage)
    }

    pub fn draw(&mut self, renderer: &mut Renderer) -> Result<()> {
        if let Some(ground) = &mut renderer.settings_mut().ground {
            ground.bounds = Some(self.subject.bounds);
        }
        if !std::mem::replace(&mut self.has_been_drawn, true) && renderer.settings().channel == PictureChannel::Motion {
            self.draw_moment_before(renderer)?;
        }
        draw(renderer, &self.scene, &mut self.animators, &mut self.view)
    }

    /// Gives the first frame one to have moved from.
    fn draw_moment_before(&self, renderer: &mut Renderer) -> Result<()> {
        const SECONDS: f32 = 1.0 / 30.0;
        let mut scene = self.scene.clone();
        let mut animators = self.animators.clone();
        for (_, animator) in animators.iter_mut() {
            animator.set_speed(-animator.speed())?;
        }
        animators.advance(SECONDS, &mut scene)?;
        draw(renderer, &scene, &mut animators, &mut self.view.clone())
    }

    /// Lets `seconds` pass.
    pub fn advance(&mut self, model: &Model, seconds: f32) -> Result<()> {
        self.aim(seconds)?;
        self.run_animators(model, seconds)
    }

    /// The first part of [`advance`](Self::advance): what a game's own code would do.
    pub fn aim(&mut self, seconds: f32) -> Result<()> {
        self.game.as_mut().map_or(Ok(()), |game| game.aim(&mut self.animators, &self.scene, seconds))
    }

    /// The rest of [`advance`](Self::advance).
    pub fn run_animators(&mut self, model: &Model, seconds: f32) -> Result<()> {
        self.animators.advance(seconds, &mut self.scene)?;
        // Cameras follow the nodes. A crowd is posed only as it is drawn.
        if self.scene.len() == 1 || self.camera.uses_file_camera() {
            self.animators.store_poses(&mut self.scene)?;
        }
        self.camera.follow(&mut self.view, self.aspect, model.assets(), &self.scene[self.first])
    }
}

fn draw(renderer: &mut Renderer, scene: &Scene, animators: &mut Animators, view: &mut View) -> Result<()> {
    let mut frame = renderer.begin(scene, view)?;
    animators.write_recipes(frame.recipes());
    animators.evaluate(frame.poses());
    Ok(frame.draw()?)
}

/// Any scene, as its nodes stand.
#[cfg(feature = "lua")]
pub fn subject_of(scene: &Scene) -> Result<Subject> {
    let outline = Outline::of_scene(scene)?;
    Ok(Subject { bounds: outline.bounds(), reach: Box::new(move |direction| outline.reach(direction)) })
}

/// One entry at least; `None` is the rest pose.
fn clips_to_deal(model: &Model, flags: &DrawingFlags) -> Result<Vec<Option<ClipId>>> {
    let count = model.assets().clips().len();
    if flags.crowd.all_clips && count > 0 {
        Ok((0..count).map(|index| Some(ClipId::new(index))).collect())
    } else {
        Ok(vec![flags.posing.clip(model)?])
    }
}

/// `start`, clamped to the clip, plus the share `phase` of the clip.
fn time_at_phase(start: f32, phase: f32, duration: f32) -> f32 {
    let time = start.clamp(0.0, duration) + phase * duration;
    if time > duration { time - duration } else { time }
}
