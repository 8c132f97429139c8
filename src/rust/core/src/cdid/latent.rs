//! Draws of the clinics' variances and of the true clinic means of patient-level covariates.
//! The outcome's clinic effects are integrated out, so a covariate never waits for them to move.

use std::array::from_fn;

use rand::Rng;
use rand_distr::Gamma;

use super::marginal::{Marginal, times};
use super::model::{LatentMean, LatentShares, Measure, Model};
use super::{exponential, normal};
use crate::error::{Error, Result};
use crate::random::Stream;

fn gammas(shapes: impl Iterator<Item = f64>) -> Result<Vec<Gamma<f64>>> {
    let gamma = |shape| Gamma::new(shape, 1.0).map_err(|cause| Error::Internal(cause.to_string()));
    shapes.map(gamma).collect()
}

#[inline(always)]
fn inner(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

/// Each clinic's variance of a measure.
pub struct Variances {
    pub values: Vec<f64>,
    gammas: Vec<Gamma<f64>>,
}

impl Variances {
    pub fn new(model: &Model, measure: &Measure) -> Result<Self> {
        let shapes =
            (0..model.clinics()).map(|clinic| measure.shape + 0.5 * model.patients(clinic));
        let start = |(shape, squares)| (measure.scale + 0.5 * squares) / shape;
        Ok(Self {
            values: shapes.clone().zip(measure.squares).map(start).collect(),
            gammas: gammas(shapes)?,
        })
    }

    /// `squares` are the patients' squared distances from the clinic's true means.
    #[inline(always)]
    pub fn draw(&mut self, measure: &Measure, clinic: usize, squares: f64, stream: &mut Stream) {
        self.values[clinic] = (measure.scale + 0.5 * squares) / stream.sample(self.gammas[clinic]);
    }
}

/// What a covariate's draw reads and moves. The residuals are net of the system effects.
pub struct Regression<'a> {
    pub model: &'a Model<'a>,
    pub coefficients: &'a [f64],
    pub design: &'a mut [f64],
    pub marginal: &'a mut Marginal,
}

impl Regression<'_> {
    /// A Gibbs draw of each clinic's two true means, then of its variance.
    pub fn draw_means(
        &mut self,
        latent: &LatentMean,
        variances: &mut Variances,
        stream: &mut Stream,
    ) {
        let (model, measure) = (self.model, &latent.measure);
        let slopes = model.slopes(self.coefficients, latent.column);
        let centre = model.centres[latent.column];
        for (clinic, value) in self.design[model.column(latent.column)]
            .iter_mut()
            .enumerate()
        {
            // From the covariate's own data: each true mean's variance, and its expected miss.
            let variance = variances.values[clinic];
            let observed = measure.means.map(|means| means[clinic]);
            let spread = model
                .counts
                .map(|counts| variance / (counts[clinic] + variance * latent.prior_precision));
            let miss: [f64; 2] =
                from_fn(|t| spread[t] * latent.prior_precision * (latent.prior_mean - observed[t]));
            let expected = (observed[1] - observed[0] - centre) + (miss[1] - miss[0]);
            let own_precision = 1.0 / (spread[0] + spread[1]);

            let curvature = inner(slopes, times(&self.marginal.weights, clinic, slopes));
            let pull =
                inner(slopes, self.marginal.score(clinic)) + own_precision * (expected - *value);
            let uncertainty = 1.0 / (own_precision + curvature);
            let step = pull * uncertainty + uncertainty.sqrt() * normal(stream);
            *value += step;
            self.marginal
                .explain(clinic, slopes.map(|slope| slope * step));

            let surprise = *value - expected;
            let share = spread[0] * own_precision;
            let before = (share * spread[1]).sqrt() * normal(stream) - share * surprise;
            let misses = [miss[0] + before, miss[1] + before + surprise];
            variances.draw(
                measure,
                clinic,
                model.squares_about(measure, clinic, misses),
                stream,
            );
        }
    }

    /// Proposes each clinic's shares from the covariate's own data, and lets the outcome judge.
    pub fn draw_shares(&mut self, latent: &LatentShares, shares: &mut Shares, stream: &mut Stream) {
        let (model, levels) = (self.model, latent.columns.len() + 1);
        let clinics = model.clinics();
        for (clinic, gammas) in shares.gammas.chunks(2 * levels).enumerate() {
            for (draw, gamma) in shares.draws.iter_mut().zip(gammas) {
                *draw = stream.sample(gamma);
            }
            let (before, after) = shares.draws.split_at_mut(levels);
            let scales = [&before, &after].map(|draws| latent.step / draws.iter().sum::<f64>());
            let mut shift = [0.0; 2];
            for ((column, before), after) in latent
                .columns
                .clone()
                .zip(&before[1..])
                .zip(&mut after[1..])
            {
                *after = *after * scales[1] - before * scales[0] - model.centres[column];
                let step = *after - self.design[column * clinics + clinic];
                let slopes = model.slopes(self.coefficients, column);
                shift = from_fn(|side| shift[side] + slopes[side] * step);
            }
            let gain = inner(shift, self.marginal.score(clinic))
                - 0.5 * inner(shift, times(&self.marginal.weights, clinic, shift));
            // The first proposal is always taken: an observed share of 0 or 1 is no valid start.
            if gain + exponential(stream) > 0.0 || !shares.started {
                for (column, value) in latent.columns.clone().zip(&after[1..]) {
                    self.design[column * clinics + clinic] = *value;
                }
                self.marginal.explain(clinic, shift);
            }
        }
        shares.started = true;
    }
}

/// The Dirichlet posteriors of a categorical covariate, given its own counts.
pub struct Shares {
    gammas: Vec<Gamma<f64>>,
    draws: Vec<f64>,
    started: bool,
}

impl Shares {
    pub fn new(latent: &LatentShares) -> Result<Self> {
        Ok(Self {
            gammas: gammas(
                latent
                    .counts
                    .iter()
                    .map(|count| count + latent.concentration),
            )?,
            draws: vec![0.0; 2 * (latent.columns.len() + 1)],
            started: false,
        })
    }
}
