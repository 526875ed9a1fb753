//! The table of objects that C holds handles to.
//!
//! A handle is a slot and its generation, never an address, so one that is null, stale or of another kind is found out
//! without touching freed memory. No call waits for an object: one that is in use gives an error, so nothing deadlocks.

use std::any::Any;
use std::sync::{Arc, LazyLock, PoisonError, RwLock, TryLockError};

use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use crate::failure::{Failure, Result, RigworkResult};

type Table = SlotMap<DefaultKey, Arc<dyn Any + Send + Sync>>;

static OBJECTS: LazyLock<RwLock<Table>> = LazyLock::new(RwLock::default);

pub(crate) trait Handle: Copy {
    type Object: Send + Sync + 'static;
    const KIND: &'static str;

    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;

    fn create(object: Self::Object) -> Self {
        let mut table = OBJECTS.write().unwrap_or_else(PoisonError::into_inner);
        Self::from_bits(table.insert(Arc::new(RwLock::new(object))).data().as_ffi())
    }

    /// Any number of threads may read an object at once.
    fn read<T>(self, work: impl FnOnce(&Self::Object) -> Result<T>) -> Result<T> {
        let object = find(self)?;
        work(&*object.try_read().map_err(|error| unavailable(Self::KIND, &error))?)
    }

    fn write<T>(self, work: impl FnOnce(&mut Self::Object) -> Result<T>) -> Result<T> {
        let object = find(self)?;
        work(&mut *object.try_write().map_err(|error| unavailable(Self::KIND, &error))?)
    }

    /// A call that is using the object keeps it until it returns.
    fn destroy(self) -> Result {
        // Holding the object here drops it after the table is free again.
        let _object = find(self)?;
        let removed = OBJECTS.write().unwrap_or_else(PoisonError::into_inner).remove(key(self));
        removed.map(drop).ok_or_else(|| bad_handle(Self::KIND, self.bits()))
    }
}

/// Ties a handle's struct to the type that it stands for.
macro_rules! handle {
    ($handle:ty, $object:ty, $kind:literal) => {
        impl $crate::handles::Handle for $handle {
            type Object = $object;
            const KIND: &'static str = $kind;

            fn from_bits(bits: u64) -> Self {
                Self { bits }
            }

            fn bits(self) -> u64 {
                self.bits
            }
        }
    };
}
pub(crate) use handle;

fn key(handle: impl Handle) -> DefaultKey {
    KeyData::from_ffi(handle.bits()).into()
}

fn find<H: Handle>(handle: H) -> Result<Arc<RwLock<H::Object>>> {
    let object = OBJECTS.read().unwrap_or_else(PoisonError::into_inner).get(key(handle)).cloned();
    object.and_then(|object| object.downcast().ok()).ok_or_else(|| bad_handle(H::KIND, handle.bits()))
}

pub(crate) fn bad_handle(kind: &str, bits: u64) -> Failure {
    let cause = if bits == 0 { "is null" } else { "is gone, or never was one" };
    Failure::new(RigworkResult::ErrorHandle, format_args!("the {kind} {cause}"))
}

fn unavailable<G>(kind: &str, error: &TryLockError<G>) -> Failure {
    match error {
        TryLockError::WouldBlock => {
            Failure::new(RigworkResult::ErrorBusy, format_args!("another call is using the {kind}"))
        }
        TryLockError::Poisoned(_) => {
            Failure::new(RigworkResult::ErrorPanic, format_args!("an earlier fault has left the {kind} unusable"))
        }
    }
}

/// How many handles have been created and not destroyed, for finding leaks. Instances do not count.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_live_handle_count() -> usize {
    OBJECTS.read().unwrap_or_else(PoisonError::into_inner).len()
}
