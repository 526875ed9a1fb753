//! A frame's shadows: tiles of one map, for the cascades of each view and for spot lights.
//!
//! Each tile is a view of its own. So it draws only the casters inside it, at the level of detail that their size in it
//! calls for, and none that would cover hardly a texel.

use ash::vk;
use glam::{Mat4, Vec2, Vec3};
use rigwork_scene::internal::{Casters, Subset};
use rigwork_scene::{Batcher, DepthDirection, Frustum, LightKind, LodSettings, Projection, Sphere, View, Visibility};

use super::ShadowMap;
use super::cascades;
use super::punctual::{Punctual, Punctuals};
use crate::gpu;
use crate::layouts::{FrameData, MAX_CASCADES, MAX_LIGHT_SHADOWS, SHADOW_LIFT_TEXELS, TileData};
use crate::settings::Shadows;
use crate::viewport::{self, Camera};

/// A caster whose bounding sphere spans fewer texels than this is lost in the filter.
const LEAST_CASTER_TEXELS: f32 = 2.0;

/// How much the ground blurs a shadow, over the radius of a caster.
const GROUND_BLUR: f32 = 0.0104;

/// In radians from the axis. A wider spot light casts shadows only as far out as the second, since a perspective
/// spreads its texels ever thinner toward a right angle.
const NARROWEST_SPOT: f32 = 0.01;
const WIDEST_SPOT: f32 = 1.4;

/// A spot light's far plane over its near one.
const SPOT_DEPTH_RATIO: f32 = 4096.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    /// A cascade of the view with this number, or of them all.
    Sun(Option<usize>),
    /// The index of a light.
    Light(usize),
}

#[derive(Clone, Copy)]
pub(crate) struct Tile {
    owner: Owner,
    /// From positions relative to `origin` to its clip space.
    projection: Mat4,
    origin: Vec3,
    pub(crate) area: vk::Rect2D,
    /// The number of its draws in the batcher.
    pub(crate) draws: usize,
}

impl Tile {
    fn new(owner: Owner, projection: Mat4, origin: Vec3) -> Self {
        Self { owner, projection, origin, area: vk::Rect2D::default(), draws: 0 }
    }

    /// The view whose eye it is drawn relative to.
    pub(crate) fn camera(&self) -> usize {
        if let Owner::Sun(Some(camera)) = self.owner { camera } else { 0 }
    }

    pub(crate) fn projection_for(&self, camera: &Camera) -> Mat4 {
        camera.rebase(self.projection, self.origin)
    }

    fn data(&self, camera: &Camera, map_size: [u32; 2]) -> TileData {
        let vk::Rect2D { offset, extent } = self.area;
        let size = Vec2::new(extent.width as f32, extent.height as f32);
        let map_size = Vec2::from(map_size.map(|side| side as f32));
        let centre = (Vec2::new(offset.x as f32, offset.y as f32) + size / 2.0) / map_size;
        let half_size = size / 2.0 / map_size;
        TileData {
            projection: self.projection_for(camera).to_cols_array(),
            area: [centre.x, centre.y, half_size.x, half_size.y],
            // Clip space is 2 wide.
            texel: (2.0 / size).into(),
            texel_metres: 2.0 / (size.x * self.projection.row(0).truncate().length()),
            padding: 0.0,
        }
    }
}

#[derive(Default)]
pub(crate) struct FrameShadows {
    /// A view's cascades are in the order that they are tried in: sharpest first.
    tiles: Vec<Tile>,
    /// For each tile that is drawn. They last from frame to frame for the sake of their memory.
    views: Vec<View>,
    /// For each of the frame's views: the sun's casters, and the metres by which the ground blurs their shadows.
    casters: Vec<(Casters, f32)>,
    /// The distance and the index of each light that wants a tile.
    candidates: Vec<(f32, usize)>,
    map_size: [u32; 2],
    pub(crate) given: Option<ShadowMap>,
}

impl FrameShadows {
    pub(crate) fn clear(&mut self) {
        self.tiles.clear();
    }

    /// Those that are ours to draw.
    pub(crate) fn drawn_tiles(&self) -> &[Tile] {
        if self.given.is_some() { &[] } else { &self.tiles }
    }

    /// Adds a tile, and returns its view to be aimed.
    fn add_tile(&mut self, tile: Tile, camera: &Camera, side: u32) -> &mut View {
        self.tiles.push(tile);
        self.views.resize_with(self.views.len().max(self.tiles.len()), View::default);
        let view = &mut self.views[self.tiles.len() - 1];
        view.layers = camera.layers;
        view.lod = LodSettings::default();
        view.lod.bias = camera.lod.bias;
        view.lod.forced_level = camera.lod.forced_level;
        // A tile may be another's in the next frame, so its levels have no past.
        view.lod.hysteresis = 0.0;
        view.lod.transition_frames = 0;
        view.lod.min_screen_size = LEAST_CASTER_TEXELS / side as f32;
        view
    }

    /// Adds the cascades of the view with this `number`, for sunlight that travels along the unit vector `travel`.
    pub(crate) fn add_cascades(
        &mut self,
        number: usize,
        camera: &Camera,
        seen: &Visibility,
        travel: Vec3,
        settings: &Shadows,
    ) {
        self.casters.resize_with(self.casters.len().max(number + 1), Default::default);
        let (casters, blur) = &mut self.casters[number];
        let to_light = cascades::to_light(travel);
        let Some(bounds) = casters.gather(seen, &frustum_of(camera), to_light, settings.distance) else { return };
        *blur = bounds.mean_radius * GROUND_BLUR;

        // They come widest first, and are tried sharpest first.
        let first = self.tiles.len();
        for cascade in cascades::fit(camera, to_light, &bounds, settings) {
            let tile = Tile::new(Owner::Sun(Some(number)), cascade.projection(), camera.eye);
            cascade.aim(self.add_tile(tile, camera, settings.size), camera.eye);
        }
        let end = self.tiles.len();
        self.tiles[first..].reverse();
        self.views[first..end].reverse();
    }

    /// Gives tiles to the spot lights that want one and are nearest to the views that they may light.
    pub(crate) fn add_spots(&mut self, cameras: &[Camera], lights: &mut Punctuals, settings: &Shadows) {
        // Find the lights that may reach a picture, and keep the nearest.
        let pictures = cameras.iter().filter(|camera| camera.makes_picture);
        self.candidates.clear();
        for (index, light) in lights.list.iter().enumerate() {
            if light.wants_shadow && matches!(light.kind, LightKind::Spot { .. }) {
                let sphere = lit_sphere(light);
                let lit = pictures.clone().filter(|camera| frustum_of(camera).may_see(&sphere));
                let distance = lit.map(|camera| camera.eye.distance(light.position)).reduce(f32::min);
                self.candidates.extend(distance.map(|distance| (distance, index)));
            }
        }
        self.candidates.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        self.candidates.truncate((settings.spot_lights as usize).min(MAX_LIGHT_SHADOWS));

        // All views share these tiles, so each has the casters of every view's layers.
        let mut shared = cameras[0];
        shared.layers = pictures.fold(0, |layers, camera| layers | camera.layers);
        for number in 0..self.candidates.len() {
            let index = self.candidates[number].1;
            let light = &mut lights.list[index];
            light.shadow_tile = Some(number);
            let tile = Tile::new(Owner::Light(index), Mat4::IDENTITY, Vec3::ZERO);
            let view = self.add_tile(tile, &shared, (settings.size / 2).max(1));
            aim_spot(view, light);
            view.eye = light.leeway.map_or(light.position, |leeway| leeway.center);
        }
    }

    /// Finds the casters of each tile.
    pub(crate) fn cull(&mut self, first: &Visibility, lights: &Punctuals, batcher: &mut Batcher) {
        for (tile, view) in self.tiles.iter_mut().zip(&mut self.views) {
            let subset = match tile.owner {
                Owner::Sun(camera) => Subset::CastersAmong(&self.casters[camera.unwrap_or(0)].0),
                // Only its pose will tell which way a light on a bone shines.
                Owner::Light(light) if lights.list[light].leeway.is_some() => {
                    Subset::CastersAround(lit_sphere(&lights.list[light]).radius)
                }
                Owner::Light(_) => Subset::Casters,
            };
            tile.draws = batcher.add_view(&view.cull_subset(first.scene(), Some(first), 1.0, subset));
        }
    }

    /// Packs the tiles into square cells, each for one cascade or four lights, and returns the size that they take.
    pub(crate) fn pack(&mut self, side: u32, largest_side: u32) -> [u32; 2] {
        // The grid is the smallest square that has enough cells. Cascades come first among the tiles.
        let cascades = self.tiles.iter().filter(|tile| matches!(tile.owner, Owner::Sun(_))).count() as u32;
        let cells = cascades + (self.tiles.len() as u32 - cascades).div_ceil(4);
        let columns = cells.saturating_sub(1).isqrt() + 1;

        // A side that the device cannot have at all is left for making the map to refuse.
        let side = if (1..=largest_side).contains(&side) { side.min(largest_side / columns).max(2) } else { side };

        // A cascade fills its cell, and a light takes a quarter of one.
        for (index, tile) in (0_u32..).zip(&mut self.tiles) {
            let (cell, quarter, extent) = match index.checked_sub(cascades) {
                None => (index, 0, side),
                Some(light) => (cascades + light / 4, light % 4, side / 2),
            };
            let start = |cells: u32, halves: u32| cells.saturating_mul(side).saturating_add(halves * extent) as i32;
            let corner = vk::Offset2D { x: start(cell % columns, quarter % 2), y: start(cell / columns, quarter / 2) };
            tile.area = gpu::area([extent; 2]).offset(corner);
        }
        [columns, cells.div_ceil(columns)].map(|cells| cells.saturating_mul(side))
    }

    /// Takes the engine's tiles, if it has given a map.
    pub(crate) fn adopt_given(&mut self, lights: &mut Punctuals) {
        let Some(given) = &self.given else { return };
        let of_sun = given.tiles.list.iter().filter(|(lamp, ..)| lamp.is_none()).take(MAX_CASCADES);
        let tile = |owner, projection, area| Tile { area, ..Tile::new(owner, projection, Vec3::ZERO) };
        self.tiles.extend(of_sun.map(|&(_, projection, area)| tile(Owner::Sun(None), projection, area)));
        let of_lamps = given.tiles.list.iter().filter(|(lamp, ..)| lamp.is_some()).take(MAX_LIGHT_SHADOWS);
        for (number, &(lamp, projection, area)) in of_lamps.enumerate() {
            if let Some(index) = lights.list.iter().position(|light| light.lamp == lamp) {
                lights.list[index].shadow_tile = Some(number);
                self.tiles.push(tile(Owner::Light(index), projection, area));
            }
        }
    }

    /// Aims the tiles of lights, which have been posed by now. `own_size` is that of our own map.
    pub(crate) fn finish(&mut self, lights: &Punctuals, own_size: [u32; 2]) {
        self.map_size = self.given.as_ref().map_or(own_size, |given| given.size);
        for (tile, view) in self.tiles.iter_mut().zip(&mut self.views).filter(|_| self.given.is_none()) {
            if let Owner::Light(light) = tile.owner {
                aim_spot(view, &lights.list[light]);
                tile.projection = viewport::to_clip(view, 1.0, DepthDirection::Reversed);
                tile.origin = view.eye;
            }
        }
    }

    /// Tells the view with this `number` about its tiles.
    pub(crate) fn describe(&self, number: usize, camera: &Camera, lights: &Punctuals, data: &mut FrameData) {
        data.shadow_depth_is_forward =
            self.given.as_ref().is_some_and(|given| given.depth == DepthDirection::Forward).into();
        data.ground_blur = self.casters.get(number).map_or(0.0, |&(_, blur)| blur);
        for tile in &self.tiles {
            let described = tile.data(camera, self.map_size);
            match tile.owner {
                Owner::Light(light) => {
                    data.shadow_tiles[MAX_CASCADES + lights.list[light].shadow_tile.unwrap_or(0)] = described
                }
                Owner::Sun(Some(other)) if other != number => {}
                Owner::Sun(_) => {
                    data.shadow_tiles[data.cascade_count as usize] = described;
                    data.cascade_count += 1;

                    // The last to be written is the widest, which serves the shaders that know of only one.
                    let [x, y, half_width, half_height] = described.area;
                    let to_map = Mat4::from_translation(Vec3::new(2.0 * x - 1.0, 2.0 * y - 1.0, 0.0))
                        * Mat4::from_scale(Vec3::new(2.0 * half_width, 2.0 * half_height, 1.0));
                    data.shadow_projection = (to_map * tile.projection_for(camera)).to_cols_array();
                    data.shadow_texel = 1.0 / self.map_size[0] as f32;
                    data.shadow_normal_offset = described.texel_metres * SHADOW_LIFT_TEXELS;
                }
            }
        }
    }
}

fn frustum_of(camera: &Camera) -> Frustum {
    Frustum::new(&(camera.projection(DepthDirection::Reversed) * Mat4::from_translation(-camera.eye)))
}

/// Holds all that a light can shadow.
fn lit_sphere(light: &Punctual) -> Sphere {
    let Sphere { center, radius } = light.leeway.unwrap_or(Sphere { center: light.position, radius: 0.0 });
    Sphere { center, radius: radius + light.reach() }
}

fn aim_spot(view: &mut View, light: &Punctual) {
    let LightKind::Spot { outer_angle, .. } = light.kind else { return };
    view.look_at(Vec3::ZERO, light.direction);
    view.eye = light.position;
    let fov_y = 2.0 * outer_angle.clamp(NARROWEST_SPOT, WIDEST_SPOT);
    let far = light.reach();
    view.projection = Projection::Perspective { fov_y, aspect: None, near: far / SPOT_DEPTH_RATIO, far: Some(far) };
}
