//! Geometry caches: side files that hold every control point's position on every frame, as simulated cloth is saved.
//!
//! Each frame becomes a morph target, and a clip fades from one to the next. A cache holds the finished positions, so
//! it replaces the mesh's skin and blend shapes.

use std::collections::HashMap;
use std::io::Read;
use std::rc::Rc;

use glam::Vec3;
use ufbx::CacheInterpretation::{Points, VertexPosition};

use super::morphs::{CacheFrame, Offset};
use super::{Importer, convert, parse, place};
use crate::import::Context;
use crate::{Error, ErrorKind, FileData, Result, WarningKind};

impl Importer<'_, '_> {
    /// In order of time. There are none if the mesh has no cache, or one that cannot be read, which leaves a warning.
    pub(super) fn cached_frames(&mut self, mesh: &ufbx::Mesh) -> Result<Vec<CacheFrame>> {
        let mut failure = None;
        for deformer in &mesh.cache_deformers {
            match self.read_cache(mesh, deformer) {
                Ok(frames) if frames.is_empty() => {}
                Ok(frames) => return Ok(frames),
                Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        if let Some(error) = failure {
            let kind = if error.kind() == ErrorKind::Io { WarningKind::MissingFile } else { WarningKind::Skipped };
            self.warn(kind, place("mesh", &mesh.element), format!("geometry cache {}", error.message()));
        }
        Ok(Vec::new())
    }

    /// Gives no frames for a deformer that drives something other than positions.
    fn read_cache(&self, mesh: &ufbx::Mesh, deformer: &ufbx::CacheDeformer) -> Result<Vec<CacheFrame>> {
        let Some(file) = deformer.file.as_deref() else { return Ok(Vec::new()) };
        let name = if file.relative_filename.is_empty() { &file.absolute_filename } else { &file.relative_filename };
        let mut files = CacheFiles { context: self.context, read: HashMap::new(), failure: None };

        // Read the list of frames.
        let options = ufbx::GeometryCacheOpts {
            temp_allocator: parse::allocator(self.context),
            result_allocator: parse::allocator(self.context),
            open_file_cb: ufbx::OpenFileCb::Mut(&mut |path, _| files.open(path)),
            frames_per_second: self.scene.settings.frames_per_second,
            use_scale_factor: true,
            scale_factor: self.scene.metadata.geometry_scale,
            ..ufbx::GeometryCacheOpts::default()
        };
        let cache = ufbx::load_geometry_cache(name, options);
        // ufbx tries for frames that may not exist, so a missing file matters only if nothing came of the rest.
        let failure = files.failure.take();
        let cache = match (cache, failure) {
            (_, Some(error)) if error.kind() == ErrorKind::Limit => return Err(error),
            (Ok(cache), _) if !cache.frames.is_empty() => cache,
            (_, Some(error)) => return Err(error),
            (_, None) => return Err(Error::invalid(format!("{name} is damaged or cut short"))),
        };
        let Some(channel) = position_channel(&cache, deformer) else { return Ok(Vec::new()) };

        // Read each frame, and keep how it differs from the mesh.
        self.spend(channel.frames.len(), mesh.num_vertices * size_of::<Offset>(), "cached frames")?;
        let rest = with_normals(mesh, &mesh.vertices);
        let mut positions = mesh.vertices.to_vec();
        let mut frames = Vec::new();
        for frame in &channel.frames {
            let options = ufbx::GeometryCacheDataOpts {
                open_file_cb: ufbx::OpenFileCb::Mut(&mut |path, _| files.open(path)),
                ..ufbx::GeometryCacheDataOpts::default()
            };
            let count = ufbx::read_geometry_cache_vec3(frame, &mut positions, options);
            let posed = with_normals(mesh, &positions);
            if count != positions.len() || !posed.iter().all(|[position, _]| position.is_finite()) {
                let message = format!("{name} does not have the mesh's {} points at {} s", positions.len(), frame.time);
                return Err(Error::invalid(message));
            }
            let offsets = posed.iter().zip(&rest).map(|(posed, rest)| [posed[0] - rest[0], posed[1] - rest[1]]);
            frames.push(CacheFrame { time: frame.time, offsets: offsets.collect() });
        }
        Ok(frames)
    }
}

fn position_channel<'a>(cache: &'a ufbx::GeometryCache, of: &ufbx::CacheDeformer) -> Option<&'a ufbx::CacheChannel> {
    // Exporters get the name wrong where there is no other channel to mistake it for.
    let named = cache.channels.iter().find(|channel| cache.channels.len() == 1 || *channel.name == *of.channel);
    named.filter(|channel| matches!(channel.interpretation, Points | VertexPosition))
}

/// Each of `positions` with the mean normal of the faces around it.
fn with_normals(mesh: &ufbx::Mesh, positions: &[ufbx::Vec3]) -> Vec<[Vec3; 2]> {
    let mut points: Vec<_> = positions.iter().map(|&position| [convert::vector(position), Vec3::ZERO]).collect();
    for face in &mesh.faces {
        let corners = &mesh.vertex_indices.as_ref()[face.index_begin as usize..][..face.num_indices as usize];
        let position = |corner: usize| points[corners[corner] as usize][0];
        let fan = (2..corners.len()).map(|last| (position(last - 1) - position(0)).cross(position(last) - position(0)));
        let area: Vec3 = fan.sum();
        for &point in corners {
            points[point as usize][1] += area;
        }
    }
    for [_, normal] in &mut points {
        *normal = normal.normalize_or_zero();
    }
    points
}

/// Gives ufbx a cache's files through the resolver. It opens a file anew for each frame, so they are kept.
struct CacheFiles<'a, 'c> {
    context: &'a Context<'c>,
    read: HashMap<String, Rc<FileData>>,
    /// The latest, since ufbx's callback can only say that there is no file.
    failure: Option<Error>,
}

impl CacheFiles<'_, '_> {
    fn open(&mut self, path: &str) -> Option<ufbx::Stream> {
        if !self.read.contains_key(path) {
            let file = self.context.read_side_file(self.context.folder(), path);
            let file = file.map_err(|error| self.failure = Some(error)).ok()?;
            self.read.insert(path.to_owned(), Rc::new(file.data));
        }
        Some(ufbx::Stream::Box(Box::new(OpenFile { data: self.read[path].clone(), position: 0 })))
    }
}

struct OpenFile {
    data: Rc<FileData>,
    position: usize,
}

impl ufbx::StreamInterface for OpenFile {
    fn read(&mut self, buffer: &mut [u8]) -> Option<usize> {
        let count = self.data.get(self.position..)?.read(buffer).ok()?;
        self.position += count;
        Some(count)
    }

    fn skip(&mut self, bytes: usize) -> bool {
        self.position = self.position.saturating_add(bytes);
        self.position <= self.data.len()
    }
}

/// The weights of the frames' targets at `time`, given the frames' rising `times`.
pub(super) fn weights_at(times: &[f64], time: f64) -> impl Iterator<Item = f32> {
    let after = times.partition_point(|&frame| frame <= time).min(times.len() - 1);
    let before = after.saturating_sub(1);
    let gap = times[after] - times[before];
    let along = if gap > 0.0 { ((time - times[before]) / gap).clamp(0.0, 1.0) as f32 } else { 1.0 };
    (0..times.len()).map(move |frame| match frame {
        _ if frame == after => along,
        _ if frame == before => 1.0 - along,
        _ => 0.0,
    })
}
