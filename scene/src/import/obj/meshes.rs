//! Makes every face set's meshes, on every core, and frees the parsed file as it goes.

use rigwork_obj::{Indexer, Obj};

use super::geometry::Meshing;
use super::tree::FaceSet;
use crate::import::Context;
use crate::{Mesh, ModelBuilder, NodePart, Result};

/// The face sets are made in this many rounds, last first, and after each the file's end is freed. So the parsed file
/// and the model are never both whole in memory.
const ROUNDS: usize = 4;
/// Fewer corners are not worth a round, or a thread.
const SMALLEST_ROUND: usize = 1 << 16;

pub(super) fn add_meshes(
    mut obj: Obj,
    sets: &[FaceSet],
    builder: &mut ModelBuilder,
    context: &mut Context<'_>,
) -> Result<()> {
    let meshing = Meshing::new(&obj, sets, builder, context)?;
    let round_corners = (obj.triangles().len() / ROUNDS).max(SMALLEST_ROUND);
    let mut left = sets;
    let mut rounds = Vec::new();
    while !left.is_empty() {
        // Take sets from the end until they fill a round.
        let mut start = left.len();
        let mut corners = 0;
        while start > 0 && corners < round_corners {
            start -= 1;
            corners += left[start].parts.iter().map(|&part| obj.parts()[part].triangles().len()).sum::<usize>();
        }
        let round;
        (left, round) = left.split_at(start);
        let make = |indexer: &mut Indexer, set: &FaceSet| meshing.meshes(&obj, set, builder, indexer, context);
        let new_indexer = || Indexer::with_capacity(obj.positions().len());
        rounds.push(map_all(round, corners >= SMALLEST_ROUND, new_indexer, make));

        // Free what no earlier set needs.
        if let Some(last_needed) = left.iter().filter_map(|set| set.parts.last()).max() {
            obj.truncate(last_needed + 1);
        }
    }

    // Add the meshes in the order of the file.
    for (set, meshes) in sets.iter().zip(rounds.into_iter().rev().flatten()) {
        for mesh in meshes? {
            let part = NodePart::new(builder.add_mesh(mesh), set.material);
            builder.nodes[set.node.index()].parts.push(part);
        }
    }
    Ok(())
}

#[cfg_attr(not(feature = "rayon"), expect(unused_variables))]
fn map_all(
    sets: &[FaceSet],
    is_large: bool,
    new_indexer: impl Fn() -> Indexer + Send + Sync,
    make: impl Fn(&mut Indexer, &FaceSet) -> Result<Vec<Mesh>> + Send + Sync,
) -> Vec<Result<Vec<Mesh>>> {
    #[cfg(feature = "rayon")]
    if is_large && rayon::current_num_threads() > 1 {
        use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
        return sets.par_iter().map_init(new_indexer, make).collect();
    }
    let mut indexer = new_indexer();
    sets.iter().map(|set| make(&mut indexer, set)).collect()
}
