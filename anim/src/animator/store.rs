//! Keeps a pose in an instance's nodes: the same pipeline as for drawing, and then a copy.
//!
//! Only what the animator drives is written, so that the caller's edits to all else stay. A [`Receipt`] of that is left
//! with the nodes. It says what to put back to rest when a clip stops, and tells a later binding which values are
//! edits.

use rigwork_scene::ModelInstance;
use rigwork_scene::internal::write_pose;

use super::{Animator, Subject, Wanted, Workspace, pose_block};
use crate::JointMask;
use crate::animator_error::Result;
use crate::playback::Mixer;
use crate::pose::{PerProperty, Property, Tree};
use crate::rig::{Driven, Receipt};
use crate::simd::TILE;

const BOUND: &str = "a character is bound before it is stored";

impl Animator {
    /// Keeps the current pose in the instance's nodes, without letting time pass.
    ///
    /// # Errors
    /// The instance is of another model. Or an edit has broken a limb that has IK: all else is then posed.
    pub fn store_pose(&mut self, instance: &mut ModelInstance) -> Result<()> {
        self.check_model(instance)?;
        self.play_pointers(instance);
        self.bind(instance)?;
        self.swing_springs(instance);
        Workspace::with(|workspace| {
            workspace.pose_to_store(std::iter::once((&*self, &*instance)));
            workspace.store(0, self, instance);
        });
        self.check_goals(self.binding(instance.nodes()).expect(BOUND))
    }

    /// Lists what the pose takes from the animator and not from the rest pose.
    fn list_driven(&self, tree: &Tree, driven: &mut Driven) {
        let skeleton = &*self.rig.skeleton().data;
        driven.0.clear();
        driven.0.resize(skeleton.by_place.len().max(skeleton.weight_count).div_ceil(TILE), PerProperty::default());
        self.add_driven_by_clips(&self.base, None, driven);
        let Some(addons) = self.addons.as_deref() else { return };

        for layer in addons.layers.iter().filter(|layer| layer.counts()) {
            self.add_driven_by_clips(&layer.mixer, layer.mask.as_ref(), driven);
        }
        if let Some(inertia) = addons.fading_inertia() {
            inertia.offsets.visit_moved(|property, index, _| driven.insert(property, index));
        }
        for pull in &addons.overrides {
            driven.insert(pull.property, pull.place);
        }
        self.visit_held_weights(|index, _| driven.insert(Property::MorphWeight, index));
        for goal in addons.goals.iter().filter(|goal| goal.counts() && goal.fits(tree)) {
            goal.visit_turned(tree, |joint| driven.insert(Property::Rotation, skeleton.place(joint)));
        }
        if let Some(feet) = &addons.feet {
            driven.insert(Property::Translation, skeleton.place(feet.pelvis()));
        }
        for (_, place) in addons.swing.iter().flat_map(|swing| swing.springs.joints()) {
            driven.insert(Property::Rotation, place);
        }
        for (place, _) in addons.followed.iter().flat_map(|followed| followed.locals()) {
            for property in Property::OF_JOINTS {
                driven.insert(property, place);
            }
        }
        if addons.written.showing().is_some() {
            for place in 0..skeleton.by_place.len() {
                for property in Property::OF_JOINTS {
                    driven.insert(property, place);
                }
            }
        }
    }

    fn add_driven_by_clips(&self, mixer: &Mixer, mask: Option<&JointMask>, driven: &mut Driven) {
        mixer.visit_clips(self.library(), |clip, _, _| {
            for tile in &self.rig.data.clips[clip].prepared.data.tiling.tiles {
                let index = tile.index as usize;
                let reached = mask.map_or(PerProperty([u16::MAX; 4]), |mask| mask.reached(index));
                for property in Property::ALL {
                    driven.0[index][property] |= tile.driven[property] & reached[property];
                }
            }
        });
    }
}

impl Workspace {
    /// Poses a block of bound characters that share a body, ready for [`store`](Self::store).
    pub fn pose_to_store<'a>(&mut self, characters: impl Iterator<Item = (&'a Animator, &'a ModelInstance)>) {
        let mut subjects = characters
            .map(|(animator, instance)| {
                let binding = animator.binding(instance.nodes()).expect(BOUND);
                Subject::new(animator, binding, instance.placement(), Wanted::Whole)
            })
            .peekable();
        let Some(&Subject { animator, binding, .. }) = subjects.peek() else { return };
        let skeleton = &*animator.rig.skeleton().data;
        pose_block(&mut self.block, subjects);
        self.block.normalise(skeleton);
        self.block.write_globals(skeleton, &binding.body.tree, &mut self.globals);
    }

    /// Copies one lane into its instance. What is not driven keeps its bits, so that it is never taken for an edit.
    pub fn store(&mut self, lane: usize, animator: &mut Animator, instance: &mut ModelInstance) {
        animator.list_driven(&animator.binding(instance.nodes()).expect(BOUND).body.tree, &mut self.driven);
        let rig = &*animator.rig.data;
        let skeleton = &*rig.skeleton.data;
        let binding = animator.binding.get_or_insert_with(|| Box::new(rig.binding.clone()));
        // Writing gives an instance a pose of its own, which one that plays nothing can do without.
        if self.driven.is_empty()
            && Receipt::find(instance.nodes(), animator.author).is_none_or(|receipt| receipt.driven.is_empty())
        {
            return;
        }

        let pose = write_pose(instance);
        let receipt = Receipt::open(pose.note, animator.author);
        let rest = binding.rest.as_ref().map(|rest| &rest.values);
        let rest_locals = rest.map_or(rig.nodes.transforms(), |rest| &rest.locals);
        let rest_weights = rest.map_or(rig.nodes.morph_weights(), |rest| &rest.weights);

        // What was driven last time and is not now goes back to rest.
        for (tile, now) in self.driven.0.iter().enumerate() {
            let before = receipt.driven.tile(tile);
            let touched = |property| now[property] | before[property];
            let is_driven = |property, index: usize| now[property] >> (index % TILE) & 1 != 0;
            let wholly_driven = now[Property::Translation] & now[Property::Rotation] & now[Property::Scale];
            let joints = touched(Property::Translation) | touched(Property::Rotation) | touched(Property::Scale);

            // A joint is copied whole if it can be, and else property by property.
            for place in indices(tile, joints) {
                let joint = skeleton.by_place[place] as usize;
                let Some(local) = pose.locals.get_mut(joint) else { continue };
                let posed = self.block.local(lane, place, skeleton);
                if wholly_driven >> (place % TILE) & 1 != 0 {
                    *local = posed;
                    continue;
                }
                for property in Property::OF_JOINTS {
                    if touched(property) >> (place % TILE) & 1 != 0 {
                        property.copy(if is_driven(property, place) { &posed } else { &rest_locals[joint] }, local);
                    }
                }
            }
            for weight in indices(tile, touched(Property::MorphWeight)) {
                let Some(index) = binding.body.weight_index(weight) else { continue };
                let posed = self.block.morph_weights(lane, skeleton)[weight];
                pose.morph_weights[index] =
                    if is_driven(Property::MorphWeight, weight) { posed } else { rest_weights[weight] };
            }
        }
        pose.globals.copy_from_slice(&self.globals[lane * pose.globals.len()..][..pose.globals.len()]);

        // Note what was written and what lay under it. The binding then holds for the nodes as they now are.
        receipt.driven.0.clone_from(&self.driven.0);
        rest.map_or(&[][..], |rest| &rest.locals).clone_into(&mut receipt.rest.locals);
        rest.map_or(&[][..], |rest| &rest.weights).clone_into(&mut receipt.rest.weights);
        binding.pose = instance.nodes().pose_stamp();
        binding.stored_at = Some(*instance.placement());
    }
}

/// The indices of the values of a tile whose bits are set.
#[inline]
fn indices(tile: usize, mut bits: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(tile * TILE + lane)
    })
}
