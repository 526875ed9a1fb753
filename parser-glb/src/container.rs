//! The GLB container: a header, a JSON chunk and a binary chunk.
//!
//! The header is three 32-bit words: the magic, the version and the file's length. A chunk is its length, its tag and
//! its data. Exporters get the lengths and the padding wrong, so what can be read without doubt only leaves a warning.

use crate::error::Warnings;
use crate::{Error, ErrorKind, WarningKind};

const MAGIC: &[u8; 4] = b"glTF";
const JSON_TAG: &[u8; 4] = b"JSON";
const BINARY_TAG: &[u8; 4] = b"BIN\0";
const HEADER_SIZE: usize = 12;
const CHUNK_HEADER_SIZE: usize = 8;

/// Chunks are padded to a multiple of four bytes.
pub(crate) const MOST_PADDING: usize = 3;

/// A file split into its JSON text and, for a GLB that has one, its binary chunk.
#[derive(Clone)]
pub struct Container<'a> {
    json: &'a [u8],
    binary: Option<&'a [u8]>,
    pub(crate) is_glb: bool,
    pub(crate) warnings: Warnings,
}

impl<'a> Container<'a> {
    /// Splits a `.glb` file. Any other content is taken as the JSON of a `.gltf` file, and is not looked at yet.
    ///
    /// # Errors
    /// Fails if a GLB is truncated, is not version 2, or does not start with JSON.
    pub fn split(file: &'a [u8]) -> Result<Self, Error> {
        let glb = file.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(file);
        // A file that ends inside the magic is a truncated GLB.
        let is_glb = !glb.is_empty() && MAGIC.starts_with(&glb[..glb.len().min(MAGIC.len())]);
        let mut container = Self { json: file, binary: None, is_glb, warnings: Warnings::default() };
        if is_glb {
            container.read_chunks(glb)?;
        }

        // JSON does not take NULs for white space.
        let text_length = container.json.iter().rposition(|&byte| byte != 0 && byte != b' ').map_or(0, |last| last + 1);
        if container.json[text_length..].contains(&0) {
            container.warn(format_args!("the JSON is padded with NULs, not spaces"));
            container.json = &container.json[..text_length];
        }
        Ok(container)
    }

    /// The JSON text.
    pub fn json(&self) -> &'a [u8] {
        self.json
    }

    /// The binary chunk, with its padding.
    pub fn binary(&self) -> Option<&'a [u8]> {
        self.binary
    }

    /// Replaces the JSON text, such as with a copy converted from another encoding.
    #[must_use]
    pub fn with_json(self, json: &'a [u8]) -> Self {
        Self { json, ..self }
    }

    fn warn(&mut self, cause: std::fmt::Arguments<'_>) {
        self.warnings.add(WarningKind::Container, "", cause);
    }

    fn read_chunks(&mut self, file: &'a [u8]) -> Result<(), Error> {
        let truncated = |needed: usize| {
            let cause = format_args!("the GLB is truncated: it needs {needed} bytes and has {}", file.len());
            Error::new(ErrorKind::Truncated, "", cause)
        };

        // The header.
        let (version, declared) = word(file, 4).zip(word(file, 8)).ok_or_else(|| truncated(HEADER_SIZE))?;
        if version != 2 {
            let cause = format_args!("GLB version {version} is not supported; convert the file to glTF 2.0");
            return Err(Error::new(ErrorKind::Version, "", cause));
        }

        // The JSON chunk.
        let first =
            Chunk::at(file, HEADER_SIZE).ok_or_else(|| truncated(declared.max(HEADER_SIZE + CHUNK_HEADER_SIZE)))?;
        if first.tag != JSON_TAG {
            return Err(Error::invalid("", "the GLB's first chunk is not JSON"));
        }
        self.json = file.get(first.start..first.end).ok_or_else(|| truncated(declared.max(first.end)))?;

        // The binary chunk.
        if let Some(chunk) = self.find_binary(file, first.end) {
            // Only padding may be missing. The buffer's own length is checked later.
            if chunk.end > file.len() + MOST_PADDING {
                return Err(truncated(declared.max(chunk.end)));
            }
            self.binary = Some(&file[chunk.start..chunk.end.min(file.len())]);
        }
        if declared != file.len() {
            self.warn(format_args!("the GLB header gives {declared} bytes, but the file has {}", file.len()));
        }
        Ok(())
    }

    /// Skips unknown chunks from `end`, where the one before stopped.
    fn find_binary(&mut self, file: &'a [u8], mut end: usize) -> Option<Chunk<'a>> {
        loop {
            // After a chunk whose length leaves out its padding, the padding may be there or not.
            let aligned = end.checked_next_multiple_of(4)?;
            let binary = [end, aligned].into_iter().filter_map(|at| Chunk::at(file, at)).find(|c| c.tag == BINARY_TAG);
            if let Some(chunk) = binary {
                if aligned != end {
                    self.warn(format_args!("a GLB chunk's length is not a multiple of four"));
                }
                return Some(chunk);
            }
            end = Chunk::at(file, aligned)?.end;
        }
    }
}

impl std::fmt::Debug for Container<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let json = self.json.len();
        let binary = self.binary.map(<[u8]>::len);
        f.debug_struct("Container").field("json_bytes", &json).field("binary_bytes", &binary).finish_non_exhaustive()
    }
}

/// What a chunk's header says. `end` may lie past the file.
struct Chunk<'a> {
    tag: &'a [u8; 4],
    start: usize,
    end: usize,
}

impl<'a> Chunk<'a> {
    fn at(file: &'a [u8], offset: usize) -> Option<Self> {
        let length = word(file, offset)?;
        let start = offset + CHUNK_HEADER_SIZE;
        Some(Self { tag: file.get(offset + 4..)?.first_chunk()?, start, end: start.saturating_add(length) })
    }
}

fn word(file: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*file.get(offset..)?.first_chunk()?) as usize)
}

/// Returns the GLB file that holds `json` and `binary`, each padded to four bytes. An empty `binary` gets no chunk.
///
/// # Errors
/// Fails if the file would pass the format's limit of 4 GiB.
pub fn write_glb(json: &[u8], binary: &[u8]) -> Result<Vec<u8>, Error> {
    let chunks = [(JSON_TAG, json, b' '), (BINARY_TAG, binary, 0)];
    let chunks = &chunks[..if binary.is_empty() { 1 } else { 2 }];
    let sizes = chunks.iter().map(|(_, data, _)| (CHUNK_HEADER_SIZE + data.len().next_multiple_of(4)) as u64);
    let total = HEADER_SIZE as u64 + sizes.sum::<u64>();
    let total = u32::try_from(total)
        .map_err(|_| Error::new(ErrorKind::Limit, "", format_args!("{total} bytes is past the GLB limit of 4 GiB")))?;
    let mut file = Vec::with_capacity(total as usize);
    file.extend([*MAGIC, 2_u32.to_le_bytes(), total.to_le_bytes()].as_flattened());
    for &(tag, data, filler) in chunks {
        file.extend([(data.len().next_multiple_of(4) as u32).to_le_bytes(), *tag].as_flattened());
        file.extend_from_slice(data);
        file.resize(file.len().next_multiple_of(4), filler);
    }
    Ok(file)
}
