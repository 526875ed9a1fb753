//! The vertex-paint brush.

use rigwork_anim::RayHit;
use rigwork_scene::Brush;

use super::world::World;
use crate::Result;

#[derive(Clone, Copy)]
pub struct PaintBrush {
    /// While it is, the primary button paints and does not orbit.
    pub is_active: bool,
    /// Linear RGB.
    pub color: [f32; 3],
    /// The radius, as a share of the longest side of the instance under it.
    pub size: f32,
    pub strength: f32,
    /// The outer share of the radius over which it fades.
    pub softness: f32,
}

impl Default for PaintBrush {
    fn default() -> Self {
        Self { is_active: false, color: [0.8, 0.04, 0.03], size: 0.06, strength: 0.6, softness: 0.5 }
    }
}

impl PaintBrush {
    /// In metres.
    pub fn radius_at(&self, world: &World, hit: &RayHit) -> f32 {
        world.scene.get(hit.instance).map_or(0.0, |instance| instance.bounds().size().max_element() * self.size)
    }

    /// Paints the instance that was hit, as it is posed now.
    pub fn dab(&self, world: &mut World, hit: &RayHit) -> Result<()> {
        let [red, green, blue] = self.color;
        let mut brush = Brush::new(hit.point, self.radius_at(world, hit), [red, green, blue, 1.0]);
        brush.strength = self.strength;
        brush.falloff = self.softness;
        // Alpha is left alone, since it may cut holes.
        brush.channels = [true, true, true, false];
        world.extend_stroke(hit.instance);
        world.scene.paint_animated(hit.instance, &brush, |targets| world.animators.evaluate(targets))?;
        Ok(())
    }
}
