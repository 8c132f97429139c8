//! One chain of Hamiltonian Monte Carlo, with trajectories of random length.

use rand::Rng;

use super::expansion::apply_loading;
use super::posterior::{Posterior, State};
use super::rows::{Slopes, Want};
use super::transform::{Effects, Given};
use super::tuning::{Tuning, fill_normal};
use crate::error::Result;
use crate::monitor::Monitor;
use crate::random::Stream;
use crate::simd::{add_scaled, dot};

/// A standard normal forgets its start after a time of π / 2. The variances of many small groups
/// are slower, and gain from the longer trajectories.
const DURATIONS: std::ops::Range<f64> = 1.0..3.0;
/// Steps vary, so that a chain can enter and leave places that are too narrow for the usual one.
const STEP_SHARES: std::ops::Range<f64> = 0.6..1.0;
const STRETCHES: usize = 3;
const MAX_STEPS: f64 = 500.0;
/// An error in the energy above this means that the trajectory has left the posterior.
const DIVERGENCE: f64 = 1000.0;

#[derive(Clone)]
pub struct Position {
    pub x: Vec<f64>,
    pub effects: Effects,
    /// Of the likelihood that steers the trajectories.
    pub guide: Slopes,
}

pub struct Chain {
    pub here: Position,
    /// The exact one, at `here`.
    pub log_likelihood: f64,
    pub step: f64,
    random: Stream,
    proposal: Position,
    gradient: Gradient,
}

pub struct Transition {
    /// What the chance of acceptance would be if the guide were exact.
    pub accuracy: f64,
    pub accepted: bool,
    pub diverged: bool,
    pub steps: usize,
}

/// The derivatives of the log posterior.
#[derive(Default)]
pub struct Gradient {
    pub by_globals: Vec<f64>,
    /// Its `by_effects` is by ε.
    pub slopes: Slopes,
    by_pulls: Vec<f64>,
}

impl Position {
    /// Completes the position, and finds its gradient. Returns the log posterior less the
    /// log-likelihood, if its value is wanted. Given u, the guide must be up to date.
    pub fn evaluate(
        &mut self,
        posterior: &Posterior,
        tuning: &Tuning,
        given: Given,
        want: Want,
        gradient: &mut Gradient,
    ) -> f64 {
        let (globals, transform) = (&posterior.globals, &tuning.transform);
        let covariance = globals.covariance(&self.x);
        transform.complete(&covariance, globals.beta(&self.x), given, &mut self.effects);
        if given == Given::Epsilon {
            posterior.likelihood(
                tuning.surrogate.as_ref(),
                &self.x,
                &self.effects.b,
                want,
                &mut self.guide,
            );
        }
        let Gradient {
            by_globals,
            slopes,
            by_pulls,
        } = gradient;
        slopes.by_beta.clone_from(&self.guide.by_beta);
        slopes.by_effects.clone_from(&self.guide.by_effects);
        by_pulls.resize(self.effects.b.len(), 0.0);
        let by_loading = transform.pull_back(&covariance, &self.effects, slopes, by_pulls);
        by_globals.clear();
        by_globals.resize(globals.first_beta(), self.guide.by_dispersion);
        by_globals.extend(&slopes.by_beta);
        let prior = globals.add_prior(&self.x, &covariance, &by_loading, by_globals);
        if want == Want::Gradient {
            f64::NAN
        } else {
            prior + transform.log_density(&self.effects)
        }
    }
}

impl Chain {
    /// Starts twice as far from the centre as a posterior draw would be.
    pub fn new(posterior: &Posterior, tuning: &Tuning, mut random: Stream) -> Self {
        let (x, effects) = tuning.scatter(posterior, 2.0, &mut random);
        let here = Position {
            x,
            effects,
            guide: Slopes::default(),
        };
        Self {
            log_likelihood: posterior.log_likelihood(None, &here.x, &here.effects.b),
            step: (here.effects.b.len() as f64 + 16.0).powf(-0.25),
            random,
            proposal: here.clone(),
            gradient: Gradient::default(),
            here,
        }
    }

    /// Must be called before the first transition under each tuning.
    pub fn adopt(&mut self, posterior: &Posterior, tuning: &Tuning) {
        let here = &mut self.here;
        posterior.likelihood(
            tuning.surrogate.as_ref(),
            &here.x,
            &here.effects.b,
            Want::Both,
            &mut here.guide,
        );
    }

    pub fn state(&self) -> State {
        State {
            globals: self.here.x.clone(),
            effects: self.here.effects.b.clone(),
        }
    }

    /// A Metropolis step on the size of η, with u held.
    fn stretch(&mut self, posterior: &Posterior, tuning: &Tuning) {
        let factor = self.random.random_range(-0.7..0.7f64).exp();
        let (mut x, mut effects) = (self.here.x.clone(), self.here.effects.u.clone());
        let gain = posterior.globals.stretch(&mut x, factor);
        apply_loading(
            &posterior.design,
            &posterior.globals.covariance(&x),
            &mut effects,
        );
        let log_likelihood = posterior.log_likelihood(None, &x, &effects);
        if self.random.random::<f64>().ln() < gain + log_likelihood - self.log_likelihood {
            (self.here.x, self.here.effects.b, self.log_likelihood) = (x, effects, log_likelihood);
            self.adopt(posterior, tuning);
        }
    }

    pub fn advance(
        &mut self,
        posterior: &Posterior,
        tuning: &Tuning,
        monitor: &Monitor,
    ) -> Result<Transition> {
        if tuning.stretches {
            (0..STRETCHES).for_each(|_| self.stretch(posterior, tuning));
        }
        let Self {
            here,
            proposal,
            gradient,
            random,
            ..
        } = self;
        for shift in &posterior.shifts {
            shift.apply(
                &posterior.design,
                &posterior.globals,
                &mut here.x,
                &mut here.effects.u,
                random,
            );
        }
        let mut momentum = vec![0.0; here.x.len() + here.effects.b.len()];
        fill_normal(&mut momentum, random);
        let before = here.evaluate(posterior, tuning, Given::U, Want::Both, gradient)
            - 0.5 * dot(&momentum, &momentum);
        proposal.x.clone_from(&here.x);
        proposal.effects.epsilon.clone_from(&here.effects.epsilon);

        let step = self.step * random.random_range(STEP_SHARES);
        let steps = (random.random_range(DURATIONS) / step)
            .round()
            .clamp(1.0, MAX_STEPS) as usize;
        let (for_globals, for_effects) = momentum.split_at_mut(here.x.len());
        let mut after = f64::NAN;
        for done in 0..=steps {
            let time = if done == 0 || done == steps {
                0.5 * step
            } else {
                step
            };
            tuning.metric.kick(for_globals, time, &gradient.by_globals);
            add_scaled(for_effects, time, &gradient.slopes.by_effects);
            if done == steps || !dot(for_globals, for_globals).is_finite() {
                break;
            }
            monitor.check()?;
            tuning.metric.drift(&mut proposal.x, for_globals, step);
            add_scaled(&mut proposal.effects.epsilon, step, for_effects);
            let want = if done + 1 == steps {
                Want::Both
            } else {
                Want::Gradient
            };
            after = proposal.evaluate(posterior, tuning, Given::Epsilon, want, gradient);
        }

        let change = after - 0.5 * dot(&momentum, &momentum) - before;
        let error = change + proposal.guide.value - here.guide.value;
        if !error.is_finite() || error < -DIVERGENCE {
            return Ok(Transition {
                accuracy: 0.0,
                accepted: false,
                diverged: true,
                steps,
            });
        }
        let log_likelihood = match tuning.surrogate {
            Some(_) => posterior.log_likelihood(None, &proposal.x, &proposal.effects.b),
            None => proposal.guide.value,
        };
        let accepted = random.random::<f64>().ln() < change + log_likelihood - self.log_likelihood;
        if accepted {
            std::mem::swap(here, proposal);
            self.log_likelihood = log_likelihood;
        }
        Ok(Transition {
            accuracy: error.exp().min(1.0),
            accepted,
            diverged: false,
            steps,
        })
    }
}
