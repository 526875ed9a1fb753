//! Gives a model's parts coarser levels of detail.
//!
//! The model is treated as a whole. Its meshes are gathered into clusters that must stay joined, each level's triangles
//! are shared out so that all clusters stray equally far, and each cluster is then simplified.
//! A level is only a new list of triangles over the original's vertices.

mod budget;
mod clusters;
mod look;
mod pieces;
mod simplify;
mod surface;
mod traits;

use std::collections::HashMap;

use self::budget::{ErrorCurve, share_out};
use self::clusters::{Cluster, only_level};
use self::pieces::Vanishing;
use self::simplify::Simplifier;
use super::map_on_every_core;
use crate::error::ensure;
use crate::{Assets, Mesh, MeshId, Model, NodeId, NodePart, PartLevel, Result};

/// At half the triangles each, no mesh lasts this long.
const MOST_LEVELS: usize = 32;
/// Level 1 takes over at a quarter of the picture's height, and each later level at half that of the one before.
const DEFAULT_SCREEN_SIZES: [f32; 2] = [1.0, 0.25];
/// A level is worth having if it has at most this share of the triangles of the one before.
const WORTHWHILE: f32 = 0.9;

/// Settings for [`Model::generate_lods`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LodGeneration {
    /// The most levels to end up with, the original included. More than 32 count as 32.
    pub level_count: usize,
    /// The share of the triangles of the level before that each level aims for; between 0 and 1. It holds for the
    /// model as a whole: meshes that lose least by it give up most.
    pub ratio: f32,
    /// How far level 1 may stray from the original, as a share of the model's size. Each later level may stray
    /// further, in step with its smaller screen size. This wins over `ratio`.
    pub max_error: f32,
    /// The [screen size](Assets::lod_screen_size) of each level, level 0 first. When empty, a model that has sizes
    /// keeps them, and any other gets 1, 0.25, 0.125 and so on.
    pub screen_sizes: Vec<f32>,
    /// Whether the vertices on open edges all stay, so that no crack opens toward another model, such as the next
    /// tile of a terrain. Parts of this model that share vertices stay joined either way.
    pub lock_borders: bool,
}

impl LodGeneration {
    /// Up to `level_count` levels, with a ratio of 0.5, an error of 0.01 and locked borders.
    pub fn new(level_count: usize) -> Self {
        Self { level_count, ratio: 0.5, max_error: 0.01, screen_sizes: Vec::new(), lock_borders: true }
    }
}

/// One cluster on its way through the levels.
struct Chain<'a> {
    cluster: &'a Cluster<'a>,
    simplifier: Simplifier<'a>,
    /// Of the latest level.
    triangles: usize,
    /// From level 1 on, what each member draws; `None` where the level before serves.
    levels: Vec<Option<Vec<Option<Mesh>>>>,
}

impl Model {
    /// Gives each part that has one level of detail coarser ones. They [share its vertices](Mesh::shared_vertices), so
    /// UVs, skin weights and morph targets are exact. A mesh that cannot lose a tenth of its triangles within the
    /// error serves for that level too, and a piece that is smaller than the error may be left out.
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

        // Take the caller's screen sizes, or else the model's. The defaults would change how its present levels are picked.
        let choices = [&settings.screen_sizes[..], &self.assets().lod_screen_sizes, &DEFAULT_SCREEN_SIZES];
        let has_levels = self.nodes().iter().flat_map(|node| node.parts()).any(|part| part.levels.len() > 1);
        let usable = if has_levels { &choices[..2] } else { &choices[..] };
        let sizes = usable.iter().find(|sizes| !sizes.is_empty()).map_or(Vec::new(), |sizes| sizes.to_vec());

        // Each level may stray further, as it is shown smaller.
        let (clusters, model_size) = clusters::of(self)?;
        let screen_size = |level: usize| Assets::screen_size_among(&sizes, level).max(f32::MIN_POSITIVE);
        let error_at = |level: usize| (max_error * (screen_size(1) / screen_size(level))).min(1.0) * model_size;
        let errors: Vec<f32> = (1..settings.level_count.min(MOST_LEVELS)).map(error_at).collect();
        let levels = coarser_levels(&clusters, &errors, settings)?;

        self.set_lod_screen_sizes(&sizes)?;
        let levels =
            self.edit_assets(|assets| levels.into_iter().map(|(id, own)| (id, store(assets, id, own))).collect());
        self.attach_levels(&levels)
    }

    fn attach_levels(&mut self, levels: &HashMap<MeshId, Vec<Option<MeshId>>>) -> Result<()> {
        let mut changes: Vec<(NodeId, usize, NodePart)> = Vec::new();
        for node in self.nodes().iter() {
            for (index, part) in node.parts().iter().enumerate() {
                let Some(PartLevel { mesh, material }) = only_level(part) else { continue };
                let Some(coarser) = levels.get(&mesh).filter(|coarser| !coarser.is_empty()) else { continue };
                let mut extended = part.clone();
                extended.levels.extend(coarser.iter().map(|mesh| mesh.map(|mesh| PartLevel { mesh, material })));
                changes.push((node.id(), index, extended));
            }
        }
        let mut nodes = self.nodes_mut();
        for (node, index, part) in changes {
            nodes.replace_part(node, index, part)?;
        }
        Ok(())
    }
}

/// What a mesh becomes at one level.
enum Change {
    None,
    Vanishes,
    Becomes(Mesh),
}

/// For each mesh, its changes from level 1 on. `errors` has how far each of those levels may stray, in the model's units.
fn coarser_levels(
    clusters: &[Cluster<'_>],
    errors: &[f32],
    settings: &LodGeneration,
) -> Result<Vec<(MeshId, Vec<Change>)>> {
    let Some(&largest_error) = errors.last() else { return Ok(Vec::new()) };
    let mut chains = map_on_every_core(clusters.iter().collect(), |cluster| Chain::new(cluster, settings.lock_borders));
    let vanishing = Vanishing::new(chains.iter().map(|chain| (chain.cluster, chain.simplifier.pieces())));

    // One cluster has nobody to share with, which saves measuring it.
    let rivals = chains.iter().filter(|_| clusters.len() > 1).collect();
    let curves =
        map_on_every_core(rivals, |chain| ErrorCurve::measure(&chain.simplifier, chain.cluster, largest_error));
    let curves = curves.into_iter().collect::<Result<Vec<_>>>()?;

    let worthwhile = settings.ratio.midpoint(1.0).max(WORTHWHILE);
    for &error in errors {
        let latest: Vec<usize> = chains.iter().map(|chain| chain.triangles).collect();
        let shares = match latest[..] {
            [only] => vec![(only as f32 * settings.ratio) as usize],
            _ => share_out(&curves, &latest, settings.ratio, worthwhile, error),
        };
        let smallest_piece = vanishing.smallest_piece(error);
        let add =
            |(chain, triangles): (&mut Chain<'_>, usize)| chain.add_level(triangles, error, smallest_piece, worthwhile);
        map_on_every_core(chains.iter_mut().zip(shares).collect(), add).into_iter().collect::<Result<()>>()?;
    }
    Ok(chains.iter().flat_map(Chain::changes).collect())
}

impl<'a> Chain<'a> {
    fn new(cluster: &'a Cluster<'a>, lock_borders: bool) -> Self {
        let simplifier = Simplifier::new(cluster, lock_borders);
        Self { cluster, triangles: simplifier.triangle_count(), simplifier, levels: Vec::new() }
    }

    /// `error` and `smallest_piece` are in the model's units.
    fn add_level(&mut self, triangles: usize, error: f32, smallest_piece: f32, worthwhile: f32) -> Result<()> {
        let stretch = self.cluster.stretch;
        self.simplifier.drop_pieces_below(smallest_piece / stretch);
        let indices = self.simplifier.level(triangles.min(self.triangles), error / stretch)?;
        let count = indices.len() / 3;
        // Only a piece that was found too small may vanish. Edge collapse would let a wall go brick by brick.
        let is_gone_early = count == 0 && self.simplifier.triangle_count() > 0;
        if is_gone_early || self.triangles == 0 || count as f32 > self.triangles as f32 * worthwhile {
            self.levels.push(None);
            return Ok(());
        }
        self.triangles = count;
        self.levels.push(Some(self.simplifier.meshes(&indices)?));
        Ok(())
    }

    fn changes(&self) -> impl Iterator<Item = (MeshId, Vec<Change>)> {
        let count = self.levels.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.cluster.members.iter().enumerate().map(move |(index, member)| {
            let change = |level: &Option<Vec<Option<Mesh>>>| match level {
                None => Change::None,
                Some(meshes) => meshes[index].clone().map_or(Change::Vanishes, Change::Becomes),
            };
            (member.id, self.levels[..count].iter().map(change).collect())
        })
    }
}

/// Adds the new meshes to `assets`, and returns the mesh of each level.
fn store(assets: &mut Assets, original: MeshId, changes: Vec<Change>) -> Vec<Option<MeshId>> {
    let mut current = Some(original);
    let apply = |change: Change| {
        match change {
            Change::None => {}
            Change::Vanishes => current = None,
            Change::Becomes(mesh) => {
                current = Some(MeshId::new(assets.meshes.len()));
                assets.meshes.push(mesh);
            }
        }
        current
    };
    changes.into_iter().map(apply).collect()
}
