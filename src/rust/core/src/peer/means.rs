//! Peer means of several variables over a panel, with one pass over each period's ties.

use rayon::prelude::*;

use super::ties::{Lanes, Reading, Ties};
use crate::error::Result;
use crate::monitor::Monitor;

/// The number of sums that one pass over the ties carries.
const WIDEST: usize = 8;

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

/// Results by row. They are NaN for a node with neither a source row nor a place in the network.
pub struct PeerColumns {
    pub means: Vec<Vec<f64>>,
    pub strength: Vec<f64>,
}

/// With `by_strength`, each tie is also weighted by the peer's own strength.
pub fn peer_means(
    waves: &[Wave],
    variables: &[Variable],
    by_strength: bool,
    rows: usize,
    monitor: &Monitor,
) -> Result<PeerColumns> {
    monitor.begin("Peer means", waves.len());
    let parts = waves.par_iter().map(|wave| {
        let part = wave.means(variables, by_strength);
        monitor.advance(1).map(|()| part)
    });
    let parts: Vec<_> = parts.collect::<Result<_>>()?;
    let join = |pick: &dyn Fn(&PeerColumns) -> &[f64]| {
        let mut column = vec![f64::NAN; rows];
        for (wave, part) in waves.iter().zip(&parts) {
            for (&row, &value) in wave.targets.iter().zip(pick(part)) {
                column[row as usize - 1] = value;
            }
        }
        column
    };
    Ok(PeerColumns {
        means: (0..variables.len())
            .map(|k| join(&|part| &part.means[k]))
            .collect(),
        strength: join(&|part| &part.strength),
    })
}

impl Wave<'_> {
    /// Results in the order of `targets`.
    fn means(&self, variables: &[Variable], by_strength: bool) -> PeerColumns {
        let listed = self.node_of_source.iter().chain(self.node_of_target);
        let nodes = listed.fold(self.ties.nodes(), |most, &node| most.max(node as usize));
        let mut row_of_node = vec![None; nodes];
        for (&row, &node) in self.sources.iter().zip(self.node_of_source) {
            row_of_node[node as usize - 1] = Some(row as u32 - 1);
        }
        let mut channels = vec![vec![1.0; nodes]];
        let emphasis = by_strength.then(|| Sums::new(&self.ties, Reading::Both, &channels));
        let peers: Vec<_> = variables
            .iter()
            .map(|variable| Peers::new(variable, &row_of_node, emphasis.as_ref(), &mut channels))
            .collect();
        let sums = Sums::new(&self.ties, self.reading, &channels);
        let strength = sums.channel(0);
        let column = |value: &dyn Fn(usize) -> f64| {
            let exists = |&node: &usize| node < self.ties.nodes() || row_of_node[node].is_some();
            let nodes = self.node_of_target.iter().map(|&node| node as usize - 1);
            nodes
                .map(|node| Some(node).filter(exists).map_or(f64::NAN, value))
                .collect()
        };
        let means = |peers: &Peers| {
            column(&|node| match strength(node) {
                0.0 => peers.mean_of_others(node),
                _ => peers.mean(node, &sums),
            })
        };
        PeerColumns {
            means: peers.iter().map(means).collect(),
            strength: column(&strength),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Counted,
    /// Known not to be among the chosen peers.
    Outside,
    /// Among the chosen peers, with a missing value.
    Missing,
    Unknown,
}

/// One variable in one wave. With no peer to average, the mean is 0 if some peers are known to be
/// outside the chosen group and none in it, and is missing otherwise.
struct Peers<'a> {
    values: &'a [f64],
    row_of_node: &'a [Option<u32>],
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
    /// Adds to `channels` the node values whose sums over peers give the mean.
    fn new(
        variable: &Variable<'a>,
        row_of_node: &'a [Option<u32>],
        emphasis: Option<&Sums>,
        channels: &mut Vec<Vec<f64>>,
    ) -> Self {
        let (values, nodes) = (variable.values, row_of_node.len());
        let (mut weighted, mut counted) = (vec![0.0; nodes], vec![0.0; nodes]);
        let (mut roles, mut counts, mut total) = (vec![Role::Unknown; nodes], [0; 4], 0.0);
        for (node, row) in row_of_node.iter().enumerate() {
            let Some(row) = row.map(|row| row as usize) else {
                continue;
            };
            roles[node] = match variable.among.map_or(1, |among| among[row]) {
                0 => Role::Outside,
                1 if values[row].is_nan() => Role::Missing,
                1 => Role::Counted,
                _ => Role::Unknown,
            };
            counts[roles[node] as usize] += 1;
            if roles[node] == Role::Counted {
                let factor = emphasis.map_or(1.0, |strength| strength.channel(0)(node));
                (weighted[node], counted[node]) = (factor * values[row], factor);
                total += values[row];
            }
        }
        let mut place = |channel: Vec<f64>| {
            let known = channels.iter().position(|other| *other == channel);
            known.unwrap_or_else(|| {
                channels.push(channel);
                channels.len() - 1
            })
        };
        let (numerator, denominator) = (place(weighted), place(counted));
        let outside = (counts[Role::Outside as usize] > 0).then(|| {
            let signs = [0.0, 1.0, f64::NEG_INFINITY, 0.0];
            place(roles.iter().map(|&role| signs[role as usize]).collect())
        });
        Self {
            values,
            row_of_node,
            roles,
            counts,
            total,
            numerator,
            denominator,
            outside,
        }
    }

    fn mean(&self, node: usize, sums: &Sums) -> f64 {
        let sum = |channel| sums.channel(channel)(node);
        if sum(self.denominator) > 0.0 {
            sum(self.numerator) / sum(self.denominator)
        } else if self.outside.is_some_and(|outside| sum(outside) > 0.0) {
            0.0
        } else {
            f64::NAN
        }
    }

    /// An isolate weighs every other node equally, which needs only the total.
    fn mean_of_others(&self, node: usize) -> f64 {
        let others = |role| self.counts[role as usize] - usize::from(self.roles[node] == role);
        if others(Role::Counted) > 0 {
            let own = self.row_of_node[node].filter(|_| self.roles[node] == Role::Counted);
            let own = own.map_or(0.0, |row| self.values[row as usize]);
            (self.total - own) / others(Role::Counted) as f64
        } else if others(Role::Outside) > 0 && others(Role::Missing) == 0 {
            0.0
        } else {
            f64::NAN
        }
    }
}

/// For each pass over the ties: its width, where the sums start, and the sums, node by node.
struct Sums(Vec<(usize, usize, Vec<f64>)>);

impl Sums {
    fn new(ties: &Ties, reading: Reading, channels: &[Vec<f64>]) -> Self {
        let passes = channels.chunks(WIDEST).map(|group| match group.len() {
            ..=2 => pass::<2>(ties, reading, group),
            3..=4 => pass::<4>(ties, reading, group),
            _ => pass::<WIDEST>(ties, reading, group),
        });
        Self(passes.collect())
    }

    fn channel(&self, channel: usize) -> impl Fn(usize) -> f64 {
        let (width, start, sums) = &self.0[channel / WIDEST];
        move |node| sums[start + node * width + channel % WIDEST]
    }
}

fn pass<const L: usize>(
    ties: &Ties,
    reading: Reading,
    channels: &[Vec<f64>],
) -> (usize, usize, Vec<f64>) {
    let size = channels[0].len() * L;
    // Starting on a cache line keeps each node's lanes within one.
    let mut buffer = vec![0.0; 2 * size + WIDEST];
    let start = buffer.as_ptr().align_offset(64).min(WIDEST);
    let (sums, values) = buffer[start..][..2 * size].split_at_mut(size);
    let values: &mut [Lanes<L>] = values.as_chunks_mut().0;
    for (node, lanes) in values.iter_mut().enumerate() {
        for (lane, channel) in lanes.iter_mut().zip(channels) {
            *lane = channel[node];
        }
    }
    ties.sum_over_peers(reading, values, sums.as_chunks_mut().0);
    (L, start, buffer)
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
            let result = wave.means(&variables, false);
            for (i, row) in matrix.iter().enumerate() {
                let strength: f64 = row.iter().sum();
                prop_assert!((result.strength[i] - strength).abs() < 1e-12);
                let weight = |j: usize| match strength {
                    0.0 => f64::from(i != j) / (n - 1) as f64,
                    _ => row[j] / strength,
                };
                for (values, means) in columns.iter().zip(&result.means) {
                    let expected: f64 = (0..n).map(|j| weight(j) * values[j]).sum();
                    prop_assert!((means[i] - expected).abs() < 1e-12);
                }
            }
        }
    }
}
