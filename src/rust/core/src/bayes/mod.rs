//! Mixed models by Hamiltonian Monte Carlo on the exact posterior.
//!
//! The linear predictor is η = offset + Xβ + Zb, with b = Λu and u standard normal. The sampler
//! moves in coordinates in which the posterior is nearly standard normal, so that a few steps give
//! an independent draw. Approximations only choose those coordinates and steer the trajectories;
//! the exact density accepts or rejects each one.

mod chain;
mod expansion;
mod globals;
mod level;
mod merge;
mod metric;
pub(crate) mod pointwise;
mod posterior;
mod prior;
pub(crate) mod rows;
mod sample;
mod shift;
mod start;
mod surrogate;
#[cfg(test)]
mod tests;
mod transform;
mod tuning;

pub use pointwise::{Draws, Quantity, pointwise_draws, pointwise_moments};
pub use prior::{Prior, Priors, Shape};
pub use sample::{Record, Settings, sample};
