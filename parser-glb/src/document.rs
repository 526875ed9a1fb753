//! A parsed and validated file.

use std::fmt;
use std::ops::Deref;

use crate::{Container, Error, NodeIndex, Options, Tables, TextureInfo, Warning, parse, validate};

/// A glTF 2.0 file whose references and ranges have all been checked. It borrows from the file's bytes.
///
/// It dereferences to its [`Tables`], so `document.nodes` lists the nodes and `document[index]` follows a reference.
/// What depends on buffer contents, such as an index past the vertices, is not checked here.
#[derive(Clone)]
pub struct Document<'a> {
    tables: Tables<'a>,
    parents: Vec<Option<NodeIndex>>,
    pub(crate) binary: Option<&'a [u8]>,
    warnings: Vec<Warning>,
}

impl<'a> Document<'a> {
    /// Parses the bytes of a `.glb` or `.gltf` file; the content tells which.
    ///
    /// # Errors
    /// Fails if the file is malformed, truncated, not version 2, past a limit, or requires an unsupported extension.
    pub fn parse(file: &'a [u8]) -> Result<Self, Error> {
        Self::parse_with(file, &Options::default())
    }

    /// Parses with other limits or accepted extensions.
    ///
    /// # Errors
    /// As for [`parse`](Self::parse).
    pub fn parse_with(file: &'a [u8], options: &Options) -> Result<Self, Error> {
        Self::from_container(Container::split(file)?, options)
    }

    /// Parses a file that has been split already.
    ///
    /// # Errors
    /// As for [`parse`](Self::parse).
    pub fn from_container(mut container: Container<'a>, options: &Options) -> Result<Self, Error> {
        let mut warnings = std::mem::take(&mut container.warnings);
        let mut tables = parse::tables(container.json(), options, &mut warnings)?;
        validate::storage(&tables, &container, options, &mut warnings)?;
        validate::content(&tables, &mut warnings)?;
        let parents = validate::hierarchy(&mut tables, &mut warnings)?;
        Ok(Self { tables, parents, binary: container.binary(), warnings: warnings.0 })
    }

    /// The node that lists `node` among its children.
    pub fn parent(&self, node: NodeIndex) -> Option<NodeIndex> {
        self.parents.get(node.get()).copied().flatten()
    }

    /// Parses the JSON of a texture reference that an untyped extension holds, such as a `clearcoatTexture`.
    ///
    /// # Errors
    /// Fails if it is malformed, or refers to a texture that this document lacks.
    pub fn parse_texture_info<'j>(&self, json: &'j str) -> Result<TextureInfo<'j>, Error> {
        parse::fragment(json, &self.tables)
    }

    /// The faults that were repaired or ignored: the first sixteen of each kind.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl<'a> Deref for Document<'a> {
    type Target = Tables<'a>;

    fn deref(&self) -> &Tables<'a> {
        &self.tables
    }
}

impl fmt::Debug for Document<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document")
            .field("tables", &self.tables)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}
