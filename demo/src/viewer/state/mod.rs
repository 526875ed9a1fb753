//! What the viewer shows, and the changes that a user can make to it. Nothing here knows of windows or widgets.

mod brush;
mod camera;
mod documents;
mod edits;
mod graph;
mod history;
mod meter;
mod notices;
mod paint;
mod playback;
mod question;
mod saving;
mod world;

use std::ops::ControlFlow;
use std::path::PathBuf;

use glam::Vec2;
use rigwork_anim::Animators;
use rigwork_scene::{Pixels, Scene};
use rigwork_vulkan::{Ground, Settings};

pub use self::brush::PaintBrush;
pub use self::camera::Camera;
pub use self::history::Direction;
pub use self::meter::Meter;
pub use self::notices::{Notice, NoticeKind, Notices};
pub use self::playback::{Playback, current_clip};
pub use self::question::{Departure, Question};
pub use self::saving::SaveOrder;
pub use self::world::World;
use super::files::{Document, Files};
use crate::Result;
use crate::flags::DrawingFlags;
use crate::output::PictureFile;

/// Moves a scene on by so many seconds, animators included.
pub type OnFrame<'a> = dyn FnMut(Loan<'_>, f32) -> Result<ControlFlow<()>> + 'a;

/// What a script may change before a frame.
#[cfg_attr(not(feature = "lua"), allow(dead_code))]
pub struct Loan<'a> {
    pub scene: &'a mut Scene,
    pub animators: &'a mut Animators,
    pub camera: &'a mut Camera,
    pub settings: &'a mut Settings,
    pub ground_height: &'a mut Option<f32>,
}

pub struct Viewer {
    pub title: String,
    /// `None` while a script owns the scene.
    pub files: Option<Files>,
    pub world: World,
    pub camera: Camera,
    pub playback: Playback,
    pub brush: PaintBrush,
    pub settings: Settings,
    /// `None` lays the ground under the scene.
    ground_height: Option<f32>,
    /// Whether a slow device may draw less well while things move.
    pub allows_drafts: bool,
    pub shows_skeleton: bool,
    pub shows_bounds: bool,
    pub notices: Notices,
    /// It waits for the user's answer.
    pub question: Option<Question>,
    pub meter: Meter,
    /// Since it was last drawn. Every change to it goes through [`advance`](Self::advance) or [`edit`](Self::edit).
    pub has_scene_changed: bool,
    /// Where the user has clicked, from (0, 0) at the picture's top left to (1, 1). The next frame says what is there.
    pub click: Option<Vec2>,
    pub wants_screenshot: bool,
    pub wants_fullscreen_toggled: bool,
    pub is_done: bool,
}

impl Viewer {
    pub fn new(flags: &DrawingFlags) -> Result<Self> {
        Ok(Self {
            title: String::new(),
            files: None,
            world: World::default(),
            camera: Camera::new(&flags.camera),
            playback: Playback::default(),
            brush: PaintBrush::default(),
            settings: flags.picture.settings()?,
            ground_height: None,
            allows_drafts: true,
            shows_skeleton: false,
            shows_bounds: false,
            notices: Notices::default(),
            question: None,
            meter: Meter::default(),
            has_scene_changed: true,
            click: None,
            wants_screenshot: false,
            wants_fullscreen_toggled: false,
            is_done: false,
        })
    }

    pub fn document(&self) -> Option<&Document> {
        self.files.as_ref()?.shown.as_ref()
    }

    /// Whether the first model has arrived.
    pub fn is_ready(&self) -> bool {
        self.files.is_none() || self.document().is_some()
    }

    /// Lets `seconds` of real time pass. Returns whether the scene may go on changing by itself.
    pub fn advance(&mut self, seconds: f32, script: Option<&mut OnFrame<'_>>) -> Result<bool> {
        let world = &mut self.world;
        let seconds = self.playback.scale(seconds);
        let is_playing = match script {
            Some(script) => {
                let count = world.scene.len();
                let loan = Loan {
                    scene: &mut world.scene,
                    animators: &mut world.animators,
                    camera: &mut self.camera,
                    settings: &mut self.settings,
                    ground_height: &mut self.ground_height,
                };
                self.is_done |= script(loan, seconds)?.is_break();
                world.follow_edits(count != world.scene.len());
                !self.playback.is_paused
            }
            None => {
                world.animators.advance(seconds, &mut world.scene)?;
                self.playback.has_moved(&world.animators)
            }
        };
        world.store_focused_pose();
        self.has_scene_changed |= is_playing || self.files.is_none();
        Ok(is_playing)
    }

    /// Makes a change to the scene, and tells the user if it fails.
    pub fn edit(&mut self, change: impl FnOnce(&mut Playback, &mut World) -> Result<()>) {
        let changed = change(&mut self.playback, &mut self.world).and_then(|()| self.world.settle());
        self.has_scene_changed = true;
        changed.unwrap_or_else(|failure| self.notices.fail("The change could not be made", &failure));
    }

    /// The ground lies under every pose, so that it does not follow the feet.
    pub fn settings_for_frame(&self) -> Settings {
        let mut settings = self.settings.clone();
        if let Some(ground) = &mut settings.ground {
            ground.bounds = Some(self.world.subject.bounds);
            ground.height = self.ground_height;
        }
        settings
    }

    pub fn toggle_ground(&mut self) {
        self.settings.ground = self.settings.ground.xor(Some(Ground::default()));
    }

    /// Writes to the working folder, under a name that is not taken.
    pub fn save_screenshot(&mut self, picture: Result<Pixels>) {
        let name = |number: u32| PathBuf::from(format!("rigwork-{number:03}.png"));
        let path = (1..u32::MAX).map(name).find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        let saved = picture.and_then(|pixels| {
            let mut file = PictureFile::create(&path, [pixels.width(), pixels.height()], None)?;
            file.add(&pixels)?;
            file.finish()
        });
        match saved {
            Ok(()) => self.notices.tell(format!("Saved {}", std::path::absolute(&path).unwrap_or(path).display())),
            Err(failure) => self.notices.fail("The screenshot could not be saved", &failure),
        }
    }
}
