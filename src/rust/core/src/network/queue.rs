//! The queue of a shortest-path search, and the kind that needs no comparisons.

use super::graph::Graph;
use crate::claims::ids::set_bits;

pub trait Queue {
    /// Adds the node, or lowers its distance.
    fn lower(&mut self, node: usize, distance: f64);
    /// Takes a node whose distance is final, after every node on a shortest path to it.
    fn pop(&mut self) -> Option<usize>;
    fn holds(&self, node: usize) -> bool;
}

const END: u32 = u32::MAX;
/// Lengths are at least 1. Buckets are a little narrower, so that even an edge that only ties with
/// the shortest path leads to a later bucket.
const BUCKETS_PER_UNIT: f64 = 1.01;
/// Past this, stepping over empty buckets costs more than a heap.
const MOST_BUCKETS_PER_NODE: f64 = 64.0;

/// A ring of buckets of distance (Dial, 1969). The nodes of one bucket can leave in any order.
pub struct Ring {
    /// Each bucket's last entry.
    heads: Vec<u32>,
    /// A bit for each bucket that has entries.
    filled: Vec<u64>,
    /// A node, and the entry before it in its bucket. A lowered node leaves its old entry behind.
    entries: Vec<[u32; 2]>,
    held: Vec<bool>,
    size: usize,
    bucket: usize,
    next: u32,
}

impl Ring {
    /// A ring for the graph, unless its lengths differ too much.
    pub fn new(graph: &Graph) -> Option<Self> {
        let span = graph.values.iter().copied().fold(1.0, f64::max) * BUCKETS_PER_UNIT + 2.0;
        let fits = span < (MOST_BUCKETS_PER_NODE * graph.nodes() as f64).min(65536.0);
        let buckets = fits.then(|| (span as usize + 1).next_power_of_two().max(64))?;
        Some(Self {
            heads: vec![END; buckets],
            filled: vec![0; buckets / 64],
            entries: Vec::new(),
            held: vec![false; graph.nodes()],
            size: 0,
            bucket: 0,
            next: END,
        })
    }

    fn open_next_bucket(&mut self) {
        let mut word = self.bucket / 64;
        let mut bits = self.filled[word] & (u64::MAX << (self.bucket % 64));
        while bits == 0 {
            word = (word + 1) & (self.filled.len() - 1);
            bits = self.filled[word];
        }
        self.bucket = 64 * word + bits.trailing_zeros() as usize;
        self.filled[word] &= !(1 << (self.bucket % 64));
        self.next = std::mem::replace(&mut self.heads[self.bucket], END);
    }
}

impl Queue for Ring {
    #[inline(always)]
    fn lower(&mut self, node: usize, distance: f64) {
        let bucket = (distance * BUCKETS_PER_UNIT) as i64 as usize & (self.heads.len() - 1);
        let before = std::mem::replace(&mut self.heads[bucket], self.entries.len() as u32);
        self.entries.push([node as u32, before]);
        self.filled[bucket / 64] |= 1 << (bucket % 64);
        self.size += usize::from(!std::mem::replace(&mut self.held[node], true));
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        while self.size > 0 {
            if self.next == END {
                self.open_next_bucket();
            }
            let [node, before] = self.entries[self.next as usize];
            self.next = before;
            if std::mem::take(&mut self.held[node as usize]) {
                self.size -= 1;
                return Some(node as usize);
            }
        }
        for (word, bits) in self.filled.iter_mut().enumerate() {
            set_bits(std::mem::take(bits)).for_each(|bit| self.heads[64 * word + bit] = END);
        }
        self.entries.clear();
        (self.bucket, self.next) = (0, END);
        None
    }

    #[inline(always)]
    fn holds(&self, node: usize) -> bool {
        self.held[node]
    }
}
