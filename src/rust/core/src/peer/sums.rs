//! Sums of several node values over each node's peers, side by side in one pass over the ties.

use super::ties::{Lanes, Reading, Ties};
use crate::memory::zeroed;

/// The number of sums that one pass carries.
const WIDEST: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Zero,
    One,
    /// Makes the sum negative, whatever else is in it.
    Veto,
}

/// What a node adds to one sum, before the weight of the tie.
pub struct Channel<'a> {
    pub marks: Vec<Mark>,
    /// By row, and by node. Each multiplies the nodes that are marked `One`.
    pub values: Option<&'a [f64]>,
    pub emphasis: Option<&'a [f64]>,
}

impl PartialEq for Channel<'_> {
    fn eq(&self, other: &Self) -> bool {
        let sources =
            |channel: &Self| [channel.values, channel.emphasis].map(|x| x.map(<[_]>::as_ptr));
        sources(self) == sources(other) && self.marks == other.marks
    }
}

/// The sums of each pass. Its memory is reused from one network to the next.
#[derive(Default)]
pub struct Sums(Vec<Pass>);

#[derive(Default)]
struct Pass {
    buffer: Vec<f64>,
    start: usize,
    width: usize,
}

impl Sums {
    pub fn compute(&mut self, ties: &Ties, reading: Reading, channels: &[Channel], rows: &[u32]) {
        self.0
            .resize_with(channels.len().div_ceil(WIDEST), Pass::default);
        for (pass, group) in self.0.iter_mut().zip(channels.chunks(WIDEST)) {
            match group.len() {
                ..=2 => pass.run::<2>(ties, reading, group, rows),
                3..=4 => pass.run::<4>(ties, reading, group, rows),
                _ => pass.run::<WIDEST>(ties, reading, group, rows),
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, channel: usize, node: usize) -> f64 {
        let pass = &self.0[channel / WIDEST];
        pass.buffer[pass.start + node * pass.width + channel % WIDEST]
    }
}

impl Pass {
    /// `rows` has each node's row of the channels' values.
    fn run<const L: usize>(
        &mut self,
        ties: &Ties,
        reading: Reading,
        group: &[Channel],
        rows: &[u32],
    ) {
        let size = rows.len() * L;
        if self.buffer.len() < 2 * size + WIDEST {
            self.buffer = zeroed(2 * size + WIDEST);
        }
        // Starting on a cache line keeps each node's lanes within one.
        (self.start, self.width) = (self.buffer.as_ptr().align_offset(64).min(WIDEST), L);
        let (sums, values) = self.buffer[self.start..][..2 * size].split_at_mut(size);
        let values: &mut [Lanes<L>] = values.as_chunks_mut().0;
        for (node, &row) in rows.iter().enumerate() {
            for (lane, channel) in group.iter().enumerate() {
                let value = channel
                    .values
                    .and_then(|x| x.get(row as usize))
                    .unwrap_or(&1.0);
                let emphasis = channel.emphasis.map_or(1.0, |x| x[node]);
                values[node][lane] =
                    [0.0, value * emphasis, f64::NEG_INFINITY][channel.marks[node] as usize];
            }
        }
        ties.sum_over_peers(reading, values, sums.as_chunks_mut().0);
    }
}
