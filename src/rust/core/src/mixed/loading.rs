//! Λ, the root of the random effects' covariance: one lower triangle for each term.
//!
//! Its entries θ are unconstrained. The likelihood is even in each column, so a variance of zero
//! is an ordinary minimum and needs no bounds.

use rayon::prelude::*;

use super::cells::{TASK_ROWS, for_width};
use super::design::Layout;

/// A `width` × `width` matrix, row after row.
#[derive(Clone)]
pub struct Loading {
    pub width: usize,
    pub values: Vec<f64>,
}

impl Layout {
    /// The row and column in Λ of each entry of θ.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize)> {
        self.terms.iter().flat_map(|term| {
            let end = term.columns.end;
            term.columns
                .clone()
                .flat_map(move |j| (j..end).map(move |i| (i, j)))
        })
    }

    pub fn loading(&self, theta: &[f64]) -> Loading {
        let width = self.cells.width;
        let mut values = vec![0.0; width * width];
        self.entries()
            .zip(theta)
            .for_each(|((i, j), &entry)| values[i * width + j] = entry);
        Loading { width, values }
    }

    /// Picks θ's entries out of a derivative by Λ.
    pub fn by_theta(&self, by_loading: &[f64]) -> impl Iterator<Item = f64> {
        self.entries()
            .map(|(i, j)| by_loading[i * self.cells.width + j])
    }

    /// Adds `scale` times the derivative by Λ of t'Λu, for vectors over all random effects.
    pub fn add_outer(&self, by_loading: &mut [f64], scale: f64, t: &[f64], u: &[f64]) {
        for factor in self
            .factors
            .iter()
            .filter(|factor| !factor.columns.is_empty())
        {
            let width = factor.columns.len();
            let (t, u) = (&t[factor.effects.clone()], &u[factor.effects.clone()]);
            for (i, j) in (0..width).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                let products = t
                    .chunks_exact(width)
                    .zip(u.chunks_exact(width))
                    .map(|(t, u)| t[i] * u[j]);
                let first = factor.columns.start;
                by_loading[(first + i) * self.cells.width + first + j] +=
                    scale * products.sum::<f64>();
            }
        }
    }
}

impl Loading {
    pub fn get(&self, i: usize, j: usize) -> f64 {
        self.values[i * self.width + j]
    }

    /// Writes A = ZΛ.
    pub fn apply(&self, z: &[f64], a: &mut Vec<f64>) {
        a.resize(z.len(), 0.0);
        let piece = TASK_ROWS * self.width.max(1);
        a.par_chunks_mut(piece)
            .zip(z.par_chunks(piece))
            .for_each(|(a, z)| {
                for_width!(self.width, m => {
                    let values = &self.values[..m * m];
                    for (a, z) in a.chunks_exact_mut(m).zip(z.chunks_exact(m)) {
                        (0..m).for_each(|j| a[j] = (j..m).map(|i| z[i] * values[i * m + j]).sum());
                    }
                });
            });
    }
}
