//! The options of loading, and its steps.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::context::Options;
use super::{Context, DiskResolver, FileData, Format, Limits, Resolver};
use crate::image::decode_all;
use crate::{Error, ErrorKind, Model, ModelBuilder, Result, TextureSlot, Warning};

impl Model {
    /// Loads a file of any [`Format`] from disk, with the default options of [`Loader`].
    ///
    /// # Errors
    /// As [`Loader::load`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Loader::new().load(path)
    }
}

/// The conventions of the engine that a file was made for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Profile {
    /// The format's own.
    #[default]
    Standard,
    /// The Recoil RTS engine's Z-up Blender exports. The model is turned Y-up under a new root, and gets its
    /// [properties](Model::recoil) from the scene's extras and a Lua file beside it.
    #[cfg(feature = "recoil")]
    Recoil,
}

/// Loads models. One loader serves any number of files and threads.
///
/// ```no_run
/// let loader = rigwork_scene::Loader::new().root("uploads").strict(true);
/// let model = loader.load("uploads/hero.gltf")?;
/// # Ok::<(), rigwork_scene::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Loader {
    resolver: Arc<dyn Resolver>,
    format: Option<Format>,
    scene: Option<usize>,
    strict: bool,
    decode_images: bool,
    profile: Profile,
    options: Options,
}

impl Loader {
    /// Reads from disk, finds the format from the content, and repairs what can be repaired without doubt.
    pub fn new() -> Self {
        Self {
            resolver: Arc::new(DiskResolver::new()),
            format: None,
            scene: None,
            strict: false,
            decode_images: false,
            profile: Profile::Standard,
            options: Options::default(),
        }
    }

    /// Reads every file, the model's own too, through `resolver`. This replaces an earlier [`root`](Self::root).
    pub fn resolver(self, resolver: impl Resolver + 'static) -> Self {
        Self { resolver: Arc::new(resolver), ..self }
    }

    /// Reads from disk, but nothing outside `folder`: short for a [confined](DiskResolver::confined_to) resolver.
    pub fn root(self, folder: impl Into<PathBuf>) -> Self {
        self.resolver(DiskResolver::confined_to(folder))
    }

    /// Refuses files of any other format.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Shows this scene, in place of the one that the file prefers. An OBJ file has one, and a file with none shows
    /// every node as scene 0.
    pub fn scene(self, index: usize) -> Self {
        Self { scene: Some(index), ..self }
    }

    /// Turns the first warning into an [`ErrorKind::Strict`] error. Images are then decoded, to find their faults.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Decodes images while loading, as [`Model::decode_images`] does, and not when first needed. One that fails then
    /// leaves a warning on the model, and its materials do without it.
    pub fn decode_images(self, decode_images: bool) -> Self {
        Self { decode_images, ..self }
    }

    /// Sets the limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { options: Options { limits, ..self.options }, ..self }
    }

    /// Loads what it can, with a warning, of a glTF file that requires an extension which Rigwork lacks.
    pub fn best_effort(self, best_effort: bool) -> Self {
        Self { options: Options { best_effort, ..self.options }, ..self }
    }

    /// Reads an MTL file's `Tr` as opacity, as some exporters mean it, and not as transparency.
    pub fn invert_tr(self, invert_tr: bool) -> Self {
        Self { options: Options { invert_tr, ..self.options }, ..self }
    }

    /// Sets the profile.
    pub fn profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// With [`Profile::Recoil`], gives the unit's materials its `tex1` and `tex2` from `folder`. An instance's tint
    /// is then its team colour.
    #[cfg(feature = "recoil")]
    pub fn recoil_textures(self, folder: impl Into<PathBuf>) -> Self {
        Self { options: Options { recoil_textures: Some(folder.into()), ..self.options }, ..self }
    }

    /// Loads the model at `path`, with the files that it refers to.
    ///
    /// # Errors
    /// When the file or one of its buffers cannot be read, is of another format, is damaged or is past a limit. The
    /// error names the file, the place and the cause. A missing image or material library is only a warning.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Model> {
        let path = path.as_ref();
        let unreadable =
            |error| Error::new(ErrorKind::Io, format!("{error}")).in_file(path.display()).with_source(error);
        let data = self.resolver.read(path).map_err(unreadable)?;
        self.load_source(&data, Some(&data), path).map_err(|error| error.in_file(path.display()))
    }

    /// Loads a model that is already in memory. `path` names it in messages, and side files are looked for beside it.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn load_bytes(&self, bytes: &[u8], path: impl AsRef<Path>) -> Result<Model> {
        let path = path.as_ref();
        self.load_source(bytes, None, path).map_err(|error| error.in_file(path.display()))
    }

    /// Loads a file that must be glTF or GLB.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn load_gltf(&self, path: impl AsRef<Path>) -> Result<Model> {
        self.clone().format(Format::Gltf).load(path)
    }

    /// Loads a file that must be OBJ.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn load_obj(&self, path: impl AsRef<Path>) -> Result<Model> {
        self.clone().format(Format::Obj).load(path)
    }

    /// `file` holds `bytes`, if the resolver gave them.
    fn load_source(&self, bytes: &[u8], file: Option<&FileData>, path: &Path) -> Result<Model> {
        let mut context = Context::new(&self.options, &*self.resolver, path, bytes.len());
        let mut builder = self.import(bytes, file, &mut context)?;
        if let Some(scene) = self.scene.filter(|&scene| scene > 0 || !builder.scenes.is_empty()) {
            builder.choose_scene(scene);
        }
        #[cfg(feature = "recoil")]
        if self.profile == Profile::Recoil {
            let settings = super::recoil::apply(&mut builder, &mut context)?;
            let mut model = self.build(builder, context)?;
            super::recoil::finish(&mut model, settings)?;
            return Ok(model);
        }
        self.build(builder, context)
    }

    fn build(&self, mut builder: ModelBuilder, mut context: Context<'_>) -> Result<Model> {
        let path = context.path;
        if self.decode_images || self.strict {
            drop_undecodable_images(&mut builder, &mut context);
        }
        let mut warnings = context.into_warnings();
        warnings.extend(builder.notes.warnings.drain(..).map(|warning| warning.in_file(path.display())));
        if let Some(warning) = warnings.first().filter(|_| self.strict) {
            return Err(strict_error(warning));
        }
        builder.notes.warnings = warnings;
        builder.build()
    }

    #[cfg_attr(not(feature = "obj"), expect(unused_variables))]
    fn import(&self, bytes: &[u8], file: Option<&FileData>, context: &mut Context<'_>) -> Result<ModelBuilder> {
        let unsupported = |message| Err(Error::new(ErrorKind::Unsupported, message));
        let format = Format::detect(bytes)?;
        match self.format.filter(|&wanted| wanted != format) {
            // Whatever has no signature is taken for OBJ, so that says nothing of what it is.
            Some(wanted) if format == Format::Obj => unsupported(format!("this is not {} file", wanted.described())),
            Some(wanted) => {
                unsupported(format!("this is {} file, not {} file", format.described(), wanted.described()))
            }
            None => match format {
                #[cfg(feature = "gltf")]
                Format::Gltf => super::gltf::import(bytes, context),
                #[cfg(feature = "obj")]
                Format::Obj => super::obj::import(bytes, file, context),
                #[cfg(feature = "fbx")]
                Format::Fbx => super::fbx::import(bytes, context),
                #[cfg(feature = "bvh")]
                Format::Bvh => super::bvh::import(bytes, context),
                #[cfg(not(all(feature = "fbx", feature = "bvh")))]
                _ => {
                    let feature = format!("{format:?}").to_lowercase();
                    unsupported(format!(
                        "reading {} file needs the `{feature}` feature of rigwork-scene",
                        format.described()
                    ))
                }
            },
        }
    }
}

fn drop_undecodable_images(builder: &mut ModelBuilder, context: &mut Context<'_>) {
    let mut is_undecodable = vec![false; builder.assets.images.len()];
    for (id, warning) in decode_all(&builder.assets.images) {
        is_undecodable[id.index()] = true;
        context.warn(warning);
    }
    for material in &mut builder.assets.materials {
        for &slot in TextureSlot::ALL {
            material.texture_mut(slot).take_if(|texture| is_undecodable.get(texture.image.index()) == Some(&true));
        }
    }
}

fn strict_error(warning: &Warning) -> Error {
    let mut error = Error::new(ErrorKind::Strict, format!("{} (an error in strict loading)", warning.message()));
    if let Some(file) = warning.file() {
        error = error.in_file(file);
    }
    match warning.place() {
        Some(place) => error.at(place),
        None => error,
    }
}

impl Default for Loader {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader")
            .field("format", &self.format)
            .field("scene", &self.scene)
            .field("strict", &self.strict)
            .field("decode_images", &self.decode_images)
            .field("limits", &self.options.limits)
            .field("best_effort", &self.options.best_effort)
            .field("invert_tr", &self.options.invert_tr)
            .field("profile", &self.profile)
            .finish_non_exhaustive()
    }
}
