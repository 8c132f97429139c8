//! From a network of members to a network of their groups.

use super::accumulator::{Accumulator, Grid};
use super::graph::{Columns, Sparse};
use super::partition::Partition;
use crate::error::Result;
use crate::monitor::Monitor;
use crate::tasks::map_with_scratch;

const TASK_GROUPS: usize = 16;

/// The matrix with its rows and columns summed by group, or with its entries counted.
pub fn aggregate(
    matrix: Sparse,
    groups: &Partition,
    count: bool,
    monitor: &Monitor,
) -> Result<Vec<Columns>> {
    let size = groups.members.len();
    map_with_scratch(
        size.div_ceil(TASK_GROUPS),
        || Accumulator::new(size),
        |sums, task| {
            let mut result = Columns::default();
            for group in task * TASK_GROUPS..size.min((task + 1) * TASK_GROUPS) {
                let columns = groups.members[group]
                    .iter()
                    .map(|&node| matrix.column(node as usize));
                let total = columns.clone().flat_map(|column| column.1).sum();
                let grid = Grid::new(total, columns.clone().map(|column| column.0.len()).sum());
                for (rows, weights) in columns {
                    for (&row, &weight) in rows.iter().zip(weights) {
                        let other = groups.places[row as usize][0] as usize;
                        if other < size {
                            sums.add(other, weight, grid);
                        }
                    }
                }
                sums.drain(|row, sum, edges| {
                    result.push(row as u32, if count { edges.into() } else { sum })
                });
                result.finish(group as u32);
            }
            monitor.check().map(|()| result)
        },
    )
}
