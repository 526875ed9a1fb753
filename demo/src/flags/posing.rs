//! How a model is posed.

use rigwork_anim::Animator;
use rigwork_scene::{ClipId, Model};

use super::{unknown_name, values};
use crate::Result;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Posing")]
pub struct PosingFlags {
    /// The clip to pose by [default: the rest pose]
    #[arg(long, value_name = "NAME|INDEX")]
    pub clip: Option<String>,
    /// The time in the clip, clamped to its length
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = values::finite, allow_hyphen_values = true)]
    pub time: f32,
    /// Set a morph weight, over any that the clip gives; repeatable
    #[arg(long, value_name = "NAME=WEIGHT", value_parser = values::named_weight)]
    pub morph: Vec<(String, f32)>,
}

impl PosingFlags {
    /// The clip that `--clip` names. A number is an index when there is such a clip, and otherwise a name.
    pub fn clip(&self, model: &Model) -> Result<Option<ClipId>> {
        let Some(name) = &self.clip else { return Ok(None) };
        let clips = model.assets().clips();
        let by_index = name.parse().ok().filter(|&index| index < clips.len()).map(ClipId::new);
        let found = by_index.or_else(|| model.assets().find_clip(name));
        found.map(Some).ok_or_else(|| unknown_name("clip", name, clips.iter().map(|clip| clip.name.as_str())))
    }

    pub fn has_morphs(&self) -> bool {
        !self.morph.is_empty()
    }

    /// Starts `clip` at `time`, and sets the morph weights.
    pub fn pose(&self, animator: &mut Animator, clip: Option<ClipId>, time: f32) -> Result<()> {
        if let Some(clip) = clip {
            animator.play(clip)?;
            animator.seek(clip, time)?;
        }
        for (name, weight) in &self.morph {
            animator.set_morph_weight(name.as_str(), *weight)?;
        }
        Ok(())
    }
}
