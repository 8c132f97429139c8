//! Fisher scoring for the coefficients, in turn with estimates of the working correlation.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use rayon::prelude::*;

use super::correlation::{Correlation, Structure};
use super::moments::{estimate, sum_of_squares};
use super::panel::{Block, Residuals};
use crate::error::Result;
use crate::family::Family;
use crate::linalg::dense::{Spectrum, times};
use crate::monitor::Monitor;
use crate::simd::{add_scaled, dot, vectorised};

/// The squared distance from the solution, in standard errors, at which to stop...
const TOLERANCE: f64 = 1e-16;
/// ...and the one that will do once rounding stops it from falling.
const ROUNDED_TOLERANCE: f64 = 1e-9;
const MAX_STEPS: usize = 300;
/// Later steps are halved, which settles most cycles.
const FULL_STEPS: usize = 30;
/// An eigenvalue of the scaled information below this is zero.
const FLAT: f64 = 1e-12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    InvalidCorrelation,
    NoConvergence,
}

pub struct Solution {
    pub beta: Vec<f64>,
    pub correlation: Correlation,
    pub residuals: Vec<Residuals>,
    /// Q'D
    pub information: Mat<f64>,
    pub steps: usize,
}

pub fn solve(
    blocks: &[Block],
    family: Option<Family>,
    structure: Structure,
    (mut beta, mut correlation): (Vec<f64>, Correlation),
    monitor: &Monitor,
) -> Result<std::result::Result<Solution, Failure>> {
    let rows = blocks.iter().map(|block| block.rows.len()).sum::<usize>() as f64;
    let mut last_distance = f64::INFINITY;
    for steps in 0..MAX_STEPS {
        monitor.check()?;
        let residuals: Vec<_> = blocks
            .par_iter()
            .map(|block| block.residuals(family, &beta))
            .collect();
        let Some(estimated) = estimate(structure, &correlation, blocks, &residuals) else {
            return Ok(Err(Failure::InvalidCorrelation));
        };
        correlation = estimated;
        let (information, score) = accumulate(blocks, &residuals, &correlation);
        let Some(spectrum) = Spectrum::new(information.as_ref(), 1e-200) else {
            break;
        };
        let step = times(
            spectrum
                .inverse(|value| {
                    if value.abs() > FLAT {
                        value.recip()
                    } else {
                        0.0
                    }
                })
                .as_ref(),
            &score,
        );

        let (distance, dispersion) = (dot(&step, &score).abs(), sum_of_squares(&residuals) / rows);
        let rounding = 1e-30 * residuals.iter().map(|part| part.size).sum::<f64>();
        let stalled = distance >= last_distance
            && distance <= ROUNDED_TOLERANCE * dispersion + 1e4 * rounding;
        if dispersion.is_finite() && (distance <= TOLERANCE * dispersion + rounding || stalled) {
            if spectrum.values.iter().any(|&value| value < -FLAT) {
                return Ok(Err(Failure::InvalidCorrelation));
            }
            return Ok(Ok(Solution {
                beta,
                correlation,
                residuals,
                information,
                steps,
            }));
        }
        add_scaled(&mut beta, if steps < FULL_STEPS { 1.0 } else { 0.5 }, &step);
        last_distance = distance;
    }
    Ok(Err(Failure::NoConvergence))
}

/// Q'D and Q'e
fn accumulate(
    blocks: &[Block],
    residuals: &[Residuals],
    correlation: &Correlation,
) -> (Mat<f64>, Vec<f64>) {
    let (p, span) = (blocks[0].columns(), blocks.len().div_ceil(64));
    let zeros = || (Mat::<f64>::zeros(p, p), vec![0.0; p]);
    let tasks =
        blocks
            .par_chunks(span)
            .zip(residuals.par_chunks(span))
            .map(|(blocks, residuals)| {
                let (mut information, mut score) = zeros();
                for (block, residuals) in blocks.iter().zip(residuals) {
                    let derivative = block.derivative(residuals);
                    let solved = correlation.solve(block, &derivative);
                    matmul(
                        &mut information,
                        Accum::Add,
                        solved.transpose(),
                        &derivative,
                        1.0,
                        Par::Seq,
                    );
                    vectorised!(for (j, score) in score.iter_mut().enumerate() {
                        *score += dot(solved.col_as_slice(j), &residuals.pearson);
                    });
                }
                (information, score)
            });
    tasks
        .collect::<Vec<_>>()
        .into_iter()
        .fold(zeros(), |(information, mut score), part| {
            add_scaled(&mut score, 1.0, &part.1);
            (information + part.0, score)
        })
}
