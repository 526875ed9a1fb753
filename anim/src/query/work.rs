//! Keeps a query from taking the product of a file's counts in time.
//!
//! A few bytes can ask for a million copies of a large mesh. So a mesh that a query meets again and again is searched
//! through a tree, and what cannot be shared between copies is counted against a limit.

use std::collections::HashMap;

use rigwork_scene::{Error, ErrorKind, Geometry, Mesh, MeshId, Result, Stamp};

use super::box_tree::{BoxTree, Seeker, Triangle};

/// The most visits to triangles and boxes that one query makes. It comes to a few seconds.
const MOST_VISITS: usize = 500_000_000;
/// Placing one copy of a part takes about as long as this many visits.
pub(super) const VISITS_FOR_A_COPY: usize = 32;
/// Building a mesh's tree takes about as long as this many walks over its triangles.
const WALKS_BEFORE_A_TREE: usize = 12;

/// What is left of one query's visits.
#[derive(Debug, Clone, Copy)]
pub(super) struct Budget(usize);

impl Budget {
    pub const FULL: Self = Self(MOST_VISITS);

    /// Takes `count` times `each` visits.
    pub fn spend(&mut self, count: usize, each: usize) -> Result<()> {
        let too_many = || {
            let message = format!("its copies would take more than the limit of {MOST_VISITS} visits to triangles");
            Error::new(ErrorKind::Limit, message)
        };
        self.0 = self.0.checked_sub(count.saturating_mul(each)).ok_or_else(too_many)?;
        Ok(())
    }
}

/// What earlier queries have learned of one mesh.
#[derive(Debug, Clone)]
struct Known {
    stamp: Stamp,
    /// In the query with this number.
    walks: usize,
    query: u64,
    tree: Option<BoxTree>,
}

/// The trees of the meshes that have needed one, by model and mesh.
#[derive(Debug, Clone, Default)]
pub(super) struct Trees {
    known: HashMap<(Stamp, MeshId), Known>,
    query: u64,
}

/// The triangles of one mesh, to be searched once for each copy.
pub(super) struct Triangles<'a> {
    geometry: &'a Geometry,
    /// `None` when the mesh is deformed, so that no tree holds for it.
    known: Option<&'a mut Known>,
}

impl Trees {
    pub fn begin_query(&mut self) {
        self.query += 1;
    }

    /// `key` is `None` when the mesh is deformed.
    pub fn triangles<'a>(&'a mut self, key: Option<(Stamp, MeshId)>, mesh: &'a Mesh) -> Result<Triangles<'a>> {
        let unknown = Known { stamp: mesh.stamp(), walks: 0, query: self.query, tree: None };
        let known = key.map(|key| {
            let known = self.known.entry(key).or_insert_with(|| unknown.clone());

            // A mesh that was replaced needs another tree, and only the walks of one query count toward it.
            if known.stamp != mesh.stamp() {
                *known = unknown;
            }
            if std::mem::replace(&mut known.query, self.query) != self.query {
                known.walks = 0;
            }
            known
        });
        Ok(Triangles { geometry: mesh.geometry()?, known })
    }
}

impl Triangles<'_> {
    /// Says that this many walks are coming, so that none is made that a tree would spare.
    pub fn expect_walks(&mut self, count: usize) {
        if let Some(known) = self.known.as_deref_mut().filter(|_| count > WALKS_BEFORE_A_TREE) {
            known.walks += count;
        }
    }

    /// Its tree, if it has been walked often enough to earn one. If not, this counts as a walk.
    pub fn tree(&mut self) -> Option<&BoxTree> {
        let known = self.known.as_deref_mut()?;
        known.walks += 1;
        if known.tree.is_none() && known.walks > WALKS_BEFORE_A_TREE {
            known.tree = Some(BoxTree::new(self.geometry));
        }
        known.tree.as_ref()
    }

    /// Shows `seeker` every triangle that may be of interest.
    pub fn search(&mut self, seeker: &mut impl Seeker, budget: &mut Budget) -> Result<()> {
        if let Some(tree) = self.tree() {
            return budget.spend(tree.search(seeker), 1);
        }
        budget.spend(self.geometry.triangle_count(), 1)?;
        for triangle in Triangle::all_of(self.geometry) {
            seeker.consider(triangle);
        }
        Ok(())
    }
}
