//! Providers' volume of operations, and a process that generates operations and their outcomes.

mod counts;
mod process;

pub use counts::{Ledger, Measure, Operations, Rules, Ties};
pub use process::{Centre, Operation, Process};
