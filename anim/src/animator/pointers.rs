//! Plays pointer channels into an instance: its materials, lights and cameras, and which of its nodes are visible.
//!
//! The colours and UV transforms of expressions are written with them, and win.

use std::cell::RefCell;

use rigwork_scene::internal::write_pointers;
use rigwork_scene::{ModelInstance, NodeId, Parameter, PointerTarget};
use smallvec::SmallVec;

use super::Animator;
use super::expressions::entry;
use super::staging::INLINE_SAMPLES;
use crate::playback::Mixer;
use crate::rig::Pointers;
use crate::{LayerBlend, Pose, Poser, Sample};

/// In a blend of clips that show and hide a node, it is visible from this share on.
const VISIBLE_FROM: f32 = 0.5;

#[derive(Default)]
struct Scratch {
    poser: Poser,
    pose: Option<Pose>,
    /// For each target, whether a playing clip drives it.
    is_driven: Vec<bool>,
    parameters: Vec<(Parameter, [f32; 4])>,
    shown: Vec<(NodeId, bool)>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Animator {
    #[inline]
    pub(crate) fn has_pointers(&self) -> bool {
        self.rig.data.writes_parameters
    }

    /// It can change the instance's topology, so it comes before binding. An instance of another model is left alone.
    pub(crate) fn play_pointers(&self, instance: &mut ModelInstance) {
        let rig = &*self.rig.data;
        if !rig.writes_parameters || instance.model_key() != rig.model_key {
            return;
        }
        SCRATCH.with_borrow_mut(|scratch| {
            scratch.parameters.clear();
            scratch.shown.clear();
            if let Some(pointers) = &rig.pointers {
                self.blend_pointers(pointers, scratch);
                scratch.list_driven(pointers);
            }
            if let Some(mix) = self.expression_mix() {
                for &(parameter, value) in &mix.parameters {
                    *entry(&mut scratch.parameters, parameter, value) = value;
                }
            }
            write_pointers(instance, &scratch.parameters, &scratch.shown);
        });
    }

    /// A layer's mask is of bones, which these do not belong to, so it has no say here.
    fn blend_pointers(&self, pointers: &Pointers, Scratch { poser, pose, is_driven, .. }: &mut Scratch) {
        if poser.path() != self.rig.path() {
            *poser = Poser::with_path(self.rig.path());
        }
        let pose = pose.get_or_insert_with(|| Pose::new(&pointers.skeleton));
        pose.reset(&pointers.skeleton);
        is_driven.clear();
        is_driven.resize(pointers.targets.len(), false);

        let mut play = |mixer: &Mixer, blend, weight: f32| {
            let mut samples = SmallVec::<[Sample; INLINE_SAMPLES]>::new();
            mixer.visit_clips(self.library(), |clip, time, share| {
                let clip = &pointers.clips[clip];
                samples.push(Sample::new(&clip.prepared, time, share));
                for &target in &clip.driven {
                    is_driven[target] = true;
                }
            });
            poser.layer(blend, &samples, weight.min(1.0), None, pose).expect("the clips were made for this skeleton");
        };
        play(&self.base, LayerBlend::Override, 1.0);
        for layer in self.upper_layers().iter().filter(|layer| layer.counts()) {
            play(&layer.mixer, layer.blend, layer.weight.value);
        }
    }
}

impl Scratch {
    /// What no clip drives is left out, so that it follows edits to the model.
    fn list_driven(&mut self, pointers: &Pointers) {
        let numbers = self.pose.as_ref().map_or(&[][..], Pose::morph_weights);
        for ((target, range), _) in pointers.targets.iter().zip(&self.is_driven).filter(|&(_, &is_driven)| is_driven) {
            let mut value = [0.0; 4];
            value[..range.len()].copy_from_slice(&numbers[range.clone()]);
            match *target {
                PointerTarget::Parameter(parameter) => self.parameters.push((parameter, value)),
                PointerTarget::Visible(node) => self.shown.push((node, value[0] >= VISIBLE_FROM)),
                _ => {}
            }
        }
    }
}
