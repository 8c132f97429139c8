//! Networks: their projection from claims, and their measures.

pub mod accumulator;
pub mod graph;
pub mod projection;
