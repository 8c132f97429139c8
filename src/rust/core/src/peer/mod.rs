//! Peer variables, and the theory of models built on them.

pub mod autocorrelation;
pub mod common;
mod curve;
mod determinant;
pub mod influence;
pub mod means;
pub mod nearby;
pub mod steady;
mod sums;
pub mod ties;
