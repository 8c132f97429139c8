//! One joint draw of both regressions' coefficients, with clinic and system effects integrated out.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Mat, MatMut, Par};

use super::marginal::{Marginal, Pairs, sum_by_system, times, zeros};
use super::model::Model;
use super::normal;
use crate::error::{Error, Result};
use crate::random::Stream;
use crate::simd::{self, vectorised};

/// Latent covariates follow the coefficients, and hold the next draw near the last. Adler's
/// over-relaxation offsets that: given the rest, draws have this correlation with their last value.
const OVER_RELAXATION: f64 = -0.3;

pub struct CoefficientStep {
    /// Zero for the first draw, which must forget the start.
    correlation: f64,
    precision: Mat<f64>,
    gradient: Vec<f64>,
    /// One coefficient's column, times the clinics' weights.
    weighted: Pairs,
    /// For each coefficient, the systems' sums of its weighted column, a pair after another.
    sums: Vec<Vec<f64>>,
    /// One coefficient's sums, times the systems' covariances.
    absorbed: Vec<f64>,
    scratch: MemBuffer,
}

impl CoefficientStep {
    pub fn new(model: &Model) -> Self {
        let (size, pairs) = (model.coefficients(), 2 * model.systems.len());
        Self {
            correlation: 0.0,
            precision: Mat::zeros(size, size),
            gradient: vec![0.0; size],
            weighted: zeros(model.clinics()),
            sums: vec![vec![0.0; pairs]; size],
            absorbed: vec![0.0; pairs],
            scratch: MemBuffer::new(cholesky_in_place_scratch::<f64>(
                size,
                Par::Seq,
                Default::default(),
            )),
        }
    }

    /// `marginal` must be up to date with `design` and `coefficients`.
    pub fn draw(
        &mut self,
        model: &Model,
        marginal: &Marginal,
        design: &[f64],
        coefficients: &mut [f64],
        stream: &mut Stream,
    ) -> Result<()> {
        vectorised!(self.expand(model, marginal, design, coefficients));
        let stack = MemStack::new(&mut self.scratch);
        cholesky_in_place(self.precision.as_mut(), Default::default(), Par::Seq, stack, Default::default())
            .map_err(|_| {
                Error::Numerical("The data and priors do not determine the coefficients. Use fewer covariates or narrower priors.".into())
            })?;
        let root = self.precision.as_ref();
        let mut step =
            MatMut::from_column_major_slice_mut(&mut self.gradient, coefficients.len(), 1);
        solve_lower_triangular_in_place(root, step.as_mut(), Par::Seq);
        let (reach, spread) = (
            1.0 - self.correlation,
            (1.0 - self.correlation.powi(2)).sqrt(),
        );
        for row in 0..coefficients.len() {
            step[(row, 0)] = reach * step[(row, 0)] + spread * normal(stream);
        }
        solve_upper_triangular_in_place(root.transpose(), step, Par::Seq);
        simd::add_scaled(coefficients, 1.0, &self.gradient);
        if !(model.latent_means.is_empty() && model.latent_shares.is_empty()) {
            self.correlation = OVER_RELAXATION;
        }
        Ok(())
    }

    /// The log posterior is quadratic: finds its gradient and the lower half of its precision.
    #[inline(always)]
    fn expand(&mut self, model: &Model, marginal: &Marginal, design: &[f64], coefficients: &[f64]) {
        for (row, prior) in model.prior_precision.chunks(coefficients.len()).enumerate() {
            let (side, column) = model.place(row);
            let values = &design[model.column(column)];
            for (weighted, weights) in self.weighted.iter_mut().zip(&marginal.weights[side..]) {
                for ((weighted, weight), value) in weighted.iter_mut().zip(weights).zip(values) {
                    *weighted = weight * value;
                }
            }
            let mut gradient = model.prior_shift[row] - simd::dot(prior, coefficients)
                + simd::dot(values, &marginal.scores[side]);
            let sums = self.sums[row].as_chunks_mut().0;
            let absorbed = self.absorbed.as_chunks_mut().0;
            sum_by_system(
                &model.systems,
                [&self.weighted[0], &self.weighted[1]],
                |system, sum| {
                    sums[system] = sum;
                    absorbed[system] = times(&marginal.system_covariances, system, sum);
                    gradient -= absorbed[system][0] * marginal.system_scores[0][system]
                        + absorbed[system][1] * marginal.system_scores[1][system];
                },
            );
            self.gradient[row] = gradient;
            for (other, prior) in prior[..=row].iter().enumerate() {
                let (side, column) = model.place(other);
                self.precision[(row, other)] = prior
                    + simd::dot(&design[model.column(column)], &self.weighted[side])
                    - simd::dot(&self.sums[other], &self.absorbed);
            }
        }
    }
}
