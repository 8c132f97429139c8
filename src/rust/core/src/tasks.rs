//! Parallel tasks that reuse large scratch space.

use std::sync::Mutex;

use rayon::prelude::*;

use crate::error::Result;

/// The results of tasks `0..count`, in order. Scratch space is made only when none is idle, where
/// rayon's `map_init` makes it again for every split. A task must leave it fit for the next.
pub fn map_with_scratch<S: Send, T: Send>(
    count: usize,
    scratch: impl Fn() -> S + Sync,
    task: impl Fn(&mut S, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let idle = Mutex::new(Vec::new());
    let run = |index| {
        let reused = idle.lock().unwrap().pop();
        let mut scratch = reused.unwrap_or_else(&scratch);
        let result = task(&mut scratch, index)?;
        idle.lock().unwrap().push(scratch);
        Ok(result)
    };
    (0..count)
        .into_par_iter()
        .with_max_len(1)
        .map(run)
        .collect()
}
