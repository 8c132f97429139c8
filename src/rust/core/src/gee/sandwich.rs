//! Sandwich covariances and their corrections for few clusters.
//!
//! Everything here is in a basis where the information is the identity. A cluster's share of it,
//! L = Q'D over its rows, is then its leverage, and a correction multiplies its score by a power
//! of I − L.

use faer::{Col, Mat, Side};
use rayon::prelude::*;

use super::equations::Solution;
use super::panel::Block;
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::simd::{add_scaled, dot};

/// Below this leverage, the power comes from its series, with no matrix.
const SMALL_LEVERAGE: f64 = 0.25;
/// A leverage this close to one means that only one cluster informs that direction.
const WHOLE_LEVERAGE: f64 = 1e-8;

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

/// What one cluster adds to the estimate.
pub struct Influence {
    pub cluster: usize,
    pub change: Col<f64>,
    /// The directions that no other cluster informs.
    pub sole: Vec<Col<f64>>,
}

pub struct Scores<'a> {
    blocks: &'a [Block],
    solution: &'a Solution,
    /// Maps this basis to the whitened coefficients.
    pub root: Mat<f64>,
    /// Each block's Q in this basis, with a column for each row.
    solved: Vec<Mat<f64>>,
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
        let solved = blocks
            .par_iter()
            .zip(&solution.residuals)
            .map(|(block, residuals)| {
                root.transpose()
                    * solution
                        .correlation
                        .solve(block, &block.derivative(residuals))
                        .transpose()
            });
        Ok(Self {
            solved: solved.collect(),
            blocks,
            solution,
            root,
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

    /// (I − L)^(−power) times the score, for each cluster that has rows.
    pub fn influences(
        &self,
        clustering: &Clustering,
        power: f64,
        monitor: &Monitor,
    ) -> Result<Vec<Influence>> {
        let cluster_of = |row: usize| clustering.codes[row] as usize - 1;
        let sums = self.sums(clustering.count, cluster_of);
        let blocks = self.blocks.par_iter().zip(&self.solution.residuals);
        let derivatives: Vec<Mat<f64>> = blocks
            .map(|(block, residuals)| {
                self.root.transpose() * block.derivative(residuals).transpose()
            })
            .collect();
        let mut members = vec![Vec::new(); clustering.count];
        for (index, block) in self.blocks.iter().enumerate() {
            for (place, &row) in block.rows.iter().enumerate() {
                members[cluster_of(row as usize)].push((index as u32, place as u32));
            }
        }
        let clusters = members
            .par_iter()
            .enumerate()
            .filter(|(_, members)| !members.is_empty());
        let influences = clusters.map(|(cluster, members)| {
            monitor.check()?;
            let gather = |parts: &[Mat<f64>]| {
                let mut rows = Mat::zeros(self.root.ncols(), members.len());
                for (j, &(index, place)) in members.iter().enumerate() {
                    rows.col_as_slice_mut(j)
                        .copy_from_slice(parts[index as usize].col_as_slice(place as usize));
                }
                rows
            };
            let (solved, derivative, score) = (
                gather(&self.solved),
                gather(&derivatives),
                sums.col_as_slice(cluster),
            );
            if solved.norm_l2() * derivative.norm_l2() < SMALL_LEVERAGE {
                return Ok(Influence {
                    cluster,
                    change: by_series(&solved, &derivative, score, power),
                    sole: Vec::new(),
                });
            }
            by_decomposition(cluster, solved * derivative.transpose(), score, power)
        });
        influences.collect()
    }
}

fn by_series(solved: &Mat<f64>, derivative: &Mat<f64>, score: &[f64], power: f64) -> Col<f64> {
    let (mut total, mut term, mut order) = (score.to_vec(), score.to_vec(), 0.0);
    while dot(&term, &term) > 1e-26 * dot(score, score) {
        let (mut next, factor) = (vec![0.0; term.len()], (power + order) / (order + 1.0));
        for row in 0..solved.ncols() {
            add_scaled(
                &mut next,
                factor * dot(derivative.col_as_slice(row), &term),
                solved.col_as_slice(row),
            );
        }
        add_scaled(&mut total, 1.0, &next);
        (term, order) = (next, order + 1.0);
    }
    total.into_iter().collect()
}

/// The leverage is not symmetric where clusters cut across the working correlation.
fn by_decomposition(
    cluster: usize,
    leverage: Mat<f64>,
    score: &[f64],
    power: f64,
) -> Result<Influence> {
    let p = score.len();
    let rest = (Mat::<f64>::identity(p, p) - leverage)
        .svd()
        .map_err(|_| singular())?;
    let mut rotated = rest.U().transpose() * faer::ColRef::from_slice(score);
    let mut sole = Vec::new();
    for (k, &value) in rest.S().column_vector().iter().enumerate() {
        if value > WHOLE_LEVERAGE {
            rotated[k] *= value.powf(-power);
        } else {
            rotated[k] = 0.0;
            sole.push(rest.V().col(k).to_owned());
        }
    }
    Ok(Influence {
        cluster,
        change: rest.V() * rotated,
        sole,
    })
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
