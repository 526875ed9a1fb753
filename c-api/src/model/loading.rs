//! Loading from a path, from memory and through the caller's files.

use std::ffi::{CString, c_char, c_void};
use std::io;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use bytemuck::Zeroable;
use rigwork_scene::{FileData, Limits, Loader, MemoryResolver, Resolver};

use super::RigworkModel;
use crate::failure::{Failure, Result, RigworkResult, guard};
use crate::handles::Handle;
use crate::pointers::{In, Out, Text, growable};
use crate::values::or_default;

/// A file's content, as a RigworkReadFile gives it.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkFile {
    pub bytes: In<u8>,
    pub length: usize,
}

/// Fills `file` and returns true, or returns false if there is no such file. The bytes are copied before it is called
/// again and before the load returns. It must not throw.
pub type RigworkReadFile =
    Option<extern "C" fn(user: *mut c_void, path: *const c_char, file: *mut RigworkFile) -> bool>;

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkLoadOptions {
    pub size: usize,
    /// Reads every file in place of the disk.
    pub read_file: RigworkReadFile,
    /// Passed to `read_file`.
    pub user: *mut c_void,
    /// A folder outside which nothing is read from disk. Set it for strangers' files.
    pub root: Text,
    /// The most bytes of geometry, keys and decoded images together; 16 GiB by default.
    pub max_decoded_bytes: u64,
    /// The longest side of an image; 16,384 by default.
    pub max_image_side: u32,
    /// Makes the first warning an error.
    pub strict: bool,
    /// Decodes images now, and not when they are first needed.
    pub decode_images: bool,
}
growable!(RigworkLoadOptions);

/// The lock keeps calls from overlapping, as the header promises.
struct CallersFiles {
    read_file: Mutex<extern "C" fn(*mut c_void, *const c_char, *mut RigworkFile) -> bool>,
    /// The address that the caller gave.
    user: usize,
}

impl Resolver for CallersFiles {
    fn read(&self, path: &Path) -> io::Result<FileData> {
        let path = CString::new(path.as_os_str().as_encoded_bytes())?;
        let read_file = self.read_file.lock().unwrap_or_else(PoisonError::into_inner);
        let mut file = RigworkFile::zeroed();
        if !read_file(std::ptr::with_exposed_provenance_mut(self.user), path.as_ptr(), &raw mut file) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let bytes =
            file.bytes.slice(file.length, "bytes").map_err(|_| io::Error::other("the callback gave no bytes"))?;
        Ok(FileData::new(bytes.to_vec()))
    }
}

/// `plain` reads the files if the options say nothing of them.
fn loader(options: &In<RigworkLoadOptions>, plain: Loader) -> Result<Loader> {
    let options = options.options("options")?;
    let mut limits = Limits::default();
    limits.max_decoded_bytes = or_default(options.max_decoded_bytes, limits.max_decoded_bytes);
    limits.max_image_side = or_default(options.max_image_side, limits.max_image_side);
    let loader = plain.limits(limits).strict(options.strict).decode_images(options.decode_images);
    match (options.read_file, options.root.optional("root")?) {
        (Some(_), Some(_)) => Err(Failure::invalid("`root` confines the disk, so it cannot go with `read_file`")),
        (Some(read_file), None) => {
            Ok(loader
                .resolver(CallersFiles { read_file: Mutex::new(read_file), user: options.user.expose_provenance() }))
        }
        (None, Some(root)) => Ok(loader.root(root)),
        (None, None) => Ok(loader),
    }
}

/// Loads a glTF, GLB, VRM, OBJ, BVH or FBX file, with the files that it refers to. The content decides the format.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_load(
    path: Text,
    options: In<RigworkLoadOptions>,
    model: Out<RigworkModel>,
) -> RigworkResult {
    guard(|| {
        model.put("model", || Ok(RigworkModel::create(loader(&options, Loader::new())?.load(path.path("path")?)?)))
    })
}

/// Loads a file that is in memory, and keeps no pointer to it. `path` names it in messages. Files beside that path are
/// read only if the options have a `root` or a `read_file`.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_load_memory(
    bytes: In<u8>,
    length: usize,
    path: Text,
    options: In<RigworkLoadOptions>,
    model: Out<RigworkModel>,
) -> RigworkResult {
    guard(|| {
        let loader = loader(&options, Loader::new().resolver(MemoryResolver::new()))?;
        model.put("model", || {
            Ok(RigworkModel::create(loader.load_bytes(bytes.slice(length, "bytes")?, path.path("path")?)?))
        })
    })
}
