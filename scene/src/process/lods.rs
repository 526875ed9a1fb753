//! Gives a model's parts coarser levels of detail.

use std::collections::{BTreeMap, HashMap};

#[cfg(feature = "rayon")]
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use super::simplify::Simplifier;
use crate::error::ensure;
use crate::{Assets, Mesh, MeshId, Model, NodeId, NodePart, NodeRef, PartLevel, Result};

/// At half the triangles each, no mesh lasts this long.
const MOST_LEVELS: usize = 32;
/// Level 1 takes over at a quarter of the picture's height, and each later level at half that of the one before.
const DEFAULT_SCREEN_SIZES: [f32; 2] = [1.0, 0.25];

/// Settings for [`Model::generate_lods`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LodGeneration {
    /// The most levels to end up with, the original included. More than 32 count as 32.
    pub level_count: usize,
    /// The share of the triangles of the level before that each level aims for; between 0 and 1.
    pub ratio: f32,
    /// How far level 1 may stray from the original, as a share of the model's size. Each later level may stray
    /// further, in step with its smaller screen size. This wins over `ratio`.
    pub max_error: f32,
    /// The [screen size](Assets::lod_screen_size) of each level, level 0 first. When empty, a model that has sizes
    /// keeps them, and any other gets 1, 0.25, 0.125 and so on.
    pub screen_sizes: Vec<f32>,
    /// Whether the vertices on a mesh's open edges all stay, so that no crack opens between parts.
    pub lock_borders: bool,
}

impl LodGeneration {
    /// Up to `level_count` levels, with a ratio of 0.5, an error of 0.01 and locked borders.
    pub fn new(level_count: usize) -> Self {
        Self { level_count, ratio: 0.5, max_error: 0.01, screen_sizes: Vec::new(), lock_borders: true }
    }
}

/// What is asked of one mesh.
struct Job<'a> {
    id: MeshId,
    mesh: &'a Mesh,
    /// The model's size, in the units of this mesh where it is drawn largest.
    model_size: f32,
}

impl Model {
    /// Gives each part that has one level of detail coarser ones, with UV seams, borders, skin weights and morph
    /// targets kept. A mesh that cannot lose a tenth of its triangles within the error serves for that level too.
    ///
    /// Parts that already have levels keep them. Existing instances keep their parts, but share the screen sizes.
    ///
    /// # Errors
    /// When a setting is out of range, and after [`release_cpu_copies`](Self::release_cpu_copies). Nothing
    /// changes then.
    pub fn generate_lods(&mut self, settings: &LodGeneration) -> Result<()> {
        let LodGeneration { ratio, max_error, .. } = *settings;
        ensure!(ratio > 0.0 && ratio < 1.0, "the LOD ratio must lie between 0 and 1, not be {ratio}");
        ensure!(max_error >= 0.0, "the LOD error must be zero or more, not {max_error}");
        let choices = [&settings.screen_sizes[..], &self.assets().lod_screen_sizes, &DEFAULT_SCREEN_SIZES];
        let has_levels = self.nodes().iter().flat_map(|node| node.parts()).any(|part| part.levels.len() > 1);
        let usable = if has_levels { &choices[..2] } else { &choices[..] };
        let sizes = usable.iter().find(|sizes| !sizes.is_empty()).map_or(Vec::new(), |sizes| sizes.to_vec());

        let jobs = self.simplification_jobs();
        let run =
            |job: &Job<'_>| Ok((job.id, coarser_meshes(job, settings, &sizes).map_err(|error| error.at(job.id))?));
        #[cfg(feature = "rayon")]
        let chains: Vec<_> = jobs.par_iter().map(run).collect();
        #[cfg(not(feature = "rayon"))]
        let chains: Vec<_> = jobs.iter().map(run).collect();
        let chains = chains.into_iter().collect::<Result<Vec<_>>>()?;

        self.set_lod_screen_sizes(&sizes)?;
        let chains =
            self.edit_assets(|assets| chains.into_iter().map(|(id, chain)| (id, store(assets, id, chain))).collect());
        self.attach_levels(&chains)
    }

    fn simplification_jobs(&self) -> Vec<Job<'_>> {
        let mut stretches = BTreeMap::<MeshId, f32>::new();
        for node in self.nodes().iter() {
            let copies =
                node.copies().iter().map(|copy| copy.scale.abs().max_element()).reduce(f32::max).unwrap_or(1.0);
            for (part, drawn) in node.parts().iter().filter_map(|part| Some((part, only_level(part)?))) {
                let stretch = stretches.entry(drawn.mesh).or_default();
                *stretch = stretch.max(self.stretch(node, part, drawn.mesh) * copies);
            }
        }
        let size = self.bounds().size().length();
        let job = |(id, stretch): (MeshId, f32)| Job {
            id,
            mesh: &self.assets().meshes()[id.index()],
            model_size: size / stretch,
        };
        stretches.into_iter().map(job).collect()
    }

    /// The most that a length in a part's mesh grows on the way to the model.
    fn stretch(&self, node: NodeRef<'_>, part: &NodePart, mesh: MeshId) -> f32 {
        let joint_bounds = self.assets().meshes()[mesh.index()].joint_bounds();
        let skin = part.skin.map(|skin| &self.assets().skins()[skin.index()]);
        let joints = skin.into_iter().flat_map(|skin| skin.joints.iter().zip(&skin.inverse_binds).zip(joint_bounds));
        let moving = joints.filter(|(_, bounds)| !bounds.is_empty());
        let stretches = moving
            .map(|((joint, &inverse_bind), _)| (self.nodes().globals()[joint.index()] * inverse_bind).max_stretch());
        stretches.reduce(f32::max).unwrap_or_else(|| node.global().max_stretch())
    }

    fn attach_levels(&mut self, chains: &HashMap<MeshId, Vec<MeshId>>) -> Result<()> {
        let mut changes: Vec<(NodeId, usize, NodePart)> = Vec::new();
        for node in self.nodes().iter() {
            for (index, part) in node.parts().iter().enumerate() {
                let Some(PartLevel { mesh, material }) = only_level(part) else { continue };
                let extended =
                    chains[&mesh].iter().fold(part.clone(), |part, &coarser| part.with_level(coarser, material));
                changes.push((node.id(), index, extended));
            }
        }
        let mut nodes = self.nodes_mut();
        changes.into_iter().try_for_each(|(node, index, part)| nodes.replace_part(node, index, part).map(drop))
    }
}

fn only_level(part: &NodePart) -> Option<PartLevel> {
    if let [only] = part.levels[..] { only } else { None }
}

/// The meshes of level 1 and on; `None` where the one before serves. The last is never `None`.
fn coarser_meshes(job: &Job<'_>, settings: &LodGeneration, screen_sizes: &[f32]) -> Result<Vec<Option<Mesh>>> {
    let (geometry, extent) = (job.mesh.geometry()?, job.mesh.bounds().size().max_element());
    let mut triangles = job.mesh.triangle_count();
    if triangles == 0 || !extent.is_normal() || settings.level_count < 2 {
        return Ok(Vec::new());
    }
    let mut simplifier = Simplifier::new(geometry, extent);
    let worthwhile = settings.ratio.midpoint(1.0).max(0.9);
    // A small part of a large model may stray by more of its own size.
    let leeway =
        Some(job.model_size / extent).filter(|leeway| leeway.is_finite()).map_or(1.0, |leeway| leeway.max(1.0));
    let screen_size = |level: usize| Assets::screen_size_among(screen_sizes, level).max(f32::MIN_POSITIVE);
    let mut chain = Vec::new();
    for level in 1..settings.level_count.min(MOST_LEVELS) {
        let error = (settings.max_error * leeway * (screen_size(1) / screen_size(level))).min(1.0);
        let indices =
            simplifier.simplify((triangles as f32 * settings.ratio) as usize, error, settings.lock_borders)?;
        let is_gain = !indices.is_empty() && (indices.len() / 3) as f32 <= triangles as f32 * worthwhile;
        chain.push(is_gain.then(|| simplifier.mesh(&indices)).transpose()?);
        triangles = if is_gain { indices.len() / 3 } else { triangles };
    }
    chain.truncate(chain.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
    Ok(chain)
}

/// Adds a chain's meshes to `assets`, and returns the mesh of each of its levels.
fn store(assets: &mut Assets, original: MeshId, chain: Vec<Option<Mesh>>) -> Vec<MeshId> {
    let mut current = original;
    let add = |mesh: Option<Mesh>| {
        if let Some(mesh) = mesh {
            current = MeshId::new(assets.meshes.len());
            assets.meshes.push(mesh);
        }
        current
    };
    chain.into_iter().map(add).collect()
}
