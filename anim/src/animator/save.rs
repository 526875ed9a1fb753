//! An animator's state as bytes.
//!
//! They are a signature, a version, a fingerprint of the rig, the state, and a digest of all before it. What follows from
//! the state, such as margins and the weights of a blend space, is worked out again.

use std::sync::Arc;

use rigwork_scene::{NodeId, Transform};

use super::expressions::ExpressionMix;
use super::feet::Feet;
use super::layers::Layer;
use super::overrides::Override;
use super::root_motion::RootTrack;
use super::written::WrittenPlanes;
use super::{Addons, Animator};
use crate::animator_error::{Result, fade_time, unit_weight};
use crate::graph::GraphRun;
use crate::playback::{Fade, Library, Mixer};
use crate::pose::{Extent, PerProperty, Planes, Property};
use crate::rig::{Expressions, Margin};
use crate::saved::{
    Input, Saved, check, digest, fault, fingerprint, put_list, put_optional, put_text, saved_choice, saved_struct,
};
use crate::springs::Swing;
use crate::{AnimatorError, AnimatorErrorKind, Goal, JointMask, LayerBlend, Rig};

const SIGNATURE: &[u8] = b"RGWA";
const VERSION: u16 = 1;

saved_choice!(LayerBlend, [LayerBlend::Override, LayerBlend::Additive, LayerBlend::AdditiveFromRest]);
saved_choice!(Property, Property::OF_JOINTS);
saved_struct!(Transform { translation, rotation, scale });

impl Animator {
    /// All that [`restore`](Self::restore) would put back, as bytes that any system can [load](Self::load), in this
    /// version of Rigwork or a later one. A graph and springs are shared data: only the place in them is saved.
    pub fn save(&self) -> Vec<u8> {
        let mut out = SIGNATURE.to_vec();
        VERSION.put(&mut out);
        rig_fingerprint(&self.rig).put(&mut out);
        (self.speed, self.paused).put(&mut out);
        self.library().put(&mut out);
        self.base.put(&mut out);
        put_optional(&mut out, self.addons.as_deref(), |addons, out| addons.put(out, &self.rig));
        digest(&out).put(&mut out);
        out
    }

    /// Takes the state that was [saved](Self::save), and from here on behaves exactly as that animator would have.
    ///
    /// Its rig must have the same bones, clips and expressions. If it had a graph or springs, give this one the same first.
    ///
    /// # Errors
    /// The bytes are damaged, are no saved animator, or are from a later version; or the rig, the graph or the springs
    /// differ, which is [`OtherRig`](AnimatorErrorKind::OtherRig).
    pub fn load(&mut self, bytes: &[u8]) -> Result<()> {
        let loaded = open(bytes).and_then(|mut input| self.read(&mut input));
        self.restore(&loaded.map_err(|error| error.within("the saved animator cannot be loaded"))?)
    }

    fn read(&self, input: &mut Input) -> Result<Self> {
        if input.take::<u64>()? != rig_fingerprint(&self.rig) {
            return Err(AnimatorError::new(AnimatorErrorKind::OtherRig, "its rig had other bones or clips"));
        }
        let mut loaded = Self::new(&self.rig);
        (loaded.speed, loaded.paused) = input.take()?;
        let (settings, spaces) = Library::take(input, &self.rig)?;
        loaded.settings = (!settings.0.is_empty()).then(|| Arc::new(settings));
        loaded.share_settings();
        if !spaces.is_empty() {
            loaded.addons_mut().spaces = spaces;
        }
        loaded.base = Mixer::take(input, loaded.library())?;
        if input.take()? {
            loaded.read_layers(input, self)?;
            loaded.read_steering(input)?;
            loaded.read_motion(input, self)?;
            loaded.measure_margins();
        }

        // Whom it follows is not in the bytes, and stays as it is.
        if let Some(followed) = self.addons.as_ref().and_then(|addons| addons.followed.clone()) {
            loaded.addons_mut().followed = Some(followed);
        }
        if input.0.is_empty() { Ok(loaded) } else { Err(fault("it goes on past its end")) }
    }

    /// `before` is the animator that is being loaded into, whose masks and graph are shared.
    fn read_layers(&mut self, input: &mut Input, before: &Self) -> Result<()> {
        let known_masks = || before.upper_layers().iter().filter_map(|layer| layer.mask.as_ref());
        let layers = input.list(|input| {
            let blend = input.take()?;
            let mask = input.optional(|input| take_mask(input, &self.rig))?;
            Ok(Layer {
                blend,
                mask: mask.map(|mask| known_masks().find(|known| **known == mask).cloned().unwrap_or(mask)),
                weight: input.take::<Fade>()?.check_weight()?,
                fade_out: input.optional(|input| fade_time(input.take()?))?,
                mixer: Mixer::take(input, self.library())?,
            })
        })?;
        let graph = input.optional(|input| GraphRun::take(input, before.graph()))?;
        let addons = self.addons_mut();
        let has_room =
            |run: &GraphRun| run.layers.len() <= layers.len() + 1 && run.graph.data.spaces.len() <= addons.spaces.len();
        check(graph.as_ref().is_none_or(has_room), "the number of layers or blend spaces")?;
        addons.layers = layers;
        addons.graph = graph.map(Box::new);
        Ok(())
    }

    /// What the game has set by hand: root motion, overrides, morph weights, expressions, goals and a written pose.
    fn read_steering(&mut self, input: &mut Input) -> Result<()> {
        let rig = self.rig.clone();
        let addons = self.addons_mut();
        addons.root = input.optional(|input| RootTrack::new(&rig, input.take()?))?;
        addons.overrides = input.list(|input| {
            Ok(Override {
                place: rig.skeleton().place(rig.bone(input.take::<NodeId>()?)?.index()),
                property: input.take()?,
                is_offset: input.take()?,
                value: take_transform(input)?,
                weight: unit_weight(input.take()?)?,
                margin: Margin::NONE,
            })
        })?;
        addons.morph_weights = input.take()?;

        // The indices must rise, and stay below the number of names.
        let morphs = addons.morph_weights.iter().map(|&(morph, _)| morph);
        check(morphs.chain([rig.morph_names().len()]).is_sorted_by(|a, b| a < b), "a morph target")?;
        if let Some(expressions) = &rig.data.expressions {
            addons.expressions = input.optional(|input| take_expressions(input, expressions))?.map(Box::new);
        }
        addons.goals = input.list(|input| Goal::take_checked(input, rig.skeleton()))?;

        addons.written.weight = input.take::<Fade>()?.check_weight()?;
        addons.written.pose = input.optional(|input| {
            let mut planes = rig.skeleton().data.rest.clone();
            for joint in 0..rig.skeleton().joint_count() {
                planes.set_transform(rig.skeleton().place(joint), &take_transform(input)?);
            }
            Ok(Box::new(WrittenPlanes { planes, margin: Margin::NONE }))
        })?;
        Ok(())
    }

    /// The stages that remember earlier frames: inertia, feet and springs.
    fn read_motion(&mut self, input: &mut Input, before: &Self) -> Result<()> {
        let rig = self.rig.clone();
        if input.take()? {
            let inertia = self.inertia_mut();
            (inertia.seconds, inertia.elapsed) = input.take()?;
            check((0.0..=inertia.seconds).contains(&inertia.elapsed), "the time of an inertial switch")?;
            if inertia.is_fading() {
                // Only the offsets that are not zero were written, each by its joint's index.
                inertia.offsets.values.extent = Extent::min(PerProperty(input.take()?), rig.skeleton().data.whole());
                input.list(|input| {
                    let (index, property): (usize, u8) = input.take()?;
                    let property =
                        *Property::ALL.get(usize::from(property)).ok_or_else(|| fault("it has an unknown property"))?;
                    let place = place_of(&rig, property, index).ok_or_else(|| fault("it has an unknown joint"))?;
                    for planes in [&mut inertia.offsets.values, &mut inertia.offsets.rates] {
                        planes.set_value(property, place, &take_offset(input, property)?);
                    }
                    inertia.offsets.values.extent.include(property, place);
                    Ok(())
                })?;
            }
        }
        let addons = self.addons_mut();
        addons.feet = input.optional(|input| Feet::take_checked(input, &rig))?.map(Box::new);
        addons.swing = input.optional(|input| Swing::take(input, before.springs()))?.map(Box::new);
        Ok(())
    }
}

impl Addons {
    /// Its blend spaces are written with the settings. A followed skeleton is copied anew on every frame.
    fn put(&self, out: &mut Vec<u8>, rig: &Rig) {
        let Self {
            steady: _,
            spaces: _,
            followed: _,
            layers,
            graph,
            root,
            overrides,
            morph_weights,
            expressions,
            goals,
            written,
            inertia,
            feet,
            swing,
        } = self;
        let skeleton = rig.skeleton();
        put_list(out, layers, |layer, out| {
            layer.blend.put(out);
            put_optional(out, layer.mask.as_ref(), put_mask);
            (layer.weight, layer.fade_out).put(out);
            layer.mixer.put(out);
        });
        put_optional(out, graph.as_deref(), GraphRun::put);

        root.as_ref().map(|root| root.settings).put(out);
        put_list(out, overrides, |pull, out| {
            (skeleton.data.by_place[pull.place], pull.property).put(out);
            (pull.is_offset, (pull.value, pull.weight)).put(out);
        });
        morph_weights.put(out);
        if rig.data.expressions.is_some() {
            put_optional(out, expressions.as_deref(), |mix, out| mix.given.put(out));
        }
        goals.put(out);
        written.weight.put(out);
        put_optional(out, written.pose.as_deref(), |written, out| {
            for joint in 0..skeleton.joint_count() {
                written.planes.transform(skeleton.place(joint)).put(out);
            }
        });

        put_optional(out, inertia.as_deref(), |inertia, out| {
            (inertia.seconds, inertia.elapsed).put(out);
            if inertia.is_fading() {
                inertia.offsets.values.extent.0.put(out);
                let mut moved = Vec::new();
                inertia.offsets.visit_moved(|property, place, _| {
                    let index =
                        if property == Property::MorphWeight { Some(place) } else { skeleton.data.joint_at(place) };
                    moved.extend(index.map(|index| (property, place, index)));
                });
                put_list(out, &moved, |&(property, place, index), out| {
                    (index, property as u8).put(out);
                    put_offset(out, &inertia.offsets.values, property, place);
                    put_offset(out, &inertia.offsets.rates, property, place);
                });
            }
        });
        put_optional(out, feet.as_deref(), Feet::put);
        put_optional(out, swing.as_deref(), Swing::put);
    }
}

/// Checks all but the state, and gives that.
fn open(bytes: &[u8]) -> Result<Input<'_>> {
    let mut input = Input(bytes.strip_prefix(SIGNATURE).ok_or_else(|| fault("these bytes are not one"))?);
    match input.take()? {
        VERSION => {}
        other => return Err(fault(format_args!("it is of version {other}, and this Rigwork reads only {VERSION}"))),
    }
    let (state, saved) = input.0.split_last_chunk().ok_or_else(|| fault("it ends too soon"))?;
    if digest(&bytes[..bytes.len() - saved.len()]) != u64::from_le_bytes(*saved) {
        return Err(fault("it is damaged or cut short"));
    }
    Ok(Input(state))
}

/// Of all that a state refers to by index. The keys of the clips can change without losing a save.
fn rig_fingerprint(rig: &Rig) -> u64 {
    *rig.data.fingerprint.get_or_init(|| {
        fingerprint(|out| {
            for node in rig.nodes().iter() {
                (node.id(), node.parent()).put(out);
                put_text(out, node.name());
            }
            put_list(out, rig.morph_names(), |name, out| put_text(out, name));
            put_list(out, &rig.data.clips, |clip, out| {
                put_text(out, &clip.name);
                clip.duration.put(out);
            });
            for name in rig.data.expression_names() {
                put_text(out, name);
            }
        })
    })
}

fn take_expressions(input: &mut Input, expressions: &Expressions) -> Result<ExpressionMix> {
    let given = input.list(|input| input.optional(|input| unit_weight(input.take()?)))?;
    check(given.len() == expressions.effects.len(), "the number of expressions")?;
    Ok(ExpressionMix::new(given, expressions))
}

fn take_transform(input: &mut Input) -> Result<Transform> {
    let transform: Transform = input.take()?;
    check(transform.rotation.is_normalized(), "a rotation").map(|()| transform)
}

/// Where a pose keeps a joint or a morph weight.
fn place_of(rig: &Rig, property: Property, index: usize) -> Option<usize> {
    let skeleton = rig.skeleton();
    match property {
        Property::MorphWeight => (index < skeleton.data.weight_count).then_some(index),
        _ => (index < skeleton.joint_count()).then(|| skeleton.place(index)),
    }
}

/// A rotation's offset has three components, like a vector's.
fn put_offset(out: &mut Vec<u8>, planes: &Planes, property: Property, place: usize) {
    match property {
        Property::MorphWeight => planes.value::<1>(property, place).put(out),
        Property::Rotation => glam::Vec3::from_slice(&planes.value::<4>(property, place)).put(out),
        _ => planes.value::<3>(property, place).put(out),
    }
}

fn take_offset(input: &mut Input, property: Property) -> Result<[f32; 3]> {
    if property == Property::MorphWeight { Ok([input.take()?; 3]) } else { input.take() }
}

/// As runs of joints with one weight.
fn put_mask(mask: &JointMask, out: &mut Vec<u8>) {
    let weights: Vec<f32> = (0..mask.skeleton().joint_count()).map(|joint| mask.weight(joint)).collect();
    weights.chunk_by(|a, b| a == b).map(|run| (run.len(), run[0])).collect::<Vec<_>>().put(out);
}

fn take_mask(input: &mut Input, rig: &Rig) -> Result<JointMask> {
    let runs: Vec<(usize, f32)> = input.take()?;
    let mut weights = runs.into_iter().flat_map(|(count, weight)| std::iter::repeat_n(weight, count)).enumerate();
    weights
        .try_fold(JointMask::new(rig.skeleton()), |mask, (joint, weight)| mask.with_joint(joint, weight))
        .map_err(fault)
}
