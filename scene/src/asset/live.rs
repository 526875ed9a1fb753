//! A model's current assets, which its instances may read on any thread while the model is edited.

use std::sync::{Arc, PoisonError, RwLock};

use crate::{Assets, Stamp};

/// A reader takes a snapshot, and an edit copies the tables only while one is held.
#[derive(Debug)]
pub(crate) struct LiveAssets(RwLock<Arc<Assets>>);

impl LiveAssets {
    pub fn new(assets: Arc<Assets>) -> Self {
        Self(RwLock::new(assets))
    }

    pub fn snapshot(&self) -> Arc<Assets> {
        Arc::clone(&self.0.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// Changes the published assets, and points `held`, the model's own reference, at the result.
    pub fn edit<R>(&self, held: &mut Arc<Assets>, change: impl FnOnce(&mut Assets) -> R) -> R {
        let mut published = self.0.write().unwrap_or_else(PoisonError::into_inner);
        // With the model's reference gone, the tables are copied only if someone else holds a snapshot.
        *held = Arc::new(Assets::new());
        let assets = Arc::make_mut(&mut published);
        let result = change(assets);
        assets.stamp = Stamp::fresh();
        *held = Arc::clone(&published);
        result
    }
}
