//! A cheap stand-in for the likelihood, which steers trajectories when groups are large.
//!
//! The rows of a cell that share their loadings move together with the random effects. One row at
//! their mean X, with the same first three derivatives, takes their place. What β does within
//! them is small, and is kept to second order. For a Gaussian model all of this is exact.

use std::ops::Range;

use faer::Mat;

use super::posterior::{Posterior, Response, State};
use super::rows::{Kernel, Row, Rows, Slopes, Want};
use crate::family::Family;
use crate::linalg::dense::times;
use crate::mixed::design::{Design, cross_products};
use crate::simd::{add_scaled, dot, sum};

/// The stand-in must have at least this many times fewer rows.
const LEAST_SAVING: usize = 3;
/// A logistic row's third derivative is below its second; at this ratio it acts as a Poisson row.
const GREATEST_SKEW: f64 = 1.0 - 1e-6;

pub struct Surrogate {
    kernel: Kernel,
    rows: Rows,
    /// The quadratic in β: its centre, and its value, slope and curvature there.
    centre: Vec<f64>,
    value: f64,
    slope: Vec<f64>,
    curvature: Mat<f64>,
}

impl Surrogate {
    /// Expands around `state`. `None` if that would save too little, or the family does not allow it.
    pub fn new(posterior: &Posterior, state: &State) -> Option<Self> {
        let kernel = match posterior.response {
            Response::Gaussian => Kernel::Squares,
            Response::Known(_) => Kernel::Known(Family::Logit),
            Response::NegativeBinomial(_) => return None,
        };
        let design = &posterior.design;
        let runs = equal_loadings(design);
        if runs.len() * LEAST_SAVING > design.rows() {
            return None;
        }
        let eta = posterior.predictor(state);
        let mut terms = posterior.row_terms(&eta, 1.0);
        terms
            .curvature
            .iter_mut()
            .for_each(|curvature| *curvature = curvature.max(1e-100));
        let (beta, width) = (posterior.globals.beta(&state.globals), design.cells().width);
        let (mut means, mut within) = (Mat::zeros(runs.len(), beta.len()), design.x.clone());
        for (run, (_, rows)) in runs.iter().enumerate() {
            let weights = &terms.curvature[rows.clone()];
            for j in 0..beta.len() {
                let column = &mut within.col_as_slice_mut(j)[rows.clone()];
                means[(run, j)] = dot(column, weights) / sum(weights);
                column
                    .iter_mut()
                    .for_each(|value| *value -= means[(run, j)]);
            }
        }
        let fixed = times(means.as_ref(), beta);
        let rows = Rows::new(runs.len(), |run| {
            let (cell, rows) = &runs[run];
            let [score, curvature, slope] = [&terms.score, &terms.curvature, &terms.slope]
                .map(|values| sum(&values[rows.clone()]));
            let (z, effects) = (
                &design.z[rows.start * width..][..width],
                design.cells().effects(*cell),
            );
            let random: f64 = z
                .iter()
                .zip(effects)
                .map(|(z, &effect)| z * state.effects[effect as usize])
                .sum();
            let (eta, total, weight) = match kernel {
                Kernel::Squares => (0.0, score, curvature),
                _ => logistic_row(score, curvature, slope),
            };
            Row {
                offset: eta - fixed[run] - random,
                total,
                weight,
                values: means.row(run).iter().chain(z).copied(),
                effects: effects.iter().copied(),
            }
        });
        let within: Vec<&[f64]> = (0..beta.len()).map(|j| within.col_as_slice(j)).collect();
        let mut value = 0.0;
        if let Kernel::Squares = kernel {
            // The sum of squares within runs tells on σ.
            let squares = |rows: Range<usize>| {
                sum(&terms.score[rows.clone()]).powi(2) / sum(&terms.curvature[rows])
            };
            let between: f64 = runs.iter().map(|(_, rows)| squares(rows.clone())).sum();
            value = 0.5 * (between - (0..eta.len()).map(|row| squares(row..row + 1)).sum::<f64>());
        }
        Some(Self {
            kernel,
            rows,
            centre: beta.to_vec(),
            value,
            slope: within
                .iter()
                .map(|column| dot(column, &terms.score))
                .collect(),
            curvature: cross_products(&within, &terms.curvature),
        })
    }

    pub fn evaluate(&self, beta: &[f64], effects: &[f64], want: Want, out: &mut Slopes) {
        self.rows.evaluate(self.kernel, beta, effects, want, out);
        let mut change = beta.to_vec();
        add_scaled(&mut change, -1.0, &self.centre);
        let bend = times(self.curvature.as_ref(), &change);
        out.value += self.value + dot(&self.slope, &change) - 0.5 * dot(&bend, &change);
        add_scaled(&mut out.by_beta, 1.0, &self.slope);
        add_scaled(&mut out.by_beta, -1.0, &bend);
    }
}

/// The η, total and weight of a logistic row with these derivatives.
fn logistic_row(score: f64, curvature: f64, slope: f64) -> (f64, f64, f64) {
    let p = 0.5 * (1.0 - (slope / curvature).clamp(-GREATEST_SKEW, GREATEST_SKEW));
    let trials = curvature / (p * (1.0 - p));
    ((p / (1.0 - p)).ln(), score + trials * p, trials)
}

/// The runs of rows that share a cell and their loadings, each with its cell.
fn equal_loadings(design: &Design) -> Vec<(usize, Range<usize>)> {
    let (cells, mut runs) = (design.cells(), Vec::<(usize, Range<usize>)>::new());
    let loadings = |row: usize| &design.z[row * cells.width..][..cells.width];
    for cell in 0..cells.count() {
        for row in cells.rows(cell) {
            match runs.last_mut() {
                Some((last, rows)) if *last == cell && loadings(rows.start) == loadings(row) => {
                    rows.end += 1
                }
                _ => runs.push((cell, row..row + 1)),
            }
        }
    }
    runs
}
