//! One chain of the partially collapsed Gibbs sampler.
//!
//! The order of a sweep matters: an effect that a step integrates out is drawn afresh before any
//! step conditions on it.

use std::array::from_fn;
use std::f64::consts::TAU;

use rand::Rng;

use super::coefficients::CoefficientStep;
use super::latent::{Regression, Shares, Variances};
use super::marginal::{Marginal, Pairs, zeros};
use super::model::Model;
use super::normal;
use super::slice::Slice;
use crate::error::Result;
use crate::random::Stream;

pub struct Chain<'a> {
    model: &'a Model<'a>,
    stream: Stream,
    pub coefficients: Vec<f64>,
    /// The clinics' pair, then the systems', which stay zero if there is no system level.
    pub sds: [f64; 4],
    /// The predictors, with the latent ones at their current values.
    pub design: Vec<f64>,
    pub system_effects: Pairs,
    pub clinic_effects: Pairs,
    /// Each clinic's true baseline and change.
    pub clinic_means: Pairs,
    pub variances: Variances,
    pub marginal: Marginal,
    coefficient_step: CoefficientStep,
    slices: Vec<Slice>,
    covariate_variances: Vec<Variances>,
    shares: Vec<Shares>,
}

impl<'a> Chain<'a> {
    pub fn new(model: &'a Model<'a>, mut stream: Stream) -> Result<Self> {
        // Chains start far apart, so that R-hat can show a failure to mix.
        let mut sds = [0.0; 4];
        for (sd, prior) in sds.iter_mut().zip(&model.sd_priors) {
            *sd = model.scale.min(prior.upper_limit()) * (-4.0 * stream.random::<f64>()).exp();
        }
        let variances = model
            .latent_means
            .iter()
            .map(|latent| Variances::new(model, &latent.measure));
        let mut chain = Self {
            model,
            stream,
            coefficients: vec![0.0; model.coefficients()],
            sds,
            design: model.design.to_vec(),
            system_effects: zeros(model.systems.len()),
            clinic_effects: zeros(model.clinics()),
            clinic_means: zeros(model.clinics()),
            variances: Variances::new(model, &model.outcome)?,
            marginal: Marginal::new(model),
            coefficient_step: CoefficientStep::new(model),
            slices: vec![Slice::new(); model.sd_priors.len()],
            covariate_variances: variances.collect::<Result<_>>()?,
            shares: model
                .latent_shares
                .iter()
                .map(Shares::new)
                .collect::<Result<_>>()?,
        };
        chain.marginal.set_noise(model, &chain.variances.values);
        chain.refresh();
        chain.draw_coefficients()?;
        Ok(chain)
    }

    pub fn sweep(&mut self, warming_up: bool) -> Result<()> {
        self.draw_sds(warming_up);
        self.draw_coefficients()?;
        self.draw_system_effects();
        self.draw_covariates();
        self.draw_clinics();
        self.marginal.set_noise(self.model, &self.variances.values);
        self.refresh();
        Ok(())
    }

    fn refresh(&mut self) {
        self.marginal
            .set_residuals(self.model, &self.design, &self.coefficients);
        self.marginal.set_sds(self.model, self.sds);
    }

    fn draw_sds(&mut self, adapt: bool) {
        let (model, marginal, sds) = (self.model, &mut self.marginal, &mut self.sds);
        for (index, (slice, prior)) in self.slices.iter_mut().zip(&model.sd_priors).enumerate() {
            let start = sds[index].ln();
            let height = marginal.log_likelihood() + prior.log_density(start, sds[index]);
            slice.step((start, height), adapt, &mut self.stream, |log_sd| {
                sds[index] = log_sd.exp();
                if index < 2 {
                    marginal.set_sds(model, *sds);
                } else {
                    marginal.set_system_sds(*sds);
                }
                marginal.log_likelihood() + prior.log_density(log_sd, sds[index])
            });
        }
    }

    fn draw_coefficients(&mut self) -> Result<()> {
        let (step, stream) = (&mut self.coefficient_step, &mut self.stream);
        step.draw(
            self.model,
            &self.marginal,
            &self.design,
            &mut self.coefficients,
            stream,
        )?;
        self.refresh();
        Ok(())
    }

    fn draw_system_effects(&mut self) {
        for (system, clinics) in self.model.systems.iter().enumerate() {
            let mean = self.marginal.system_mean(system);
            let [first, cross, second] =
                from_fn(|entry| self.marginal.system_covariances[entry][system]);
            let slope = cross / first.max(f64::MIN_POSITIVE);
            let baseline = first.sqrt() * normal(&mut self.stream);
            let change = slope * baseline
                + (second - slope * cross).max(0.0).sqrt() * normal(&mut self.stream);
            let effects = [mean[0] + baseline, mean[1] + change];
            [
                self.system_effects[0][system],
                self.system_effects[1][system],
            ] = effects;
            clinics
                .clone()
                .for_each(|clinic| self.marginal.explain(clinic, effects));
        }
    }

    fn draw_covariates(&mut self) {
        let mut regression = Regression {
            model: self.model,
            coefficients: &self.coefficients,
            design: &mut self.design,
            marginal: &mut self.marginal,
        };
        for (latent, variances) in self
            .model
            .latent_means
            .iter()
            .zip(&mut self.covariate_variances)
        {
            regression.draw_means(latent, variances, &mut self.stream);
        }
        for (latent, shares) in self.model.latent_shares.iter().zip(&mut self.shares) {
            regression.draw_shares(latent, shares, &mut self.stream);
        }
    }

    /// Each clinic's baseline effect, its change effect given that, and then its variance.
    fn draw_clinics(&mut self) {
        let (model, marginal, stream) = (self.model, &self.marginal, &mut self.stream);
        let [baseline_variance, change_variance] = [self.sds[0].powi(2), self.sds[1].powi(2)];
        for clinic in 0..model.clinics() {
            let residuals: [f64; 2] = from_fn(|side| marginal.residuals[side][clinic]);
            let noise_after = marginal.noise[1][clinic];
            let spread =
                baseline_variance * marginal.weights[1][clinic] * (change_variance + noise_after);
            let baseline =
                baseline_variance * marginal.score(clinic)[0] + spread.sqrt() * normal(stream);
            let left_after = residuals[0] + residuals[1] - baseline;
            let reliability = change_variance / (change_variance + noise_after);
            let change =
                reliability * left_after + (reliability * noise_after).sqrt() * normal(stream);

            let misses = [residuals[0] - baseline, left_after - change];
            let means: [f64; 2] = from_fn(|t| model.outcome.means[t][clinic] - misses[t]);
            [
                self.clinic_effects[0][clinic],
                self.clinic_effects[1][clinic],
            ] = [baseline, change];
            [self.clinic_means[0][clinic], self.clinic_means[1][clinic]] =
                [means[0], means[1] - means[0]];
            let squares = model.squares_about(&model.outcome, clinic, misses);
            self.variances.draw(&model.outcome, clinic, squares, stream);
        }
    }
}

/// The deviance of the patients' outcomes: given the clinics' true means, and with the clinic and
/// system effects integrated out.
pub fn deviances(model: &Model, marginal: &Marginal, means: &Pairs, variances: &[f64]) -> [f64; 2] {
    let (mut within, mut between) = (0.0, 0.0);
    let [before, after] = model.outcome.means;
    for (clinic, variance) in variances.iter().enumerate() {
        let first = before[clinic] - means[0][clinic];
        let second = after[clinic] - means[0][clinic] - means[1][clinic];
        let own = model.outcome.squares[clinic];
        within += model.patients(clinic) * (TAU * variance).ln() + own / variance;
        between += (model.squares_about(&model.outcome, clinic, [first, second]) - own) / variance;
    }
    [within + between, within - 2.0 * marginal.log_likelihood()]
}
