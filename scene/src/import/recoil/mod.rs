//! The profile for the Recoil RTS engine's Z-up Blender exports.

mod axes;
mod lexer;
mod lua;
mod math;
mod properties;
mod rest_bounds;
mod textures;
mod values;

pub(super) use self::properties::Settings;
use super::Context;
use crate::{Model, ModelBuilder, ModelScene, Node, NodeId, Result};

/// The name of the new root when the scene has none.
const DEFAULT_SCENE_NAME: &str = "Scene";

/// All that precedes building the model.
pub(super) fn apply(builder: &mut ModelBuilder, context: &mut Context<'_>) -> Result<Settings> {
    if builder.scenes.is_empty() {
        let roots = builder.nodes.iter().enumerate().filter(|(_, node)| node.parent.is_none());
        builder.add_scene(ModelScene::new("", roots.map(|(index, _)| NodeId::new(index)).collect()));
    }
    let scene = builder.chosen_scene.unwrap_or(0);
    // Building reports a scene that does not exist.
    let Some(ModelScene { extras, .. }) = builder.scenes.get(scene) else { return Ok(Settings::default()) };
    let settings = Settings::read(extras, scene, context)?;
    axes::convert(builder, settings.given.s3o_compat, context)?;
    add_root(builder, scene);
    if let Some(folder) = context.options.recoil_textures.as_deref() {
        textures::apply(builder, &settings.given, folder, context)?;
    }
    Ok(settings)
}

/// Fills in the properties that come from the model's size.
pub(super) fn finish(model: &mut Model, settings: Settings) -> Result<()> {
    model.notes.recoil = Some(settings.complete(|| rest_bounds::measure(model))?);
    Ok(())
}

fn add_root(builder: &mut ModelBuilder, scene: usize) {
    let name = Some(builder.scenes[scene].name.as_str()).filter(|name| !name.is_empty()).unwrap_or(DEFAULT_SCENE_NAME);
    let root = builder.add_node(Node::new(name));
    let nodes = &mut builder.nodes;
    let roots = &mut builder.scenes[scene].roots;
    // A listed node that has a parent of its own keeps it, and stays listed.
    roots.retain(|id| nodes.get_mut(id.index()).is_none_or(|node| *node.parent.get_or_insert(root) != root));
    roots.insert(0, root);
}
