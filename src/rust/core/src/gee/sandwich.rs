//! Sandwich covariances, in a basis where the information is the identity.

use faer::{Mat, Side};
use rayon::prelude::*;

use super::equations::Solution;
use super::panel::Block;
use crate::error::{Error, Result};
use crate::simd::add_scaled;

#[derive(Clone, Copy, PartialEq)]
pub enum Correction {
    None,
    KauermannCarroll,
    ManclDeRouen,
    Jackknife,
}

/// One term of a covariance. With two crossed levels, their intersection is subtracted.
pub struct Clustering<'a> {
    /// Each of the caller's rows' cluster, counted from one.
    pub codes: &'a [i32],
    pub count: usize,
    pub sign: f64,
}

pub struct Scores<'a> {
    pub blocks: &'a [Block],
    solution: &'a Solution,
    /// Maps this basis to the whitened coefficients.
    pub root: Mat<f64>,
    /// Each block's Q and D in this basis, with a column for each row.
    pub solved: Vec<Mat<f64>>,
    pub derivatives: Vec<Mat<f64>>,
}

pub fn singular() -> Error {
    Error::Numerical("The data do not determine every coefficient. Check the offset and the weights for extreme values.".into())
}

impl<'a> Scores<'a> {
    pub fn new(blocks: &'a [Block], solution: &'a Solution) -> Result<Self> {
        let p = solution.beta.len();
        let factor = solution
            .information
            .llt(Side::Lower)
            .map_err(|_| singular())?;
        let mut root = Mat::identity(p, p);
        factor
            .L()
            .transpose()
            .solve_upper_triangular_in_place(&mut root);
        let parts = blocks
            .par_iter()
            .zip(&solution.residuals)
            .map(|(block, residuals)| {
                let derivative = block.derivative(residuals);
                let solved = solution.correlation.solve(block, &derivative);
                (
                    root.transpose() * solved.transpose(),
                    root.transpose() * derivative.transpose(),
                )
            });
        let (solved, derivatives) = parts.unzip();
        Ok(Self {
            blocks,
            solution,
            root,
            solved,
            derivatives,
        })
    }

    /// Sums of the rows' terms of the equations, with a column for each of `count` groups.
    pub fn sums(&self, count: usize, group: impl Fn(usize) -> usize) -> Mat<f64> {
        let mut sums = Mat::zeros(self.root.ncols(), count);
        for ((block, solved), residuals) in self
            .blocks
            .iter()
            .zip(&self.solved)
            .zip(&self.solution.residuals)
        {
            for (place, (&row, &residual)) in block.rows.iter().zip(&residuals.pearson).enumerate()
            {
                add_scaled(
                    sums.col_as_slice_mut(group(row as usize)),
                    residual,
                    solved.col_as_slice(place),
                );
            }
        }
        sums
    }

    /// For each coefficient in `combinations`' rows, the number of equal clusters that would
    /// share its variance as evenly as these do (Carter, Schnepel and Steigerwald).
    pub fn effective_clusters(&self, clustering: &Clustering, combinations: &Mat<f64>) -> Vec<f64> {
        let parts = self.solved.par_iter().zip(&self.derivatives);
        let parts: Vec<_> = parts
            .map(|(solved, derivative)| (combinations * solved, combinations * derivative))
            .collect();
        let mut shares = Mat::<f64>::zeros(combinations.nrows(), clustering.count);
        for (block, (solved, derivative)) in self.blocks.iter().zip(&parts) {
            for (place, &row) in block.rows.iter().enumerate() {
                let own = shares.col_as_slice_mut(clustering.codes[row as usize] as usize - 1);
                let factors = solved
                    .col_as_slice(place)
                    .iter()
                    .zip(derivative.col_as_slice(place));
                own.iter_mut()
                    .zip(factors)
                    .for_each(|(share, (q, d))| *share += q * d);
            }
        }
        shares
            .row_iter()
            .map(|shares| (shares.sum() / shares.norm_l2()).powi(2))
            .collect()
    }
}

/// The sum of the terms. A difference can have negative eigenvalues, which are set to zero.
pub fn combine(
    p: usize,
    clusterings: &[Clustering],
    mut term: impl FnMut(&Clustering) -> Result<Mat<f64>>,
) -> Result<Mat<f64>> {
    let mut total = Mat::<f64>::zeros(p, p);
    for clustering in clusterings {
        let changes = term(clustering)?;
        total += &changes * changes.transpose() * clustering.sign;
    }
    if clusterings.len() == 1 || p == 0 {
        return Ok(total);
    }
    let eigen = total
        .self_adjoint_eigen(Side::Lower)
        .map_err(|_| singular())?;
    Ok(
        Mat::from_fn(p, p, |i, j| eigen.U()[(i, j)] * eigen.S()[j].max(0.0))
            * eigen.U().transpose(),
    )
}
