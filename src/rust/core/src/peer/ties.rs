//! Each node's peers, and the weighted sum over them that every peer variable rests on.

use crate::network::graph::Sparse;
use crate::simd::vectorised;

/// A matrix whose column `i` holds the peers of node `i`.
pub type Ties<'a> = Sparse<'a>;

/// Which way the stored ties run. `Both` also reads an undirected network from one triangle.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Stored,
    Reversed,
    Both,
}

/// One node's values of `L` variables, side by side so that one instruction serves them all.
pub type Lanes<const L: usize> = [f64; L];

impl<'a> Ties<'a> {
    pub fn of(&self, node: usize) -> impl Iterator<Item = (usize, f64)> + use<'a> {
        let (peers, weights) = self.column(node);
        peers
            .iter()
            .map(|&peer| peer as usize)
            .zip(weights.iter().copied())
    }

    /// Sets `sums` to each node's weighted sum of `values` over its peers.
    pub fn sum_over_peers<const L: usize>(
        &self,
        reading: Reading,
        values: &[Lanes<L>],
        sums: &mut [Lanes<L>],
    ) {
        sums.fill([0.0; L]);
        vectorised! {
            for node in 0..self.nodes() {
                let (peers, weights) = self.column(node);
                if reading != Reading::Stored {
                    let own = values[node];
                    for k in 0..peers.len().min(weights.len()) {
                        add_scaled(&mut sums[peers[k] as usize], weights[k], &own);
                    }
                }
                if reading != Reading::Reversed {
                    add_scaled(&mut sums[node], 1.0, &weighted_sum(peers, weights, values));
                }
            }
        }
    }
}

/// Two running sums hide the latency of addition. Their order is the same for any `L`.
#[inline(always)]
fn weighted_sum<const L: usize>(peers: &[u32], weights: &[f64], values: &[Lanes<L>]) -> Lanes<L> {
    let (mut even, mut odd) = ([0.0; L], [0.0; L]);
    let count = peers.len().min(weights.len());
    for pair in 0..count / 2 {
        let k = 2 * pair;
        add_scaled(&mut even, weights[k], &values[peers[k] as usize]);
        add_scaled(&mut odd, weights[k + 1], &values[peers[k + 1] as usize]);
    }
    if count % 2 == 1 {
        add_scaled(
            &mut even,
            weights[count - 1],
            &values[peers[count - 1] as usize],
        );
    }
    add_scaled(&mut even, 1.0, &odd);
    even
}

#[inline(always)]
pub fn add_scaled<const L: usize>(sum: &mut Lanes<L>, weight: f64, values: &Lanes<L>) {
    for lane in 0..L {
        sum[lane] += weight * values[lane];
    }
}

#[cfg(test)]
pub(super) mod testing {
    use proptest::prelude::*;

    /// A small directed network as a dense matrix, with isolates more often than not.
    pub fn dense_networks() -> impl Strategy<Value = Vec<Vec<f64>>> {
        let weight = prop_oneof![3 => Just(0.0), 1 => 0.1..9.0];
        let square = move |n| prop::collection::vec(prop::collection::vec(weight.clone(), n), n);
        (2..12usize).prop_flat_map(square).prop_map(|mut matrix| {
            (0..matrix.len()).for_each(|node| matrix[node][node] = 0.0);
            matrix
        })
    }

    pub struct Stored(Vec<i32>, Vec<i32>, Vec<f64>);

    impl Stored {
        pub fn new(nodes: usize, weight: impl Fn(usize, usize) -> f64) -> Self {
            let mut sparse = Self(vec![0], vec![], vec![]);
            for node in 0..nodes {
                for peer in (0..nodes).filter(|&peer| weight(node, peer) > 0.0) {
                    sparse.1.push(peer as i32);
                    sparse.2.push(weight(node, peer));
                }
                sparse.0.push(sparse.1.len() as i32);
            }
            sparse
        }

        pub fn ties(&self) -> super::Ties<'_> {
            super::Ties::new(&self.0, &self.1, &self.2).unwrap()
        }
    }
}
