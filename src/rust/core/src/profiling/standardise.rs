//! The sums behind providers' risk-standardised rates.

use faer::MatRef;
use rayon::prelude::*;

use crate::bayes::pointwise::{Draws, block, to_mean};
use crate::bayes::rows::{BLOCK, Block};
use crate::error::Result;
use crate::mixed::Model;
use crate::monitor::Monitor;
use crate::simd::{dot, vectorised};

/// Direct standardisation spreads the rows' predictors over a grid, so that it does not cost
/// providers × rows. Its relative error is about the square of the spacing over 12.
const SPACING: f64 = 1.0 / 64.0;
const MAX_INTERVALS: f64 = 4096.0;

/// `model` leaves the providers' effects out; `effects` has a column of them for each draw, and
/// `providers` counts each row's from one. For each draw, `out` gets each provider's events:
/// predicted, then expected without its effect, then predicted if it had every row.
pub fn standardise(
    model: &Model,
    draws: &Draws,
    providers: &[i32],
    effects: MatRef<f64>,
    out: &mut [f64],
    monitor: &Monitor,
) -> Result<()> {
    let (rows, count) = (providers.len(), effects.nrows());
    let blocks: Vec<Block> = (0..rows.div_ceil(BLOCK))
        .into_par_iter()
        .map(|index| block(model, index))
        .collect();
    monitor.begin("Standardising", effects.ncols());
    out.par_chunks_mut(3 * count)
        .enumerate()
        .try_for_each(|(draw, out)| {
            let (effects, mut eta) = (effects.col(draw), vec![0.0; rows]);
            for (block, eta) in blocks.iter().zip(eta.chunks_mut(BLOCK)) {
                draws.predict(model, block, draw, eta);
            }
            let (own, direct) = out.split_at_mut(2 * count);
            let (nodes, weights) = spread(&eta, model.weights);
            let mut means = nodes.clone();
            for (direct, effect) in direct.iter_mut().zip(effects.iter()) {
                means
                    .iter_mut()
                    .zip(&nodes)
                    .for_each(|(mean, node)| *mean = node + effect);
                to_mean(model, &mut means);
                *direct = vectorised!(dot(&means, &weights));
            }
            let with_effect = eta
                .iter()
                .zip(providers)
                .map(|(eta, &provider)| eta + effects[provider as usize - 1]);
            own.fill(0.0);
            for (sums, mut means) in own.chunks_mut(count).zip([with_effect.collect(), eta]) {
                to_mean(model, &mut means);
                for (&provider, (mean, weight)) in
                    providers.iter().zip(means.iter().zip(model.weights))
                {
                    sums[provider as usize - 1] += weight * mean;
                }
            }
            monitor.advance(1)
        })
}

/// A grid, and weights on it that share each value's between its two neighbours.
fn spread(values: &[f64], weights: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let (low, high) = values
        .iter()
        .fold((f64::MAX, f64::MIN), |(low, high), &value| {
            (low.min(value), high.max(value))
        });
    let intervals = ((high - low) / SPACING).ceil().clamp(1.0, MAX_INTERVALS) as usize;
    if values.len() <= intervals {
        return (values.to_vec(), weights.to_vec());
    }
    let step = ((high - low) / intervals as f64).max(1e-300);
    let mut shares = vec![0.0; intervals + 1];
    for (value, weight) in values.iter().zip(weights) {
        let place = (value - low) / step;
        let below = (place as usize).min(intervals - 1);
        let upper = weight * (place - below as f64);
        shares[below] += weight - upper;
        shares[below + 1] += upper;
    }
    (
        (0..=intervals)
            .map(|node| low + step * node as f64)
            .collect(),
        shares,
    )
}
