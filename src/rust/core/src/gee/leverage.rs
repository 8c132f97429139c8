//! Corrections of the sandwich for few clusters.
//!
//! Where the information is the identity, a cluster's share of it, L = Q'D over its rows, is its
//! leverage. A correction multiplies its score by a power of I − L.

use faer::{Col, Mat};
use rayon::prelude::*;

use super::sandwich::{Clustering, Scores, singular};
use crate::error::Result;
use crate::monitor::Monitor;
use crate::simd::{add_scaled, dot};

/// Below this leverage, the power comes from its series, with no matrix.
const SMALL_LEVERAGE: f64 = 0.25;
/// A leverage this close to one means that only one cluster informs that direction.
const WHOLE_LEVERAGE: f64 = 1e-8;

/// What one cluster adds to the estimate.
pub struct Influence {
    pub cluster: usize,
    pub change: Col<f64>,
    /// The directions that no other cluster informs.
    pub sole: Vec<Col<f64>>,
}

impl Scores<'_> {
    /// (I − L)^(−power) times the score, for each cluster that has rows.
    pub fn influences(
        &self,
        clustering: &Clustering,
        power: f64,
        monitor: &Monitor,
    ) -> Result<Vec<Influence>> {
        let cluster_of = |row: usize| clustering.codes[row] as usize - 1;
        let sums = self.sums(clustering.count, cluster_of);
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
                gather(&self.derivatives),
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
