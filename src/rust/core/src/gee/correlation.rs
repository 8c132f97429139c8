//! Working correlations, and products with their inverses.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};

use super::panel::Block;
use super::serial::Decay;
use crate::simd::{sum, vectorised};

#[derive(Clone, Copy, PartialEq)]
pub enum Structure {
    Independence,
    Exchangeable,
    /// Waves are times in steps. A correlation can be negative only if they are whole numbers.
    Autoregressive,
    /// Waves are codes from one to this number.
    Unstructured(usize),
}

#[derive(Clone)]
pub enum Correlation {
    Independence,
    Exchangeable(f64),
    Autoregressive(Decay),
    Unstructured(Mat<f64>),
}

impl Correlation {
    /// The parameters. Those of a matrix are its upper triangle, row by row.
    pub fn values(&self) -> Vec<f64> {
        match self {
            Self::Independence => Vec::new(),
            Self::Exchangeable(alpha) => vec![*alpha],
            Self::Autoregressive(decay) => vec![decay.correlation()],
            Self::Unstructured(matrix) => (0..matrix.ncols())
                .flat_map(|j| matrix.col_as_slice(j)[j + 1..].iter().copied())
                .collect(),
        }
    }

    pub fn is_positive_definite(&self) -> bool {
        match self {
            Self::Unstructured(matrix) => matrix.llt(Side::Lower).is_ok(),
            _ => true,
        }
    }

    /// R⁻¹ times the block's `columns`.
    pub(super) fn solve(&self, block: &Block, columns: &Mat<f64>) -> Mat<f64> {
        let mut solved = columns.clone();
        match self {
            Self::Independence => {}
            Self::Exchangeable(alpha) => solve_exchangeable(*alpha, block, &mut solved),
            Self::Autoregressive(decay) => decay.solve(block, &mut solved),
            Self::Unstructured(matrix) => solve_unstructured(matrix, block, &mut solved),
        }
        solved
    }
}

fn solve_exchangeable(alpha: f64, block: &Block, columns: &mut Mat<f64>) {
    let scale = (1.0 - alpha).recip();
    vectorised!(for cluster in &block.clusters {
        let share = alpha / (1.0 + alpha * (cluster.len() - 1) as f64);
        for j in 0..columns.ncols() {
            let values = &mut columns.col_as_slice_mut(j)[cluster.clone()];
            let common = share * sum(values);
            values
                .iter_mut()
                .for_each(|value| *value = scale * (*value - common));
        }
    })
}

fn solve_unstructured(matrix: &Mat<f64>, block: &Block, columns: &mut Mat<f64>) {
    let waves = |index: usize| &block.waves[block.clusters[index].clone()];
    let mut order: Vec<usize> = (0..block.clusters.len()).collect();
    order.sort_by(|&a, &b| waves(a).partial_cmp(waves(b)).expect("waves are codes"));
    for alike in order.chunk_by(|&a, &b| waves(a) == waves(b)) {
        let pattern = waves(alike[0]);
        let part = Mat::from_fn(pattern.len(), pattern.len(), |i, j| {
            matrix[(pattern[i] as usize - 1, pattern[j] as usize - 1)]
        });
        // The equations need only an inverse, which an indefinite estimate has too.
        let inverse = part.partial_piv_lu().inverse();
        for &index in alike {
            let mut rows = columns.subrows_mut(block.clusters[index].start, pattern.len());
            let product = &inverse * &rows;
            rows.copy_from(product);
        }
    }
}
