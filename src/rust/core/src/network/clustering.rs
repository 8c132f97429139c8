//! Barrat's weighted clustering: the sum over a node's edges of weight times common neighbours,
//! over strength times (degree - 1).

use rayon::prelude::*;

use super::graph::Graph;
use crate::error::Result;
use crate::monitor::Monitor;
use crate::tasks::map_with_scratch;

const TASK_NODES: usize = 64;

pub fn clustering(graph: &Graph, monitor: &Monitor) -> Result<Vec<f64>> {
    let nodes = graph.nodes();
    let degrees: Vec<u32> = (0..nodes)
        .map(|node| graph.neighbours(node).len() as u32)
        .collect();
    let bits = neighbour_bits(graph);
    let words = nodes.div_ceil(64);
    // An edge is counted from its end of higher degree, by a walk over the other end's list.
    let count = |marks: &mut Vec<u8>, task: usize| {
        let mut common = Vec::new();
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for node in task * TASK_NODES..nodes.min((task + 1) * TASK_NODES) {
                    let neighbours = graph.neighbours(node);
                    neighbours
                        .iter()
                        .for_each(|&other| marks[other as usize] = 1);
                    for &other in neighbours {
                        let other = other as usize;
                        common.push(if (degrees[other], other) > (degrees[node], node) {
                            0
                        } else if !bits.is_empty() && words < 3 * degrees[other] as usize {
                            let row = |node| &bits[node * words..][..words];
                            let both = row(node).iter().zip(row(other));
                            both.map(|(a, b)| u64::from((a & b).count_ones()))
                                .sum::<u64>() as u32
                        } else {
                            let theirs = graph.neighbours(other).iter();
                            theirs.map(|&third| u32::from(marks[third as usize])).sum()
                        });
                    }
                    neighbours
                        .iter()
                        .for_each(|&other| marks[other as usize] = 0);
                }
            },
        );
        monitor.check().map(|()| common)
    };
    let common = map_with_scratch(nodes.div_ceil(TASK_NODES), || vec![0; nodes], count)?;

    let mut sums = vec![0.0; nodes];
    for (task, common) in common.iter().enumerate() {
        let mut common = common.iter();
        for node in task * TASK_NODES..nodes.min((task + 1) * TASK_NODES) {
            let mut own = 0.0;
            for ((other, weight), &count) in graph.edges(node).zip(&mut common) {
                own += weight * count as f64;
                sums[other] += weight * count as f64;
            }
            sums[node] += own;
        }
    }
    sums.par_iter_mut()
        .enumerate()
        .with_min_len(256)
        .for_each(|(node, sum)| {
            if *sum > 0.0 {
                *sum /= graph.weights(node).iter().sum::<f64>() * (degrees[node] - 1) as f64;
            }
        });
    Ok(sums)
}

/// The adjacency matrix as bits, if that is no larger than the graph itself, or else nothing.
fn neighbour_bits(graph: &Graph) -> Vec<u64> {
    let words = graph.nodes().div_ceil(64);
    if words == 0 || words * graph.nodes() > graph.targets.len() {
        return Vec::new();
    }
    let mut bits = vec![0; words * graph.nodes()];
    bits.par_chunks_mut(words)
        .enumerate()
        .with_min_len(256)
        .for_each(|(node, row)| {
            for &other in graph.neighbours(node) {
                row[other as usize / 64] |= 1 << (other % 64);
            }
        });
    bits
}
