//! Clips that a model takes from other files.

use std::path::{Path, PathBuf};

use rigwork_anim::{BoneSelector, Retarget};
use rigwork_scene::{Model, NodeId};

use crate::Result;

/// How many unmatched bones a report names.
const MOST_NAMED: usize = 6;

#[derive(Debug, Clone, clap::Args)]
pub struct BorrowingFlags {
    /// Append the clips of a glTF, FBX, BVH or VRMA file, retargeted to the model; repeatable
    #[arg(long, value_name = "FILE")]
    clips_from: Vec<PathBuf>,
    /// Pair a bone of the clips' file with one of the model's, each by name or node index; repeatable
    #[arg(long, value_name = "SOURCE=TARGET", requires = "clips_from", value_parser = bone_pair)]
    bone: Vec<(String, String)>,
}

impl BorrowingFlags {
    /// Appends the clips of every `--clips-from` file, which `read` loads.
    pub fn apply(&self, model: &mut Model, read: impl Fn(&Path) -> rigwork_scene::Result<Model>) -> Result<()> {
        let sources = self.clips_from.iter().map(|file| read(file)).collect::<Result<Vec<_>, _>>()?;
        for (file, source) in self.clips_from.iter().zip(&sources) {
            // A pair is for the files that have its bone. One that none has is left in, to be reported.
            let is_meant =
                |bone: &str| find(source, bone).is_some() || sources.iter().all(|other| find(other, bone).is_none());
            let pairs: Vec<_> = self.bone.iter().filter(|(bone, _)| is_meant(bone)).cloned().collect();
            let report = borrow_clips(model, source, &pairs).map_err(|failure| crate::about(Some(file), failure))?;
            crate::output::note(format_args!("{}: {report}", file.display()));
        }
        Ok(())
    }
}

/// Appends the clips of `source`, with `pairs` of bones matched by hand. Returns a line that says what matched. After a
/// failure, the model is as it was.
pub fn borrow_clips(model: &mut Model, source: &Model, pairs: &[(String, String)]) -> Result<String> {
    let clips = source.assets().clips();
    if clips.is_empty() {
        return Err("it has no clip to lend".into());
    }
    let mut retarget = Retarget::by_roles(source, model);
    for (from, to) in pairs {
        retarget = retarget.with_pair(select(source, from), select(model, to))?;
    }
    let borrowed = clips.iter().map(|clip| retarget.clip(clip)).collect::<Result<Vec<_>, _>>()?;
    for clip in borrowed {
        model.add_clip(clip)?;
    }
    Ok(report(&retarget, model, clips.len()))
}

/// By name, else by index, since some files name no node.
fn find(model: &Model, bone: &str) -> Option<NodeId> {
    let by_index = || model.nodes().iter().map(|node| node.id()).find(|id| bone.parse() == Ok(id.index()));
    model.nodes().find(bone).or_else(by_index)
}

/// A bone that is not found is passed on by its name, so that the error lists the names that there are.
fn select<'a>(model: &Model, bone: &'a str) -> BoneSelector<'a> {
    find(model, bone).map_or(bone.into(), BoneSelector::from)
}

fn report(retarget: &Retarget, model: &Model, clip_count: usize) -> String {
    let matched = retarget.matched_bones().len();
    let unmatched = retarget.unmatched_target_bones();
    let mut report = format!(
        "borrowed {clip_count} clip{}; {matched} of {} bones matched {}",
        if clip_count == 1 { "" } else { "s" },
        matched + unmatched.len(),
        if retarget.is_humanoid() { "as a humanoid" } else { "by name" },
    );
    let name = |&bone: &NodeId| match model.nodes().get(bone).map_or("", |node| node.name()) {
        "" => bone.to_string(),
        name => name.to_owned(),
    };
    if !unmatched.is_empty() {
        report += "; at rest: ";
        report += &unmatched.iter().take(MOST_NAMED).map(name).collect::<Vec<_>>().join(", ");
    }
    if unmatched.len() > MOST_NAMED {
        report += &format!(" and {} more", unmatched.len() - MOST_NAMED);
    }
    report
}

fn bone_pair(text: &str) -> Result<(String, String), &'static str> {
    let (source, target) = text.split_once('=').ok_or("expected SOURCE=TARGET")?;
    Ok((source.to_owned(), target.to_owned()))
}
