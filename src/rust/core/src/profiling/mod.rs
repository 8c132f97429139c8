//! Provider profiling: standardised rates, and the variation between providers.

mod standardise;
mod variation;

pub use standardise::standardise;
pub use variation::{Variation, variation_intervals};
