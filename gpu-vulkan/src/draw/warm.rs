//! Builds a model's pipelines ahead of its first frame.

use rigwork_scene::{AlphaMode, DepthDirection, Model, VariantId};

use super::part::{Draw, PartState};
use super::{Drawer, PassPlan};
use crate::error::Result;
use crate::gpu::Attachments;
use crate::light::Sources;
use crate::pipelines::Purpose;
use crate::settings::{PictureChannel, Posing};
use crate::variant::Variant;

impl Drawer {
    /// Uploads the model, and builds what each of its parts needs, at each level and in each variant, for the shadows
    /// and for `passes`. Their lighting is replaced by each that the settings can come to.
    pub(crate) fn warm(&mut self, model: &Model, passes: &[PassPlan]) -> Result<()> {
        // Upload it, which tells what its meshes and materials need.
        self.choose_samplers();
        let mut instance = model.instance();
        self.resources.update(&instance, model.assets())?;
        let may_pose = self.settings.posing == Posing::Gpu
            || self.settings.posing == Posing::Auto && !self.resources.gpu.is_software;
        if may_pose && !model.assets().clips().is_empty() {
            self.make_poser()?;
        }

        // Each pass with no punctual light, with lamps, and with the models' own lights too; and the shadow pass.
        let allowed = Sources::allowed(&self.settings);
        let lightings = [Sources { models: false, lamps: false }, Sources { models: false, ..allowed }, allowed]
            .map(|sources| sources.variant(&self.settings, self.light.shadows.given.is_some()));
        let lit =
            |pass: &PassPlan, lighting| PassPlan { variant: (pass.variant - Variant::LIGHTING) | lighting, ..*pass };
        let mut plans: Vec<_> = passes.iter().flat_map(|pass| lightings.map(|lighting| lit(pass, lighting))).collect();
        let shaded = self.settings.channel == PictureChannel::Shaded;
        if self.settings.shadows.is_some() && allowed.lamps {
            let attachments = Attachments::depth_only(self.resources.gpu.depth_format);
            plans.push(self.plain_pass(Purpose::Shadow, attachments, DepthDirection::Reversed));
        }

        // Each part in each of those.
        let (held, pipelines) = self.resources.for_warming(model.key());
        let variants = (0..model.assets().variants().len()).map(|index| Some(VariantId::new(index)));
        for variant in [instance.variant()].into_iter().chain(variants) {
            instance.set_variant(variant)?;
            let layout = instance.nodes().layout();
            for part in (0..layout.level_count()).flat_map(|level| layout.parts(level)) {
                let id = instance.material_of(part);
                let material = &model.assets().materials()[id.index()];
                let blended = shaded && material.alpha_mode == AlphaMode::Blend;
                for fading in [false, material.lod_dither] {
                    let state = PartState {
                        mesh: part.mesh,
                        material: id,
                        skinned: part.skinned,
                        painted: false,
                        fading,
                        blended,
                    };
                    Draw::new(state, held, 0, shaded).warm(pipelines, &plans, held.materials.transmit)?;
                }
            }
        }
        Ok(())
    }
}
