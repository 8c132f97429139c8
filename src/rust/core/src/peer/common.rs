//! The number of peers that the two ends of each tie have in common.

use rayon::prelude::*;

use super::ties::Ties;
use crate::error::Result;
use crate::monitor::Monitor;
use crate::simd::vectorised;

const NODES_PER_TASK: usize = 256;

/// One count for each entry of `ties`, in the same order.
pub fn common_peers(ties: &Ties, monitor: &Monitor) -> Result<Vec<f64>> {
    let nodes = ties.nodes();
    let words = nodes.div_ceil(64);
    // A row of bits for every node is faster than its list of peers, if it is also shorter.
    let all_bits = (nodes * words <= ties.entries()).then(|| {
        let mut bits = vec![0; nodes * words];
        for (node, row) in bits.chunks_mut(words.max(1)).enumerate() {
            flip_peers(ties, node, row);
        }
        bits
    });
    let count_block = |first: usize| {
        let (mut own, mut counts) = (vec![0; words], Vec::new());
        let last = nodes.min(first + NODES_PER_TASK);
        for node in first..last {
            flip_peers(ties, node, &mut own);
            vectorised! {
                for &peer in ties.column(node).0 {
                    let peer = peer as usize;
                    counts.push(f64::from(match &all_bits {
                        Some(bits) => bits_in_both(&own, &bits[peer * words..][..words]),
                        None => bits_set_at(&own, ties.column(peer).0),
                    }));
                }
            }
            flip_peers(ties, node, &mut own);
        }
        monitor.advance(last - first).map(|()| counts)
    };
    monitor.begin("Common peers", nodes);
    let firsts = (0..nodes).into_par_iter().step_by(NODES_PER_TASK);
    Ok(firsts
        .map(count_block)
        .collect::<Result<Vec<_>>>()?
        .concat())
}

fn flip_peers(ties: &Ties, node: usize, bits: &mut [u64]) {
    for (peer, _) in ties.of(node) {
        bits[peer / 64] ^= 1 << (peer % 64);
    }
}

#[inline(always)]
fn bits_in_both(left: &[u64], right: &[u64]) -> u32 {
    left.iter()
        .zip(right)
        .map(|(a, b)| (a & b).count_ones())
        .sum()
}

#[inline(always)]
fn bits_set_at(bits: &[u64], places: &[u32]) -> u32 {
    let bit = |place: usize| (bits[place / 64] >> (place % 64)) as u32 & 1;
    places.iter().map(|&place| bit(place as usize)).sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::ties::testing::{Stored, dense_networks};
    use super::*;

    proptest! {
        #[test]
        fn counts_match_brute_force(matrix in dense_networks()) {
            let n = matrix.len();
            let sparse = Stored::new(n, |i, j| matrix[i][j]);
            let ties = sparse.ties();
            let shared = |i: usize, j: usize| {
                (0..n).filter(|&k| matrix[i][k] * matrix[j][k] > 0.0).count() as f64
            };
            let expected: Vec<_> =
                (0..n).flat_map(|i| ties.of(i).map(move |(j, _)| shared(i, j))).collect();
            prop_assert_eq!(common_peers(&ties, &Monitor::default()).unwrap(), expected);
        }
    }
}
