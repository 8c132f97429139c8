//! A thread pool that survives `fork()`.

use std::cell::RefCell;
use std::rc::Rc;

use carenet_core::error::{Error, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};

thread_local! {
    /// The pool, and the process that owns its threads. Only R's thread reaches it.
    static POOL: RefCell<Option<(u32, Rc<ThreadPool>)>> = const { RefCell::new(None) };
}

/// A pool of `threads` workers.
pub fn pool(threads: usize) -> Result<Rc<ThreadPool>> {
    let process = std::process::id();
    POOL.with_borrow_mut(|slot| {
        let pool = match slot.take() {
            Some((owner, pool)) if owner != process => {
                // A forked child has none of the threads, so dropping the pool could block.
                std::mem::forget(pool);
                build(threads)?
            }
            Some((_, pool)) if pool.current_num_threads() == threads => pool,
            _ => build(threads)?,
        };
        *slot = Some((process, Rc::clone(&pool)));
        Ok(pool)
    })
}

fn build(threads: usize) -> Result<Rc<ThreadPool>> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map(Rc::new).map_err(|cause| {
        Error::Limit(format!(
            "Could not start {threads} threads ({cause}). Lower `options(carenet.threads)`."
        ))
    })
}
