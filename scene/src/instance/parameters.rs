//! An instance's own values for its model's materials, lights and cameras.

use crate::asset::{all_finite, padded};
use crate::error::ensure;
use crate::{CameraId, Error, Light, LightId, ModelInstance, NodeId, Parameter, Projection, Result};

/// Each list is sorted, and names nothing twice.
#[derive(Debug, Clone, Default)]
pub(super) struct OwnValues {
    /// Set by hand. They win.
    held: Vec<(Parameter, [f32; 4])>,
    animated: Vec<(Parameter, [f32; 4])>,
    /// The nodes that an animator shows and hides, and whether each was visible before it did.
    switched: Vec<(NodeId, bool)>,
}

static NONE: OwnValues = OwnValues { held: Vec::new(), animated: Vec::new(), switched: Vec::new() };

fn search<K: Ord + Copy, V>(list: &[(K, V)], key: K) -> Result<usize, usize> {
    list.binary_search_by_key(&key, |&(key, _)| key)
}

impl ModelInstance {
    /// Gives this instance its own value, whatever its clips do, until it is [cleared](Self::clear_parameter). It
    /// splits no batch, and only the first call for a parameter allocates.
    ///
    /// ```
    /// # use rigwork_scene::*;
    /// # let mut builder = ModelBuilder::new();
    /// # let armour = builder.add_material(Material::new("armour"));
    /// # let mut knight = builder.build()?.instance();
    /// let flash = Parameter::Material(armour, MaterialFactor::Emissive);
    /// knight.set_parameter(flash, &[1.0, 0.1, 0.1])?;
    /// // A moment later:
    /// knight.clear_parameter(flash);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// When the model has no such parameter, or `value` is not as many finite numbers as the parameter is wide.
    pub fn set_parameter(&mut self, parameter: Parameter, value: &[f32]) -> Result<()> {
        self.assets().parameter(parameter).ok_or_else(|| Error::not_found(format_args!("{parameter:?}")))?;
        let width = parameter.width();
        ensure!(value.len() == width && all_finite(value), "{parameter:?} takes {width} finite numbers, not {value:?}");
        let held = &mut self.own_values_mut().held;
        match search(held, parameter) {
            Ok(index) => held[index].1 = padded(value),
            Err(index) => held.insert(index, (parameter, padded(value))),
        }
        Ok(())
    }

    /// Hands a parameter back to the clips, or to the model.
    pub fn clear_parameter(&mut self, parameter: Parameter) {
        if let Ok(index) = search(&self.own_values().held, parameter) {
            self.own_values_mut().held.remove(index);
        }
    }

    /// The value in force: set by hand, else animated, else the model's. `None` if the model has no such parameter.
    pub fn parameter(&self, parameter: Parameter) -> Option<[f32; 4]> {
        self.own_value(parameter).or_else(|| self.assets().parameter(parameter))
    }

    /// Every parameter that is animated or set by hand, once, with the value in force.
    pub fn parameters(&self) -> impl Iterator<Item = (Parameter, [f32; 4])> + Clone {
        let OwnValues { held, animated, .. } = self.own_values();
        animated.iter().filter(|&&(parameter, _)| search(held, parameter).is_err()).chain(held).copied()
    }

    /// One of the model's lights with this instance's values, and without its name and extras.
    pub fn light(&self, id: LightId) -> Option<Light> {
        let assets = self.assets();
        let &Light { kind, color, intensity, range, .. } = assets.lights().get(id.index())?;
        let mut light = Light { color, intensity, range, ..Light::new(kind) };
        for (parameter, value) in self.own_of(Parameter::OF_LIGHTS.map(|parameter| parameter(id))) {
            light.apply(parameter, value);
        }
        Some(light)
    }

    /// The lens of one of the model's cameras, with this instance's values.
    pub fn projection(&self, id: CameraId) -> Option<Projection> {
        let mut projection = self.assets().cameras().get(id.index())?.projection;
        for (parameter, value) in self.own_of(Parameter::OF_CAMERAS.map(|parameter| parameter(id))) {
            projection.apply(parameter, value);
        }
        Some(projection)
    }

    fn own_of<const N: usize>(&self, parameters: [Parameter; N]) -> impl Iterator<Item = (Parameter, [f32; 4])> {
        parameters.into_iter().filter_map(|parameter| Some((parameter, self.own_value(parameter)?)))
    }

    fn own_value(&self, parameter: Parameter) -> Option<[f32; 4]> {
        let OwnValues { held, animated, .. } = self.own_values();
        [held, animated].into_iter().find_map(|list| Some(list[search(list, parameter).ok()?].1))
    }

    fn own_values(&self) -> &OwnValues {
        self.overrides.as_ref().map_or(&NONE, |overrides| &overrides.values)
    }

    fn own_values_mut(&mut self) -> &mut OwnValues {
        self.shared.note_own_values();
        &mut self.overrides_mut().values
    }
}

/// Replaces all that an animator has given the instance through pointer channels. Both lists are sorted. A node that
/// is no longer in `shown` becomes as visible as it was before.
pub fn write_pointers(instance: &mut ModelInstance, parameters: &[(Parameter, [f32; 4])], shown: &[(NodeId, bool)]) {
    if instance.own_values().animated != parameters {
        parameters.clone_into(&mut instance.own_values_mut().animated);
    }

    // Restore the nodes that are no longer driven. One that was removed has no visibility to set.
    for index in (0..instance.own_values().switched.len()).rev() {
        let (node, before) = instance.own_values().switched[index];
        if search(shown, node).is_err() {
            instance.own_values_mut().switched.remove(index);
            _ = instance.nodes_mut().set_visible(node, before);
        }
    }

    // Switch the others, noting how each was when it was first driven.
    for &(node, visible) in shown {
        let Ok(now) = instance.nodes().get(node).map(|node| node.is_visible()) else { continue };
        if let Err(index) = search(&instance.own_values().switched, node) {
            instance.own_values_mut().switched.insert(index, (node, now));
        }
        if now != visible {
            _ = instance.nodes_mut().set_visible(node, visible);
        }
    }
}

/// Whether any instance of this one's model has ever had a value of its own. If not, a renderer need not look.
pub fn model_has_own_values(instance: &ModelInstance) -> bool {
    instance.shared.has_own_values()
}
