//! Each row's predictor, mean or log-likelihood under each draw.

use faer::MatRef;
use rayon::prelude::*;
use statrs::function::gamma::ln_gamma;

use super::rows::{BLOCK, Block, Row};
use crate::error::Result;
use crate::family::Family;
use crate::mixed::{Distribution, Model};
use crate::monitor::Monitor;
use crate::simd::{exp, max, vectorised};

/// Below this k the negative binomial is a Poisson, and its log-gamma terms would cancel.
const LEAST_K: f64 = 1e-9;

pub struct Draws<'a> {
    /// A column for each draw: β, then the effects by factor, column and level.
    pub values: MatRef<'a, f64>,
    /// For each draw, the Gaussian σ or the negative binomial's k.
    pub dispersions: &'a [f64],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    Predictor,
    Mean,
    /// Less the terms that depend on no parameter.
    LogLikelihood,
}

impl Draws<'_> {
    pub(crate) fn predict(&self, model: &Model, block: &Block, draw: usize, eta: &mut [f64]) {
        let column = self
            .values
            .col(draw)
            .try_as_col_major()
            .expect("a draw is contiguous");
        let (beta, effects) = column.as_slice().split_at(model.x.ncols());
        block.predict(beta, effects, eta);
    }

    fn compute(
        &self,
        model: &Model,
        block: &Block,
        quantity: Quantity,
        draw: usize,
        out: &mut [f64],
    ) {
        self.predict(model, block, draw, out);
        match quantity {
            Quantity::Predictor => {}
            Quantity::Mean => to_mean(model, out),
            Quantity::LogLikelihood => to_log_likelihood(model, block, self.dispersions[draw], out),
        }
    }
}

/// The rows of block number `index`, in the caller's order.
pub(crate) fn block(model: &Model, index: usize) -> Block {
    let (mut columns, mut first) = (Vec::new(), 0);
    for grouping in model.groupings {
        for z in grouping.terms.iter().flat_map(|term| term.col_iter()) {
            columns.push((z, grouping.levels, first));
            first += grouping.count as u32;
        }
    }
    let rows = index * BLOCK..model.weights.len().min((index + 1) * BLOCK);
    Block::new(rows.map(|row| {
        Row {
            offset: model.offset[row],
            total: model.weights[row] * model.outcome[row],
            weight: model.weights[row],
            values: model
                .x
                .row(row)
                .iter()
                .copied()
                .chain(columns.iter().map(move |(z, ..)| z[row])),
            effects: columns
                .iter()
                .map(move |(_, levels, first)| first + levels[row] as u32 - 1),
        }
    }))
}

pub(crate) fn to_mean(model: &Model, eta: &mut [f64]) {
    match model.distribution {
        Distribution::Gaussian { .. } => {}
        Distribution::Known(family) => family.mean(eta),
        Distribution::NegativeBinomial => Family::Poisson.mean(eta),
    }
}

fn to_log_likelihood(model: &Model, block: &Block, dispersion: f64, eta: &mut [f64]) {
    let outcomes = block.outcomes();
    let rows = outcomes.totals.iter().zip(outcomes.weights);
    match model.distribution {
        Distribution::Gaussian { .. } => {
            let (log_sigma, half_precision) = (dispersion.ln(), 0.5 * dispersion.powi(-2));
            for (eta, (total, weight)) in eta.iter_mut().zip(rows) {
                *eta = -half_precision * (total - weight * *eta).powi(2) / weight - log_sigma;
            }
        }
        Distribution::NegativeBinomial | Distribution::Known(Family::NegativeBinomial(_)) => {
            let k = dispersion.max(LEAST_K);
            Family::NegativeBinomial(k).log_likelihood(outcomes, eta);
            let (at_zero, log_k) = (ln_gamma(k.recip()), k.ln());
            for (value, (total, weight)) in eta
                .iter_mut()
                .zip(rows)
                .filter(|(_, (total, weight))| total > weight)
            {
                *value += weight * (ln_gamma(total / weight + k.recip()) - at_zero) + total * log_k;
            }
        }
        Distribution::Known(family) => family.log_likelihood(outcomes, eta),
    }
}

/// Fills `out`, a matrix of draws by rows.
pub fn pointwise_draws(
    model: &Model,
    draws: &Draws,
    quantity: Quantity,
    out: &mut [f64],
    monitor: &Monitor,
) -> Result<()> {
    let count = draws.values.ncols();
    monitor.begin("Computing", out.len());
    out.par_chunks_mut(BLOCK * count)
        .enumerate()
        .try_for_each(|(index, out)| {
            let block = block(model, index);
            let mut values = vec![0.0; block.rows];
            (0..count).try_for_each(|draw| {
                draws.compute(model, &block, quantity, draw, &mut values);
                out[draw..]
                    .iter_mut()
                    .step_by(count)
                    .zip(&values)
                    .for_each(|(out, value)| *out = *value);
                monitor.advance(block.rows)
            })
        })
}

/// For each row, over the draws: the mean, the variance and, of a log-likelihood, the log of the
/// mean of its exponential. Memory does not grow with the draws.
pub fn pointwise_moments(
    model: &Model,
    draws: &Draws,
    quantity: Quantity,
    monitor: &Monitor,
) -> Result<Vec<[f64; 3]>> {
    let (rows, count) = (model.weights.len(), draws.values.ncols());
    monitor.begin("Computing", rows * count);
    let blocks = (0..rows.div_ceil(BLOCK)).into_par_iter().map(|index| {
        let block = block(model, index);
        let [mut values, mut means, mut squares, mut sums] = [(); 4].map(|()| vec![0.0; block.rows]);
        let mut peaks = vec![f64::NEG_INFINITY; block.rows];
        for draw in 0..count {
            draws.compute(model, &block, quantity, draw, &mut values);
            let share = (draw as f64 + 1.0).recip();
            vectorised! {
                for (value, (mean, squares)) in values.iter().zip(means.iter_mut().zip(&mut squares)) {
                    let change = value - *mean;
                    *mean += share * change;
                    *squares += change * (value - *mean);
                }
                if quantity == Quantity::LogLikelihood {
                    for (&value, (peak, sum)) in values.iter().zip(peaks.iter_mut().zip(&mut sums)) {
                        let ratio = exp(-(value - *peak).abs());
                        *sum = if value > *peak { *sum * ratio + 1.0 } else { *sum + ratio };
                        *peak = max(value, *peak);
                    }
                }
            }
            monitor.advance(block.rows)?;
        }
        let moments = |row: usize| [means[row], squares[row] / (count - 1) as f64, peaks[row] + (sums[row] / count as f64).ln()];
        Ok((0..block.rows).map(moments).collect())
    });
    Ok(blocks.collect::<Result<Vec<Vec<[f64; 3]>>>>()?.concat())
}
