//! Runs ufbx within the limits, and words its errors.

use std::cell::Cell;

use ufbx::{ErrorType, ProgressResult};

use crate::import::Context;
use crate::{Error, ErrorKind, Result};

/// ufbx's errors have no place, so the last report of progress stands in for one. This is the most that it lags.
const PROGRESS_BYTES: u64 = 1024;

pub(super) fn scene(bytes: &[u8], context: &Context<'_>) -> Result<ufbx::SceneRoot> {
    let bytes_read = Cell::new(0);
    let note_progress = |progress: &ufbx::Progress| {
        bytes_read.set(progress.bytes_read);
        ProgressResult::Continue
    };
    let gltf_axes = ufbx::CoordinateAxes::right_handed_y_up();
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(context),
        result_allocator: allocator(context),
        file_format: ufbx::FileFormat::Fbx,
        progress_cb: ufbx::ProgressCb::Ref(&note_progress),
        progress_interval_hint: PROGRESS_BYTES,
        target_axes: gltf_axes,
        target_camera_axes: gltf_axes,
        target_light_axes: gltf_axes,
        target_unit_meters: 1.0,
        // Scaling the geometry keeps a factor of 0.01 off the root, where it would also shrink whatever is attached.
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        generate_missing_normals: true,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        ..ufbx::LoadOpts::default()
    };
    let content = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    let scene = ufbx::load_memory(content, options).map_err(|error| {
        let place = if error.type_ == ErrorType::TruncatedFile { bytes.len() as u64 } else { bytes_read.get() };
        convert_error(&error, context).at(format_args!("near byte {place}"))
    })?;
    context.spend(scene.metadata.result_memory_used as u64)?;
    Ok(scene)
}

/// An allocator that refuses to go past what the limits leave.
pub(super) fn allocator(context: &Context<'_>) -> ufbx::AllocatorOpts {
    // To ufbx, zero means no limit.
    let memory_limit = usize::try_from(context.room().0).unwrap_or(usize::MAX).max(1);
    ufbx::AllocatorOpts { memory_limit, ..ufbx::AllocatorOpts::default() }
}

pub(super) fn convert_error(error: &ufbx::Error, context: &Context<'_>) -> Error {
    match error.type_ {
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => {
            let (bytes, limit) = context.room();
            Error::new(ErrorKind::Limit, format!("the FBX data needs over {bytes} bytes, past the limit {limit}"))
        }
        ErrorType::UnsupportedVersion => {
            Error::new(ErrorKind::Unsupported, format!("FBX version {} is not supported", error.info()))
        }
        ErrorType::TruncatedFile => Error::invalid("the FBX file is cut short"),
        ErrorType::Unknown => Error::invalid("the FBX data is damaged or cut short"),
        _ => Error::invalid(format!("the FBX data is damaged: {} {}", error.description, error.info()).trim_end()),
    }
}
