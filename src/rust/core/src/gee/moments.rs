//! Estimates of the working correlation: least squares on the products of pairs of residuals,
//! each pair weighted by the product of its weights (Yan and Fine).

use faer::Mat;
use rayon::prelude::*;

use super::correlation::{Correlation, Structure};
use super::panel::{Block, Residuals};
use super::serial::Decay;
use crate::simd::{dot, sum};

/// An exchangeable matrix counts as singular when an eigenvalue is below this.
const SINGULAR: f64 = 1e-9;

/// A block, with each row's weight times its standardised residual.
pub struct Weighted<'a> {
    pub block: &'a Block,
    pub residuals: Vec<f64>,
}

/// `None` if the estimate is no correlation.
pub fn estimate(
    structure: Structure,
    last: &Correlation,
    blocks: &[Block],
    residuals: &[Residuals],
) -> Option<Correlation> {
    let weighted = || weigh(blocks, residuals);
    match structure {
        Structure::Independence => Some(Correlation::Independence),
        Structure::Exchangeable => exchangeable(&weighted()).map(Correlation::Exchangeable),
        Structure::Autoregressive => {
            let last = if let Correlation::Autoregressive(decay) = last {
                Some(*decay)
            } else {
                None
            };
            Decay::estimate(&weighted(), last).map(Correlation::Autoregressive)
        }
        Structure::Unstructured(waves) => {
            Some(Correlation::Unstructured(unstructured(&weighted(), waves)))
        }
    }
}

pub fn sum_of_squares(residuals: &[Residuals]) -> f64 {
    residuals
        .iter()
        .map(|part| dot(&part.pearson, &part.pearson))
        .sum()
}

fn weigh<'a>(blocks: &'a [Block], residuals: &[Residuals]) -> Vec<Weighted<'a>> {
    let precision =
        blocks.iter().map(|block| sum(&block.weights)).sum::<f64>() / sum_of_squares(residuals);
    let weighted = blocks.par_iter().zip(residuals).map(|(block, residuals)| {
        let rows = residuals.pearson.iter().zip(&block.weights);
        Weighted {
            block,
            residuals: rows
                .map(|(residual, weight)| residual * (weight * precision).sqrt())
                .collect(),
        }
    });
    weighted.collect()
}

fn exchangeable(parts: &[Weighted]) -> Option<f64> {
    let pairs = |block: &Block, values: &[f64]| {
        let add =
            |(before, pairs): (f64, f64), value: &f64| (before + value, pairs + before * value);
        block
            .clusters
            .iter()
            .map(|cluster| values[cluster.clone()].iter().fold((0.0, 0.0), add).1)
            .sum::<f64>()
    };
    let sums: Vec<_> = parts
        .par_iter()
        .map(|part| {
            (
                pairs(part.block, &part.residuals),
                pairs(part.block, &part.block.weights),
            )
        })
        .collect();
    let (products, weights) = sums.iter().fold((0.0, 0.0), |total, part| {
        (total.0 + part.0, total.1 + part.1)
    });
    let alpha = if weights > 0.0 {
        products / weights
    } else {
        0.0
    };
    let largest = parts
        .iter()
        .flat_map(|part| &part.block.clusters)
        .map(|cluster| cluster.len())
        .max()?;
    (1.0 - alpha > SINGULAR && 1.0 + alpha * (largest - 1) as f64 > SINGULAR).then_some(alpha)
}

/// Two waves that no cluster shares get a correlation of zero, which is never used.
fn unstructured(parts: &[Weighted], waves: usize) -> Mat<f64> {
    // Products of residuals go below the diagonal, and products of weights above it.
    let add = |parts: &[Weighted]| {
        let mut sums = Mat::<f64>::zeros(waves, waves);
        for Weighted { block, residuals } in parts {
            let wave = |row: usize| block.waves[row] as usize - 1;
            for cluster in &block.clusters {
                for (late, early) in cluster
                    .clone()
                    .flat_map(|late| (cluster.start..late).map(move |early| (late, early)))
                {
                    sums[(wave(late), wave(early))] += residuals[late] * residuals[early];
                    sums[(wave(early), wave(late))] += block.weights[late] * block.weights[early];
                }
            }
        }
        sums
    };
    let sums: Vec<_> = parts
        .par_chunks(parts.len().div_ceil(32))
        .map(add)
        .collect();
    let sums = sums
        .into_iter()
        .fold(Mat::<f64>::zeros(waves, waves), |total, part| total + part);
    Mat::from_fn(waves, waves, |i, j| {
        let (early, late) = (i.min(j), i.max(j));
        if sums[(early, late)] > 0.0 {
            sums[(late, early)] / sums[(early, late)]
        } else {
            f64::from(i == j)
        }
    })
}
