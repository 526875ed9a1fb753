//! Decides whether the scene must be drawn again, and how well.

use std::mem;
use std::time::Duration;

use glam::{Quat, Vec3};
use rigwork_scene::{LodSettings, Projection};
use rigwork_vulkan::{Settings, Stats};

use crate::viewer::state::Viewer;

/// A device that takes longer over a frame gets drafts, until even they take less than the second time.
const SLOW: Duration = Duration::from_millis(50);
const QUICK: Duration = Duration::from_millis(8);
const DRAFT_SHADOW_SIZE: u32 = 1024;

/// All that decides a picture, beside the scene.
#[derive(PartialEq)]
struct Look {
    camera: (Vec3, Quat, Projection, LodSettings),
    settings: Settings,
}

/// What is going on while a frame is drawn.
#[derive(Clone, Copy)]
pub struct Activity {
    pub is_moving: bool,
    pub is_dragging: bool,
    /// The frame is measured or saved, so it is drawn afresh and in full.
    pub is_for_the_record: bool,
}

#[derive(Default)]
pub struct Redraw {
    /// What the settings were before any was lowered for a draft.
    drawn: Option<Look>,
    was_draft: bool,
    is_slow: bool,
}

impl Redraw {
    /// The settings to draw with, or `None` when the last picture still stands.
    pub fn plan(&mut self, viewer: &mut Viewer, activity: Activity) -> Option<Settings> {
        let view = &viewer.camera.view;
        let look = Look {
            camera: (view.eye, view.rotation, view.projection, view.lod),
            settings: viewer.settings_for_frame(),
        };
        let has_changed = mem::take(&mut viewer.has_scene_changed) || self.drawn.as_ref() != Some(&look);
        // A picture that the next frame will replace may be a draft. One that is dragged stays so while the button is held.
        let is_passing = activity.is_moving || activity.is_dragging && (has_changed || self.was_draft);
        let is_draft = is_passing && self.is_slow && viewer.allows_drafts && !activity.is_for_the_record;
        let has_other_quality = mem::replace(&mut self.was_draft, is_draft) != is_draft;
        if !(has_changed || has_other_quality || activity.is_for_the_record) {
            return None;
        }
        let mut settings = self.drawn.insert(look).settings.clone();
        if is_draft {
            settings.samples = 1;
            if let Some(shadows) = &mut settings.shadows {
                shadows.size = shadows.size.min(DRAFT_SHADOW_SIZE);
            }
        }
        Some(settings)
    }

    /// Makes the next plan draw the scene, after a frame that did not reach the window.
    pub fn forget(&mut self) {
        self.drawn = None;
    }

    pub fn learn_from(&mut self, stats: &Stats) {
        if let Some(time) = stats.gpu.map(|gpu| gpu.total() - gpu.upload) {
            self.is_slow = time > if self.is_slow { QUICK } else { SLOW };
        }
    }
}

#[cfg(test)]
mod tests {
    use rigwork_vulkan::GpuTimes;

    use super::*;

    const STILL: Activity = Activity { is_moving: false, is_dragging: false, is_for_the_record: false };
    const MOVING: Activity = Activity { is_moving: true, ..STILL };

    #[test]
    fn a_slow_device_drafts_what_moves_and_finishes_it_once_at_rest() {
        let mut viewer = Viewer::new(&crate::flags::from_words(&[])).unwrap();
        let mut redraw = Redraw::default();
        assert_eq!(redraw.plan(&mut viewer, MOVING).map(|settings| settings.samples), Some(4));

        let mut stats = Stats::default();
        let mut times = GpuTimes::default();
        times.main = SLOW * 2;
        stats.gpu = Some(times);
        redraw.learn_from(&stats);
        let screenshot = Activity { is_for_the_record: true, ..MOVING };
        let plans = [MOVING, screenshot, MOVING, STILL, STILL].map(|activity| redraw.plan(&mut viewer, activity));
        assert_eq!(plans.map(|plan| plan.map(|settings| settings.samples)), [Some(1), Some(4), Some(1), Some(4), None]);
    }
}
