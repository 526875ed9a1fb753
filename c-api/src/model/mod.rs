//! A model's handle, and the calls that act on a model as a whole.

mod builder;
pub(crate) mod kinds;
mod loading;
mod materials;
mod meshes;
mod nodes;

use bytemuck::Zeroable;
use rigwork_anim::Retarget;
use rigwork_scene::{Compression, LodGeneration, Model};

use self::kinds::{RIGWORK_NAMED_CLIP, RIGWORK_NAMED_MATERIAL, RIGWORK_NAMED_NODE, found};
use crate::failure::{Failure, RigworkResult, guard};
use crate::handles::{Handle, handle};
use crate::pointers::{In, Out, Text, growable};
use crate::values::{RigworkBounds, RigworkString, entry, or_default};

/// Meshes, materials, images, skins, clips and a tree of nodes. It is drawn through instances in a scene.
///
/// What its calls point at is read in place, and lasts until the model is edited or destroyed.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkModel {
    pub bits: u64,
}
handle!(RigworkModel, Model, "model");

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkModelInfo {
    pub size: usize,
    pub node_count: u32,
    pub mesh_count: u32,
    pub material_count: u32,
    pub image_count: u32,
    pub skin_count: u32,
    pub clip_count: u32,
    pub warning_count: u32,
    /// Levels of detail, the original included.
    pub level_count: u32,
    /// How many matrices one pose has.
    pub palette_length: u32,
    /// How many morph weights one pose has.
    pub weight_count: u32,
    pub bounds: RigworkBounds,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkClipInfo {
    pub size: usize,
    pub name: RigworkString,
    /// In seconds.
    pub duration: f32,
}

/// Something that was repaired or left out while loading. The file and the place may be empty.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkWarningInfo {
    pub size: usize,
    pub file: RigworkString,
    pub place: RigworkString,
    pub message: RigworkString,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkLodOptions {
    pub size: usize,
    /// The most levels, the original included; 4 by default.
    pub level_count: u32,
    /// The share of the triangles that each level keeps of the one before.
    pub ratio: f32,
    /// The most that a level may stray, as a share of the model's size.
    pub max_error: f32,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkSaveOptions {
    pub size: usize,
    /// Quantises and encodes geometry and clips.
    pub compress: bool,
}

growable!(RigworkModelInfo, RigworkClipInfo, RigworkWarningInfo, RigworkLodOptions, RigworkSaveOptions);

/// Gives up the handle. The model's data lasts until its last instance is removed.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_destroy(model: RigworkModel) -> RigworkResult {
    guard(|| model.destroy())
}

/// Frees the model's GPU memory now. It can still be read and posed, but drawing an instance of it is an error.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_dispose(model: RigworkModel) -> RigworkResult {
    guard(|| {
        model.write(|model| {
            model.dispose();
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_info(model: RigworkModel, info: Out<RigworkModelInfo>) -> RigworkResult {
    guard(|| {
        model.read(|model| {
            let assets = model.assets();
            let layout = model.nodes().layout();
            let described = RigworkModelInfo {
                size: 0,
                node_count: model.nodes().id_count() as u32,
                mesh_count: assets.meshes().len() as u32,
                material_count: assets.materials().len() as u32,
                image_count: assets.images().len() as u32,
                skin_count: assets.skins().len() as u32,
                clip_count: assets.clips().len() as u32,
                warning_count: model.warnings().len() as u32,
                level_count: layout.level_count() as u32,
                palette_length: layout.palette_len() as u32,
                weight_count: layout.weight_count() as u32,
                bounds: model.bounds().into(),
            };
            info.describe("info", &described)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_clip(model: RigworkModel, clip: u32, info: Out<RigworkClipInfo>) -> RigworkResult {
    guard(|| {
        model.read(|model| {
            let clip = entry(model.assets().clips(), clip, "clip")?;
            info.describe(
                "info",
                &RigworkClipInfo { size: 0, name: clip.name.as_str().into(), duration: clip.duration() },
            )
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_warning(
    model: RigworkModel,
    warning: u32,
    info: Out<RigworkWarningInfo>,
) -> RigworkResult {
    guard(|| {
        model.read(|model| {
            let warning = entry(model.warnings(), warning, "warning")?;
            let [file, place] = [warning.file(), warning.place()].map(|text| text.unwrap_or_default().into());
            info.describe("info", &RigworkWarningInfo { size: 0, file, place, message: warning.message().into() })
        })
    })
}

/// The index of the first node, clip or material with this name. `kind` is a RIGWORK_NAMED constant.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_find(model: RigworkModel, kind: u32, name: Text, index: Out<u32>) -> RigworkResult {
    guard(|| {
        model.read(|model| {
            let name = name.get("name")?;
            index.put("index", || match kind {
                RIGWORK_NAMED_NODE => found(model.nodes().find(name).map(|id| id.index()), "node", name),
                RIGWORK_NAMED_CLIP => found(model.assets().find_clip(name).map(|id| id.index()), "clip", name),
                RIGWORK_NAMED_MATERIAL => {
                    found(model.assets().find_material(name).map(|id| id.index()), "material", name)
                }
                _ => Err(Failure::invalid("a model finds only nodes, clips and materials")),
            })
        })
    })
}

/// Bakes the nodes that nothing moves into one part for each material.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_merge_static(model: RigworkModel) -> RigworkResult {
    guard(|| model.write(|model| Ok(model.merge_static()?)))
}

/// Adds coarser levels of detail. Instances that exist keep the levels that they have.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_generate_lods(model: RigworkModel, options: In<RigworkLodOptions>) -> RigworkResult {
    guard(|| {
        model.write(|model| {
            let options = options.options("options")?;
            let mut settings = LodGeneration::new(or_default(options.level_count, 4) as usize);
            settings.ratio = or_default(options.ratio, settings.ratio);
            settings.max_error = or_default(options.max_error, settings.max_error);
            Ok(model.generate_lods(&settings)?)
        })
    })
}

/// Appends the clips of another model, retargeted. A rig has the clips that its model had when it was created.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_borrow_clips(model: RigworkModel, source: RigworkModel) -> RigworkResult {
    guard(|| {
        let clips = source.read(|source| {
            let retarget = model.read(|model| Ok(Retarget::by_roles(source, model)))?;
            Ok(source.assets().clips().iter().map(|clip| retarget.clip(clip)).collect::<Result<Vec<_>, _>>()?)
        })?;
        model.write(|model| {
            for clip in clips {
                model.add_clip(clip)?;
            }
            Ok(())
        })
    })
}

/// Writes a GLB file, whole or not at all.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_save(
    model: RigworkModel,
    path: Text,
    options: In<RigworkSaveOptions>,
) -> RigworkResult {
    guard(|| {
        model.read(|model| {
            let path = path.path("path")?;
            let glb = match options.options("options")?.compress {
                true => model.to_compressed_glb(&Compression::default())?,
                false => model.to_glb()?,
            };
            Ok(glb.save(path)?)
        })
    })
}
