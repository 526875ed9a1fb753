//! How a file becomes a model.

use std::path::{Path, PathBuf};

use rigwork_scene::{DiskResolver, Loader, LodGeneration, MaterialId, Model, Profile, Resolver, VariantId};

use super::borrowing::BorrowingFlags;
use super::{unknown_name, values};
use crate::inputs::Disk;
use crate::{Result, output};

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Loading")]
pub struct LoadingFlags {
    /// The file's scene to show [default: the one that the file prefers]
    #[arg(long, value_name = "N")]
    pub scene: Option<usize>,
    /// Fail on anything that would be a warning
    #[arg(long)]
    strict: bool,
    /// Load what can be loaded of a file that requires an unsupported extension
    #[arg(long)]
    best_effort: bool,
    /// Read an MTL file's Tr as opacity
    #[arg(long)]
    invert_tr: bool,
    /// Read no file outside this folder
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The material variant to use
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// Convert the model to an engine's conventions
    #[arg(long)]
    pub profile: Option<ProfileName>,
    /// The folder that holds a Recoil unit's tex1 and tex2
    #[arg(long, value_name = "DIR", requires = "profile")]
    textures: Option<PathBuf>,
    /// Bake static nodes into one part for each material
    #[arg(long)]
    pub merge_static: bool,
    /// Generate up to N levels of detail, the original included
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub lods: Option<u32>,
    /// The share of its triangles that each level keeps of the one before [default: 0.5]
    #[arg(long, value_name = "R", requires = "lods", value_parser = ratio)]
    lod_ratio: Option<f32>,
    /// How far level 1 may stray, as a share of the model's size; each later level doubles it [default: 0.01]
    #[arg(long, value_name = "E", requires = "lods", value_parser = values::positive)]
    lod_error: Option<f32>,
    /// Keep every vertex on an open edge, so that the levels of neighbouring tiles still meet
    #[arg(long, requires = "lods")]
    lod_lock_borders: bool,
    /// Fade between levels of detail by dithering
    #[arg(long)]
    lod_dither: bool,
    /// Hide the nodes with this name, and what is below them; repeatable
    #[arg(long, value_name = "NAME")]
    pub hide: Vec<String>,
    #[command(flatten)]
    pub borrowing: BorrowingFlags,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum ProfileName {
    /// The Recoil RTS engine's Z-up Blender exports
    Recoil,
}

impl LoadingFlags {
    /// The model in `file`, or the built-in character. Its images are decoded when first needed.
    pub fn load(&self, file: Option<&Path>) -> Result<Model> {
        self.load_with(self.loader().resolver(Disk(self.disk())), file)
    }

    /// As [`load`](Self::load), with the images decoded on every core, so that a damaged one gives a warning.
    pub fn load_to_draw(&self, file: Option<&Path>) -> Result<Model> {
        self.load_through(Disk(self.disk()), file)
    }

    /// As [`load_to_draw`](Self::load_to_draw), with a resolver that is built on a [`Disk`].
    pub fn load_through(&self, resolver: impl Resolver + 'static, file: Option<&Path>) -> Result<Model> {
        self.load_with(self.loader().resolver(resolver).decode_images(true), file)
    }

    /// Notes the files that the model in `file` refers to, as far as it can be read.
    pub fn note_files_of(&self, file: &Path) {
        _ = self.loader().strict(false).resolver(Disk(self.disk())).load(file);
    }

    /// The files that may be read.
    pub fn disk(&self) -> DiskResolver {
        self.root.as_ref().map_or_else(DiskResolver::new, DiskResolver::confined_to)
    }

    /// The variant that `--variant` names.
    pub fn variant(&self, model: &Model) -> Result<Option<VariantId>> {
        let Some(name) = &self.variant else { return Ok(None) };
        let known = model.assets().variants().iter().map(String::as_str);
        model.assets().find_variant(name).map(Some).ok_or_else(|| unknown_name("variant", name, known))
    }

    /// Says so if `--lods` asked for levels and the model has none.
    pub fn warn_if_no_level_was_made(&self, model: &Model, file: Option<&Path>) {
        if self.lods > Some(1) && model.nodes().layout().level_count() == 1 {
            let message = "--lods made no level: too few triangles can go within --lod-error";
            output::note(format_args!("warning: {}", crate::about(file, message.into())));
        }
    }

    pub fn is_strict(&self) -> bool {
        self.strict
    }

    fn loader(&self) -> Loader {
        let mut loader = Loader::new().strict(self.strict).best_effort(self.best_effort).invert_tr(self.invert_tr);
        // A profile reads the scene's extras, so the loader has to know which.
        if let Some(scene) = self.scene {
            loader = loader.scene(scene);
        }
        if let Some(ProfileName::Recoil) = self.profile {
            loader = loader.profile(Profile::Recoil);
        }
        if let Some(folder) = &self.textures {
            loader = loader.recoil_textures(folder);
        }
        loader
    }

    /// As [`load`](Self::load), with `read` choosing which of the loader's calls reads the file.
    #[cfg(feature = "lua")]
    pub fn load_as(
        &self,
        file: &Path,
        read: impl FnOnce(Loader, &Path) -> rigwork_scene::Result<Model>,
    ) -> Result<Model> {
        self.read_and_process(Some(file), |file| read(self.loader().resolver(Disk(self.disk())), file))
    }

    fn load_with(&self, loader: Loader, file: Option<&Path>) -> Result<Model> {
        self.read_and_process(file, |file| loader.load(file))
    }

    fn read_and_process(
        &self,
        file: Option<&Path>,
        read: impl FnOnce(&Path) -> rigwork_scene::Result<Model>,
    ) -> Result<Model> {
        let _spinner = file.map(|file| output::spinner(format_args!("Loading {}", file.display())));
        let mut model = file.map_or_else(|| Ok(rigwork::character()), read)?;
        self.process(&mut model).map_err(|failure| crate::about(file, failure))?;
        Ok(model)
    }

    fn process(&self, model: &mut Model) -> Result<()> {
        if let Some(scene) = self.scene.filter(|&scene| scene > 0 || model.chosen_scene().is_some()) {
            model.choose_scene(scene)?;
        }
        if let Some(variant) = self.variant(model)? {
            model.apply_variant(variant)?;
        }
        self.borrowing.apply(model, |file| Loader::new().resolver(Disk(self.disk())).load(file))?;
        for name in &self.hide {
            hide(model, name)?;
        }
        if self.merge_static {
            model.merge_static()?;
        }
        if let Some(level_count) = self.lods {
            model.generate_lods(&self.lod_generation(level_count as usize))?;
        }
        if self.lod_dither {
            for index in 0..model.assets().materials().len() {
                model.edit_material(MaterialId::new(index), |material| material.lod_dither = true)?;
            }
        }
        Ok(())
    }

    /// The settings that the flags give for this many levels.
    pub fn lod_generation(&self, level_count: usize) -> LodGeneration {
        let mut settings = LodGeneration::new(level_count);
        settings.ratio = self.lod_ratio.unwrap_or(settings.ratio);
        settings.max_error = self.lod_error.unwrap_or(settings.max_error);
        settings.lock_borders = self.lod_lock_borders;
        settings
    }
}

fn hide(model: &mut Model, name: &str) -> Result<()> {
    let named: Vec<_> = model.nodes().iter().filter(|node| node.name() == name).map(|node| node.id()).collect();
    if named.is_empty() {
        return Err(unknown_name(
            "node",
            name,
            model.nodes().iter().map(|node| node.name()).filter(|name| !name.is_empty()),
        ));
    }
    let mut nodes = model.nodes_mut();
    for id in named {
        nodes.set_visible(id, false)?;
    }
    Ok(())
}

fn ratio(text: &str) -> Result<f32, &'static str> {
    values::positive(text).ok().filter(|&ratio| ratio < 1.0).ok_or("expected a number between 0 and 1")
}
