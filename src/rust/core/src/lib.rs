//! The numerics of carenet. Nothing here knows about R.
//!
//! Parallel code uses rayon's current pool, which the caller installs. Results never depend on
//! that pool's size: work is cut into fixed pieces, whose sums are added in a fixed order.

pub mod cdid;

pub mod bayes;

pub mod claims;

pub mod ergm;

pub mod error;

pub mod family;

pub mod gee;

pub mod linalg;

pub mod memory;

pub mod mixed;

pub mod monitor;

pub mod network;

pub mod optimise;

pub mod peer;

pub mod profiling;

pub mod random;

pub mod simd;

pub mod suppression;

pub mod tasks;

pub mod volume;
