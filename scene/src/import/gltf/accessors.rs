//! Accessor reads that are charged to the budget, however often one accessor is used.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;

use rigwork_glb::{Accessor, AccessorIndex, Buffers, ComponentType, Document, Element, SparseValues};

use super::{glb_error, spend_on};
use crate::Result;
use crate::asset::attribute::{Component, Storage};
use crate::import::Context;

/// Each value is a `Vec` of its key's type.
type Converted = HashMap<(AccessorIndex, TypeId), Box<dyn Any>>;

pub(super) struct Accessors<'d> {
    document: &'d Document<'d>,
    pub buffers: Buffers<'d>,
    /// So that primitives which each take a few vertices from one large accessor convert it only once.
    converted: RefCell<Converted>,
}

impl<'d> Accessors<'d> {
    pub fn new(document: &'d Document<'d>, buffers: Buffers<'d>) -> Self {
        Self { document, buffers, converted: RefCell::default() }
    }

    #[inline]
    pub fn read<T: Element>(&self, index: AccessorIndex, context: &Context<'_>) -> Result<Cow<'_, [T]>> {
        spend_on::<T>(context, self.document[index].count as usize)?;
        self.buffers.read(index).map_err(glb_error)
    }

    #[inline]
    pub fn read_floats(&self, index: AccessorIndex, context: &Context<'_>) -> Result<Cow<'_, [f32]>> {
        let accessor = &self.document[index];
        spend_on::<f32>(context, (accessor.count as usize).saturating_mul(accessor.shape.components()))?;
        self.buffers.read_floats(index).map_err(glb_error)
    }

    pub fn read_sparse<T: Element>(
        &self,
        index: AccessorIndex,
        context: &Context<'_>,
    ) -> Result<Option<SparseValues<'_, T>>> {
        spend_on::<(u32, T)>(context, self.document[index].sparse.as_ref().map_or(0, |sparse| sparse.count as usize))?;
        self.buffers.read_sparse(index).map_err(glb_error)
    }

    /// The elements at `indices`, each of which must be below the accessor's count.
    pub fn gather<T: Element>(&self, index: AccessorIndex, indices: &[u32], context: &Context<'_>) -> Result<Vec<T>> {
        spend_on::<T>(context, indices.len())?;
        let pick = |all: &[T]| indices.iter().map(|&element| all[element as usize]).collect();
        let mut converted = self.converted.borrow_mut();
        let key = (index, TypeId::of::<T>());
        if let Some(all) = converted.get(&key).and_then(|all| all.downcast_ref::<Vec<T>>()) {
            return Ok(pick(all));
        }
        // Only the first use is charged in full, so later ones must not allocate again.
        let first_use = converted.insert(key, Box::new(())).is_none();
        let all = if first_use { self.read(index, context)? } else { self.buffers.read(index).map_err(glb_error)? };
        let picked = pick(&all);
        if let Cow::Owned(all) = all {
            converted.insert(key, Box::new(all));
        }
        Ok(picked)
    }
}

/// How an accessor stores each number.
pub(super) fn storage_of(accessor: &Accessor<'_>) -> Storage {
    let component = match accessor.component_type {
        ComponentType::I8 => Component::I8,
        ComponentType::U8 => Component::U8,
        ComponentType::I16 => Component::I16,
        ComponentType::U16 => Component::U16,
        ComponentType::I32 | ComponentType::U32 => Component::U32,
        _ => return Storage::FLOAT,
    };
    Storage { component, normalized: accessor.normalized }
}
