//! The link between running work and the thread that watches it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::error::{Error, Result};

/// Carries progress out of a computation and a request to stop into it.
#[derive(Default)]
pub struct Monitor {
    cancelled: AtomicBool,
    stage: Mutex<(&'static str, u64)>,
    done: AtomicU64,
}

#[derive(Debug, PartialEq)]
pub struct Progress {
    pub stage: &'static str,
    pub done: u64,
    /// Zero when the number of steps is not known.
    pub total: u64,
}

impl Monitor {
    /// Starts a stage of `total` steps, or of an unknown number if that is zero.
    pub fn begin(&self, stage: &'static str, total: usize) {
        *self.stage.lock().unwrap() = (stage, total as u64);
        self.done.store(0, Relaxed);
    }

    /// Counts finished steps, and fails if the work should stop.
    pub fn advance(&self, steps: usize) -> Result<()> {
        self.done.fetch_add(steps as u64, Relaxed);
        self.check()
    }

    /// Fails if the work should stop.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) {
            Err(Error::Interrupted)
        } else {
            Ok(())
        }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn progress(&self) -> Progress {
        let (stage, total) = *self.stage.lock().unwrap();
        let done = self.done.load(Relaxed);
        Progress { stage, done, total }
    }
}
