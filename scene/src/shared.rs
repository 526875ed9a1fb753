//! What a model and its instances hold in common.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::asset::LiveAssets;
use crate::node::TopologyPool;
use crate::{Assets, Error, ErrorKind, Result, Stamp};

/// A resource whose life a model can manage. It is released exactly once.
pub trait Disposable: Send + 'static {
    /// Describes it in [`Model::managed`](crate::Model::managed).
    fn label(&self) -> String;

    /// Releases it. The default just drops it.
    fn dispose(self: Box<Self>) {}
}

pub(crate) struct Shared {
    pub key: Stamp,
    pub assets: LiveAssets,
    managed: Mutex<Vec<Box<dyn Disposable>>>,
    disposed: AtomicBool,
    /// Whether any instance has ever had its own value for a parameter.
    has_own_values: AtomicBool,
    pub topologies: Mutex<TopologyPool>,
}

impl Shared {
    pub fn new(assets: Arc<Assets>) -> Self {
        Self {
            key: Stamp::fresh(),
            assets: LiveAssets::new(assets),
            managed: Mutex::default(),
            disposed: false.into(),
            has_own_values: false.into(),
            topologies: Mutex::default(),
        }
    }

    pub fn assets(&self) -> Arc<Assets> {
        self.assets.snapshot()
    }

    pub fn manage(&self, disposable: Box<dyn Disposable>) -> Result<()> {
        let mut managed = self.lock_managed();
        if self.is_disposed() {
            drop(managed);
            disposable.dispose();
            return Err(Error::new(ErrorKind::Disposed, "the model was disposed"));
        }
        managed.push(disposable);
        Ok(())
    }

    pub fn managed(&self) -> Vec<String> {
        self.lock_managed().iter().map(|disposable| disposable.label()).collect()
    }

    pub fn dispose(&self) {
        // Set first, so that nothing joins the list after it is taken. No lock is held while user code runs.
        self.disposed.store(true, Ordering::SeqCst);
        let managed = std::mem::take(&mut *self.lock_managed());
        for disposable in managed.into_iter().rev() {
            disposable.dispose();
        }
    }

    #[inline]
    pub fn is_disposed(&self) -> bool {
        self.disposed.load(Ordering::SeqCst)
    }

    /// Whoever draws an instance has been handed it by whoever wrote to it, so this needs no ordering of its own.
    pub fn note_own_values(&self) {
        if !self.has_own_values() {
            self.has_own_values.store(true, Ordering::Relaxed);
        }
    }

    pub fn has_own_values(&self) -> bool {
        self.has_own_values.load(Ordering::Relaxed)
    }

    fn lock_managed(&self) -> MutexGuard<'_, Vec<Box<dyn Disposable>>> {
        self.managed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.dispose();
    }
}

impl fmt::Debug for Shared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shared").field("key", &self.key).field("disposed", &self.disposed).finish_non_exhaustive()
    }
}
