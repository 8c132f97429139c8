//! Generalised estimating equations.
//!
//! With e the Pearson residuals, D the mean's derivative on their scale and R the working
//! correlation, the equations are Q'e = 0, where Q = R⁻¹D. R is never formed, except when it is
//! unstructured, so the cost is linear in a cluster's size.

mod correlation;
mod equations;
mod fit;
mod leverage;
mod moments;
mod panel;
mod sandwich;
mod serial;

pub use correlation::{Correlation, Structure};
pub use equations::Failure;
pub use fit::{Fit, Request, fit};
pub use sandwich::{Clustering, Correction};
