//! The forms that a network takes: R's sparse matrix, columns on their way to one, and a graph.

use std::ops::Range;

use rayon::prelude::*;

use crate::claims::buckets::accumulate;
use crate::error::{Error, Result};
use crate::memory::{split_into, zeroed};

/// A square matrix in compressed columns, as the Matrix package holds it.
#[derive(Clone, Copy)]
pub struct Sparse<'a> {
    pub(super) starts: &'a [i32],
    pub(super) rows: &'a [i32],
    pub(super) weights: &'a [f64],
}

impl<'a> Sparse<'a> {
    pub fn new(starts: &'a [i32], rows: &'a [i32], weights: &'a [f64]) -> Result<Self> {
        let ends = starts.first() == Some(&0) && starts.last() == Some(&(rows.len() as i32));
        if !ends || !starts.is_sorted() || rows.len() != weights.len() {
            return Err(Error::Input("The network's matrix is damaged.".into()));
        }
        Ok(Self {
            starts,
            rows,
            weights,
        })
    }

    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn entries(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub fn column(&self, node: usize) -> (&'a [u32], &'a [f64]) {
        let range = self.starts[node] as usize..self.starts[node + 1] as usize;
        (
            bytemuck::cast_slice(&self.rows[range.clone()]),
            &self.weights[range],
        )
    }
}

/// Some columns of a sparse matrix, in rising order.
#[derive(Default)]
pub struct Columns {
    /// Each column's number, and where its entries end.
    pub ends: Vec<(u32, usize)>,
    pub rows: Vec<i32>,
    pub weights: Vec<f64>,
}

impl Columns {
    #[inline(always)]
    pub fn push(&mut self, row: u32, weight: f64) {
        self.rows.push(row as i32);
        self.weights.push(weight);
    }

    pub fn finish(&mut self, column: u32) {
        self.ends.push((column, self.rows.len()));
    }

    /// The entries of the columns in `range`, whose sizes are written to `sizes`.
    pub fn select(&self, range: Range<usize>, sizes: &mut [i32]) -> Range<usize> {
        let find = |column| self.ends.partition_point(|end| (end.0 as usize) < column);
        let (first, last) = (find(range.start), find(range.end));
        let start = first.checked_sub(1).map_or(0, |before| self.ends[before].1);
        let mut previous = start;
        for &(column, end) in &self.ends[first..last] {
            sizes[column as usize - range.start] = (end - previous) as i32;
            previous = end;
        }
        start..previous
    }
}

/// Each node's neighbours, in rising order, with the weights of the edges to them.
#[derive(Clone)]
pub struct Graph {
    pub starts: Vec<usize>,
    pub targets: Vec<u32>,
    pub values: Vec<f64>,
}

impl Default for Graph {
    fn default() -> Self {
        Self {
            starts: vec![0],
            targets: Vec::new(),
            values: Vec::new(),
        }
    }
}

impl Graph {
    /// The undirected graph whose upper triangle is given.
    pub fn undirected(upper: Sparse) -> Self {
        Self::transpose(upper.nodes(), |node| upper.column(node), true)
    }

    /// For each node of a directed network, the nodes that have an edge to it.
    pub fn inward(matrix: Sparse) -> Self {
        Self {
            starts: matrix.starts.iter().map(|&start| start as usize).collect(),
            targets: bytemuck::cast_slice(matrix.rows).to_vec(),
            values: matrix.weights.to_vec(),
        }
    }

    /// The graph with every edge turned round.
    pub fn reversed(&self) -> Self {
        Self::transpose(
            self.nodes(),
            |node| (self.neighbours(node), self.weights(node)),
            false,
        )
    }

    /// With `mirror`, each node's own column comes before its row.
    fn transpose<'a>(
        nodes: usize,
        column: impl Fn(usize) -> (&'a [u32], &'a [f64]) + Sync,
        mirror: bool,
    ) -> Self {
        let mut starts = vec![0; nodes + 1];
        for node in 0..nodes {
            let rows = column(node).0;
            starts[node + 1] += if mirror { rows.len() } else { 0 };
            rows.iter().for_each(|&row| starts[row as usize + 1] += 1);
        }
        accumulate(&mut starts);
        let (mut targets, mut values) = (zeroed(starts[nodes]), zeroed(starts[nodes]));
        // Each task fills a band of rows, and finds that band in every column.
        let bands = (starts[nodes] >> 16).clamp(1, rayon::current_num_threads());
        let cut = |band| starts.partition_point(|&start| start * bands < starts[nodes] * band);
        let bands: Vec<_> = (0..bands).map(|band| cut(band)..cut(band + 1)).collect();
        let sizes = || {
            bands
                .iter()
                .map(|band| starts[band.end] - starts[band.start])
        };
        let pieces = (
            &bands,
            split_into(&mut targets, sizes()),
            split_into(&mut values, sizes()),
        );
        pieces.into_par_iter().for_each(|(band, targets, values)| {
            let offset = starts[band.start];
            let mut next: Vec<usize> = starts[band.clone()].iter().map(|at| at - offset).collect();
            for node in if mirror { band.start } else { 0 }..nodes {
                let (rows, weights) = column(node);
                if mirror && band.contains(&node) {
                    let next = &mut next[node - band.start];
                    targets[*next..][..rows.len()].copy_from_slice(rows);
                    values[*next..][..rows.len()].copy_from_slice(weights);
                    *next += rows.len();
                }
                let find = |node| rows.partition_point(|&row| (row as usize) < node);
                let inside = find(band.start)..find(band.end);
                for (&row, &weight) in rows[inside.clone()].iter().zip(&weights[inside]) {
                    let next = &mut next[row as usize - band.start];
                    (targets[*next], values[*next]) = (node as u32, weight);
                    *next += 1;
                }
            }
        });
        Self {
            starts,
            targets,
            values,
        }
    }

    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn neighbours(&self, node: usize) -> &[u32] {
        &self.targets[self.starts[node]..self.starts[node + 1]]
    }

    #[inline(always)]
    pub fn weights(&self, node: usize) -> &[f64] {
        &self.values[self.starts[node]..self.starts[node + 1]]
    }

    #[inline(always)]
    pub fn edges(&self, node: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let neighbours = self.neighbours(node).iter().map(|&target| target as usize);
        neighbours.zip(self.weights(node).iter().copied())
    }

    /// Adds a node with these edges.
    pub fn push(&mut self, edges: impl Iterator<Item = (usize, f64)>) {
        for (target, weight) in edges {
            self.targets.push(target as u32);
            self.values.push(weight);
        }
        self.starts.push(self.targets.len());
    }
}
