//! Adds sparse matrices whose nodes are among those of a larger one.

use rayon::prelude::*;

use super::graph::Sparse;
use crate::claims::buckets::accumulate;
use crate::error::{Error, Result};
use crate::memory::split_into;

const COLUMNS_PER_TASK: usize = 64;

/// A matrix, and the node of the sum that each of its nodes is. `places` rise.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub matrix: Sparse<'a>,
    pub places: &'a [i32],
}

/// The sum of at most two terms. It is sized first, so that it can be written where it will stay.
pub struct Sum<'a> {
    terms: Vec<Term<'a>>,
    pub starts: Vec<i32>,
}

impl<'a> Sum<'a> {
    pub fn new(terms: Vec<Term<'a>>, nodes: usize) -> Result<Self> {
        let entries: usize = terms.iter().map(|term| term.matrix.entries()).sum();
        if terms.len() > 2 || entries > i32::MAX as usize {
            return Err(Error::Input("These matrices cannot be added.".into()));
        }
        let mut sum = Self {
            terms,
            starts: Vec::new(),
        };
        let size = |end: usize| {
            let mut size = 0;
            if end > 0 {
                sum.merge(end - 1, |_, _| size += 1);
            }
            size
        };
        let mut starts: Vec<i32> = (0..nodes + 1).into_par_iter().map(size).collect();
        accumulate(&mut starts);
        sum.starts = starts;
        Ok(sum)
    }

    pub fn entries(&self) -> usize {
        self.starts.last().map_or(0, |&end| end as usize)
    }

    pub fn write(&self, rows: &mut [i32], weights: &mut [f64]) {
        let nodes = self.starts.len() - 1;
        let tasks = (0..nodes).step_by(COLUMNS_PER_TASK);
        let tasks: Vec<_> = tasks
            .map(|first| first..nodes.min(first + COLUMNS_PER_TASK))
            .collect();
        let lengths = || {
            tasks
                .iter()
                .map(|task| (self.starts[task.end] - self.starts[task.start]) as usize)
        };
        let targets = split_into(rows, lengths())
            .into_par_iter()
            .zip(split_into(weights, lengths()));
        targets.zip(&tasks).for_each(|((rows, weights), task)| {
            let mut next = 0;
            for node in task.clone() {
                self.merge(node, |row, weight| {
                    (rows[next], weights[next]) = (row, weight);
                    next += 1;
                });
            }
        });
    }

    /// Visits the entries of one column of the sum, in rising order.
    #[inline(always)]
    fn merge(&self, node: usize, mut visit: impl FnMut(i32, f64)) {
        let column = |term: usize| {
            let Term { matrix, places } = *self.terms.get(term)?;
            let (rows, weights) = matrix.column(places.binary_search(&(node as i32)).ok()?);
            Some((places, rows, weights))
        };
        let (a, b) = (column(0).unwrap_or_default(), column(1).unwrap_or_default());
        let (mut i, mut j) = (0, 0);
        // Without branches, because which term comes next cannot be predicted.
        while i < a.1.len() && j < b.1.len() {
            let (first, second) = (a.0[a.1[i] as usize], b.0[b.1[j] as usize]);
            let (from_a, from_b) = (first <= second, second <= first);
            visit(
                first.min(second),
                a.2[i] * f64::from(from_a) + b.2[j] * f64::from(from_b),
            );
            i += usize::from(from_a);
            j += usize::from(from_b);
        }
        for ((places, rows, weights), rest) in [(a, i), (b, j)] {
            for (&row, &weight) in rows[rest..].iter().zip(&weights[rest..]) {
                visit(places[row as usize], weight);
            }
        }
    }
}
