//! Peer means of several variables over a panel, with one pass over each period's ties.

use std::sync::Mutex;

use super::sums::{Channel, Mark, Sums};
use super::ties::{Reading, Ties};
use crate::error::Result;
use crate::monitor::Monitor;
use crate::tasks::map_with_scratch;

const NO_ROW: u32 = u32::MAX;

/// A variable on the panel's rows. NaN is missing.
pub struct Variable<'a> {
    pub values: &'a [f64],
    /// 1 where the row counts as a peer, 0 where it does not, and negative where that is unknown.
    pub among: Option<&'a [i32]>,
}

/// One period's network, the rows that hold the peers' values, and the rows that get their means.
/// Rows and nodes count from 1, as in R. A node past the network's last is an isolate.
pub struct Wave<'a> {
    pub ties: Ties<'a>,
    pub reading: Reading,
    pub sources: &'a [i32],
    pub node_of_source: &'a [i32],
    pub targets: &'a [i32],
    pub node_of_target: &'a [i32],
}

/// Results by row. What is not known is left as it was, which is all of a node with neither a source
/// row nor a place in the network.
pub struct PeerColumns<'a> {
    pub means: Vec<&'a mut [f64]>,
    pub strength: &'a mut [f64],
}

/// With `by_strength`, each tie is also weighted by the peer's own strength.
pub fn peer_means(
    waves: &[Wave],
    variables: &[Variable],
    by_strength: bool,
    columns: PeerColumns,
    monitor: &Monitor,
) -> Result<()> {
    monitor.begin("Peer means", waves.len());
    let columns = Mutex::new(columns);
    let task = |sums: &mut Sums, wave: usize| {
        waves[wave].write_means(variables, by_strength, sums, &columns);
        monitor.advance(1)
    };
    map_with_scratch(waves.len(), Sums::default, task).map(drop)
}

impl Wave<'_> {
    fn write_means(
        &self,
        variables: &[Variable],
        by_strength: bool,
        sums: &mut Sums,
        columns: &Mutex<PeerColumns>,
    ) {
        let last = |nodes: &[i32]| nodes.iter().fold(0, |last, &node| node.max(last)) as usize;
        let nodes = self
            .ties
            .nodes()
            .max(last(self.node_of_source))
            .max(last(self.node_of_target));
        let mut rows = vec![NO_ROW; nodes];
        for (&row, &node) in self.sources.iter().zip(self.node_of_source) {
            rows[node as usize - 1] = row as u32 - 1;
        }
        let everyone = || Channel {
            marks: vec![Mark::One; nodes],
            values: None,
            emphasis: None,
        };
        let emphasis: Option<Vec<_>> = by_strength.then(|| {
            sums.compute(&self.ties, Reading::Both, &[everyone()], &rows);
            (0..nodes).map(|node| sums.get(0, node)).collect()
        });
        let mut channels = vec![everyone()];
        let peers: Vec<_> = variables
            .iter()
            .map(|variable| Peers::new(variable, &rows, emphasis.as_deref(), &mut channels))
            .collect();
        sums.compute(&self.ties, self.reading, &channels, &rows);

        let mut columns = columns.lock().unwrap();
        for (&row, &node) in self.targets.iter().zip(self.node_of_target) {
            let (row, node) = (row as usize - 1, node as usize - 1);
            if node >= self.ties.nodes() && rows[node] == NO_ROW {
                continue;
            }
            let strength = sums.get(0, node);
            columns.strength[row] = strength;
            for (k, peers) in peers.iter().enumerate() {
                let mean = match strength {
                    0.0 => peers.mean_of_others(node, rows[node]),
                    _ => peers.mean(node, sums),
                };
                if let Some(mean) = mean {
                    columns.means[k][row] = mean;
                }
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Counted,
    /// Among the chosen peers, with a missing value.
    Missing,
    /// Known not to be among the chosen peers.
    Outside,
    Unknown,
}

/// One variable in one wave. With no peer to average, the mean is 0 if some peers are known to be
/// outside the chosen group and none in it, and is missing otherwise.
struct Peers<'a> {
    values: &'a [f64],
    roles: Vec<Role>,
    /// The number of nodes in each role.
    counts: [usize; 4],
    total: f64,
    numerator: usize,
    denominator: usize,
    /// The channel whose sum is positive where an empty mean is 0.
    outside: Option<usize>,
}

impl<'a> Peers<'a> {
    /// Adds to `channels` those whose sums over peers give the mean.
    fn new(
        variable: &Variable<'a>,
        rows: &[u32],
        emphasis: Option<&'a [f64]>,
        channels: &mut Vec<Channel<'a>>,
    ) -> Self {
        use {Mark::*, Role::*};
        let values = variable.values;
        let (mut roles, mut counts, mut total) = (vec![Unknown; rows.len()], [0; 4], 0.0);
        for node in (0..rows.len()).filter(|&node| rows[node] != NO_ROW) {
            let row = rows[node] as usize;
            let among = variable.among.map_or(1, |among| among[row]);
            // Tables, because a branch on a node's state cannot be predicted.
            let inside = [Counted, Missing][usize::from(values[row].is_nan())];
            let role = [Outside, inside, Unknown][(among as u32).min(2) as usize];
            total += [values[row], 0.0, 0.0, 0.0][role as usize];
            counts[role as usize] += 1;
            roles[node] = role;
        }
        let mut place = |by_role: [Mark; 4], values, emphasis| {
            let marks = roles.iter().map(|&role| by_role[role as usize]).collect();
            let channel = Channel {
                marks,
                values,
                emphasis,
            };
            let known = channels.iter().position(|other| *other == channel);
            known.unwrap_or_else(|| {
                channels.push(channel);
                channels.len() - 1
            })
        };
        let numerator = place([One, Zero, Zero, Zero], Some(values), emphasis);
        let denominator = place([One, Zero, Zero, Zero], None, emphasis);
        let outside =
            (counts[Outside as usize] > 0).then(|| place([Zero, Veto, One, Zero], None, None));
        Self {
            values,
            roles,
            counts,
            total,
            numerator,
            denominator,
            outside,
        }
    }

    #[inline(always)]
    fn mean(&self, node: usize, sums: &Sums) -> Option<f64> {
        let weight = sums.get(self.denominator, node);
        if weight > 0.0 {
            return Some(sums.get(self.numerator, node) / weight);
        }
        (sums.get(self.outside?, node) > 0.0).then_some(0.0)
    }

    /// An isolate weighs every other node equally, which needs only the total.
    fn mean_of_others(&self, node: usize, row: u32) -> Option<f64> {
        let others = |role| self.counts[role as usize] - usize::from(self.roles[node] == role);
        if others(Role::Counted) == 0 {
            return (others(Role::Outside) > 0 && others(Role::Missing) == 0).then_some(0.0);
        }
        let own = match self.roles[node] {
            Role::Counted => self.values[row as usize],
            _ => 0.0,
        };
        Some((self.total - own) / others(Role::Counted) as f64)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::ties::testing::{Stored, dense_networks};
    use super::*;

    proptest! {
        #[test]
        fn means_match_the_dense_definition(
            matrix in dense_networks(),
            columns in prop::collection::vec(prop::collection::vec(-5.0..5.0f64, 12), 0..11),
        ) {
            let n = matrix.len();
            let sparse = Stored::new(n, |i, j| matrix[i][j]);
            let rows: Vec<i32> = (1..=n as i32).collect();
            let wave = Wave { ties: sparse.ties(), reading: Reading::Stored, node_of_source: &rows, node_of_target: &rows, sources: &rows, targets: &rows };
            let variables: Vec<_> =
                columns.iter().map(|values| Variable { values, among: None }).collect();
            let (mut means, mut strengths) = (vec![vec![f64::NAN; n]; columns.len()], vec![0.0; n]);
            let result = PeerColumns { means: means.iter_mut().map(Vec::as_mut_slice).collect(), strength: &mut strengths };
            peer_means(&[wave], &variables, false, result, &Monitor::default()).unwrap();
            for (i, row) in matrix.iter().enumerate() {
                let strength: f64 = row.iter().sum();
                prop_assert!((strengths[i] - strength).abs() < 1e-12);
                let weight = |j: usize| match strength {
                    0.0 => f64::from(i != j) / (n - 1) as f64,
                    _ => row[j] / strength,
                };
                for (values, means) in columns.iter().zip(&means) {
                    let expected: f64 = (0..n).map(|j| weight(j) * values[j]).sum();
                    prop_assert!((means[i] - expected).abs() < 1e-12);
                }
            }
        }
    }
}
