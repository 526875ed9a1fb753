//! Shares pieces among threads and merges their chunks in order.
//!
//! No thread waits for another: whichever finds the merger free merges all that is ready, while the rest read on. So
//! it does not matter how many threads call in, or when.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::chunk::Chunk;
use super::merge::Merger;
use crate::Error;

struct Queue<'a> {
    next_to_read: usize,
    next_to_merge: usize,
    ready: BTreeMap<usize, Chunk>,
    spare: &'a mut Vec<Chunk>,
    /// Absent while a thread is merging.
    merger: Option<&'a mut Merger>,
    failure: Option<Error>,
}

pub fn parse(
    pieces: &[&[u8]],
    merger: &mut Merger,
    spare: &mut Vec<Chunk>,
    spread: impl FnOnce(&(dyn Fn() + Sync)),
) -> Result<(), Error> {
    let limit = merger.limit;
    let queue = Mutex::new(Queue {
        next_to_read: 0,
        next_to_merge: 0,
        ready: BTreeMap::new(),
        spare,
        merger: Some(merger),
        failure: None,
    });
    let work = || work(&queue, pieces, limit);
    if pieces.len() > 1 {
        spread(&work);
    }
    work();
    lock(&queue).failure.take().map_or(Ok(()), Err)
}

fn lock<'m, 'a>(queue: &'m Mutex<Queue<'a>>) -> MutexGuard<'m, Queue<'a>> {
    queue.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Claims a piece under the lock, and reads it outside.
fn work(shared: &Mutex<Queue<'_>>, pieces: &[&[u8]], limit: usize) {
    let mut queue = lock(shared);
    while queue.failure.is_none() && queue.next_to_read < pieces.len() {
        let index = queue.next_to_read;
        queue.next_to_read += 1;
        let mut chunk = queue.spare.pop().unwrap_or_default();
        drop(queue);
        chunk.read(pieces[index], limit);
        queue = lock(shared);
        queue.ready.insert(index, chunk);
        queue = merge_what_is_ready(shared, queue);
    }
}

fn merge_what_is_ready<'m, 'a>(
    shared: &'m Mutex<Queue<'a>>,
    mut queue: MutexGuard<'m, Queue<'a>>,
) -> MutexGuard<'m, Queue<'a>> {
    let Some(merger) = queue.merger.take() else { return queue };
    while queue.failure.is_none() {
        let index = queue.next_to_merge;
        let Some(mut chunk) = queue.ready.remove(&index) else { break };
        drop(queue);
        let outcome = merger.append(&mut chunk);
        queue = lock(shared);
        queue.failure = outcome.err();
        queue.next_to_merge += 1;
        queue.spare.push(chunk);
    }
    queue.merger = Some(merger);
    queue
}
