//! Clips that a model takes from other files.

use std::path::{Path, PathBuf};

use rigwork_anim::Retarget;
use rigwork_scene::Model;

use crate::Result;

#[derive(Debug, Clone, clap::Args)]
pub struct BorrowingFlags {
    /// Append the clips of a glTF, FBX, BVH or VRMA file, retargeted to the model; repeatable
    #[arg(long, value_name = "FILE")]
    clips_from: Vec<PathBuf>,
    /// Pair a bone of the clips' file with one of the model's; repeatable
    #[arg(long, value_name = "SOURCE=TARGET", requires = "clips_from", value_parser = bone_pair)]
    bone: Vec<(String, String)>,
}

impl BorrowingFlags {
    /// Appends the clips of every `--clips-from` file, which `read` loads.
    pub fn apply(&self, model: &mut Model, read: impl Fn(&Path) -> rigwork_scene::Result<Model>) -> Result<()> {
        for file in &self.clips_from {
            let report = borrow_clips(model, &read(file)?, &self.bone);
            let report = report.map_err(|failure| crate::about(Some(file), failure))?;
            crate::output::note(format_args!("{}: {report}", file.display()));
        }
        Ok(())
    }
}

/// Appends the clips of `source`, with `pairs` of bone names matched by hand. Returns a line that says what matched.
pub fn borrow_clips(model: &mut Model, source: &Model, pairs: &[(String, String)]) -> Result<String> {
    let mut retarget = Retarget::new(source, model);
    for (from, to) in pairs {
        retarget = retarget.with_pair(from.as_str(), to.as_str())?;
    }
    for clip in source.assets().clips() {
        model.add_clip(retarget.clip(clip)?)?;
    }
    Ok(format!("{} bones stay at rest", retarget.unmatched_target_bones().len()))
}

fn bone_pair(text: &str) -> Result<(String, String), &'static str> {
    let (source, target) = text.split_once('=').ok_or("expected SOURCE=TARGET")?;
    Ok((source.to_owned(), target.to_owned()))
}
