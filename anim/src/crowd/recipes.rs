//! Answers a renderer's offer to pose characters on its GPU.
//!
//! A recipe is a character's clips, times and weights. It refers to tables of the body and the clips, which are built
//! when a body is first met and kept for as long as it lives.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use rigwork_scene::internal::{RecipeRequest, RecipeWriter, Recipes, Table, Tables, prefetch_at};
use rigwork_scene::{RecipeTargets, Scene};

use super::Animators;
use super::members::{LOOKAHEAD, Members, prefetch_ahead};
use crate::Rig;
use crate::animator::WrittenMasks;
use crate::rig::{Body, RigData};

/// The tables of the bodies and rigs that have had recipes, for as long as those live. `None` is for what is too large.
#[derive(Debug, Clone, Default)]
pub(super) struct KnownTables {
    /// By the body's id, an index into `bodies`.
    indices: BTreeMap<u64, usize>,
    bodies: Vec<KnownBody>,
    /// The last of them that was asked for.
    last: usize,
    rigs: Vec<(Weak<RigData>, Option<Arc<Table>>)>,
}

#[derive(Debug, Clone)]
struct KnownBody {
    id: u64,
    body: Weak<Body>,
    tables: Option<Arc<Tables>>,
}

impl KnownTables {
    fn forget_the_dead(&mut self) {
        self.rigs.retain(|(rig, _)| rig.strong_count() > 0);
        self.bodies.retain(|known| known.body.strong_count() > 0);
        if self.bodies.len() < self.indices.len() {
            self.indices = self.bodies.iter().enumerate().map(|(index, known)| (known.id, index)).collect();
        }
    }

    #[inline]
    fn of(&mut self, rig: &Rig, body: &Arc<Body>) -> Option<&Arc<Tables>> {
        if self.bodies.get(self.last).is_none_or(|known| known.id != body.id) {
            self.last = self.indices.get(&body.id).copied().unwrap_or_else(|| self.add(rig, body));
        }
        self.bodies[self.last].tables.as_ref()
    }

    /// Builds a body's tables, and gives its index. The bodies of one rig share the table of its clips.
    #[cold]
    fn add(&mut self, rig: &Rig, body: &Arc<Body>) -> usize {
        let weak = Arc::downgrade(&rig.data);
        let clips = match self.rigs.iter().find(|(known, _)| known.ptr_eq(&weak)) {
            Some((_, clips)) => clips.clone(),
            None => {
                let clips = rig.data.clip_table().map(Arc::new);
                self.rigs.push((weak, clips.clone()));
                clips
            }
        };
        let tables = clips.and_then(|clips| rig.data.tables(body, clips)).map(Arc::new);
        self.indices.insert(body.id, self.bodies.len());
        self.bodies.push(KnownBody { id: body.id, body: Arc::downgrade(body), tables });
        self.bodies.len() - 1
    }
}

struct Writer<'a> {
    scene: &'a Scene,
    members: &'a Members,
    tables: &'a mut KnownTables,
    masks: WrittenMasks<'a>,
}

impl RecipeWriter for Writer<'_> {
    #[inline(always)]
    fn write(&mut self, request: RecipeRequest, recipes: &mut Recipes) -> Option<&Arc<Tables>> {
        let seat = self.members.seat(request.instance)?;
        let animator = &self.members.list[seat].animator;
        prefetch_at(&self.members.list, seat + LOOKAHEAD);
        if animator.lone_clip().is_none() {
            prefetch_ahead(&self.members.list, seat, None);
        }

        // Most of a crowd has the rig's own nodes, which the stamps show without a look at the instance.
        let of_rig = &animator.rig().data.binding;
        let binding = match request.stamps {
            Some(stamps) if stamps == [of_rig.body.topology, of_rig.pose] => of_rig,
            _ => animator.binding(self.scene[request.instance].nodes())?,
        };

        // The tables know only the rig's own rest pose and morph weights, and bodies that many characters have.
        let is_shared = !binding.has_own_body && binding.rest.is_none() && binding.body.moved_weights.is_none();
        if !is_shared || !animator.fits_recipe() {
            return None;
        }
        let tables = self.tables.of(animator.rig(), &binding.body)?;
        animator.write_recipe(recipes, &mut self.masks);
        Some(tables)
    }
}

impl Animators {
    /// Lets a renderer's GPU pose the characters that use no more than clips, blend spaces, layers, root motion and
    /// morph weights. Each then costs the CPU a few numbers. Call [`evaluate`](Self::evaluate) afterwards for the others:
    /// those with IK, overrides, springs, an inertial switch under way, a followed or written pose, or edited transforms.
    ///
    /// Only what is drawn comes from the GPU, so questions, attachments, events and ray casts are not affected. The GPU
    /// poses every joint on every frame, whatever is [set for distant characters](Self::set_distant_interval).
    pub fn write_recipes(&mut self, targets: RecipeTargets) {
        self.tables.forget_the_dead();
        let scene = targets.scene();
        targets.answer(&mut Writer {
            scene,
            members: &self.members,
            tables: &mut self.tables,
            masks: WrittenMasks::new(),
        });
    }
}
