//! Bytes to a document that this build can use.

use rigwork_glb::{self as glb, Container, Document};

use super::materials::material_extensions;
use super::textures::DDS_EXTENSION;
use super::{feature_needed, glb_error};
use crate::import::{Context, text};
use crate::node::pointing::{HOVERABILITY, SELECTABILITY};
use crate::{Result, Warning, WarningKind};

/// Each extension that needs a codec, its Cargo feature, and whether that is on.
const CODECS: [(&str, &str, bool); 6] = [
    ("KHR_draco_mesh_compression", "draco", cfg!(feature = "draco")),
    ("EXT_meshopt_compression", "meshopt", cfg!(feature = "meshopt")),
    ("KHR_meshopt_compression", "meshopt", cfg!(feature = "meshopt")),
    ("KHR_texture_basisu", "basisu", cfg!(feature = "basisu")),
    ("EXT_texture_webp", "webp", cfg!(feature = "webp")),
    (DDS_EXTENSION, "legacy-images", cfg!(feature = "legacy-images")),
];

/// Extensions that are read from the text that a model keeps.
const KEPT_AS_TEXT: [&str; 3] = [SELECTABILITY.name, HOVERABILITY.name, "KHR_xmp_json_ld"];

/// `converted` receives the JSON if the file does not have it as UTF-8.
pub(super) fn document<'a>(
    bytes: &'a [u8],
    converted: &'a mut String,
    context: &mut Context<'_>,
) -> Result<Document<'a>> {
    let options = options(context);
    let document = if text::is_utf_16(bytes) {
        context.warn(Warning::new(WarningKind::Repaired, "the file is UTF-16, where glTF asks for UTF-8"));
        *converted = text::decode(bytes).0.into_owned();
        Document::parse_with(converted.as_bytes(), &options)
    } else {
        let container = Container::split(bytes).map_err(glb_error)?;
        match Document::from_container(container.clone(), &options) {
            Err(error) if error.kind() == glb::ErrorKind::Encoding => {
                let (text, encoding) = text::decode(container.json());
                let message = format!("text that is not UTF-8 is read as {encoding}");
                context.warn(Warning::new(WarningKind::Repaired, message).at(error.pointer()));
                *converted = text.into_owned();
                Document::from_container(container.with_json(converted.as_bytes()), &options)
            }
            parsed => parsed,
        }
    };
    let document = document.map_err(glb_error)?;
    for warning in document.warnings() {
        context.warn(glb_warning(warning));
    }
    check_codecs(&document, context)?;
    Ok(document)
}

fn options(context: &Context<'_>) -> glb::Options {
    let limits = context.limits();
    let options = glb::Options::default()
        .max_depth(limits.max_depth)
        .max_elements(limits.max_elements as u64)
        .max_decoded_bytes(limits.max_decoded_bytes)
        .best_effort(context.options.best_effort);
    let codecs = CODECS.iter().map(|&(extension, ..)| extension);
    codecs
        .chain(KEPT_AS_TEXT)
        .chain(material_extensions())
        .fold(options, |options, name| options.accept_extension(name))
}

fn check_codecs(document: &Document<'_>, context: &mut Context<'_>) -> Result<()> {
    for (extension, feature, enabled) in CODECS {
        let required = document.extensions_required.iter().position(|name| name == extension);
        let Some(index) = required.filter(|_| !enabled) else { continue };
        let error = feature_needed(extension, feature);
        let place = format!("/extensionsRequired/{index}");
        if !context.options.best_effort {
            return Err(error.at(place));
        }
        context.warn(Warning::new(WarningKind::Skipped, error.message()).at(place));
    }
    Ok(())
}

fn glb_warning(warning: &glb::Warning) -> Warning {
    let kind = match warning.kind() {
        glb::WarningKind::UnsupportedExtension => WarningKind::Skipped,
        _ => WarningKind::Repaired,
    };
    let converted = Warning::new(kind, warning.message());
    if warning.pointer().is_empty() { converted } else { converted.at(warning.pointer()) }
}
