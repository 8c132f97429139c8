//! What the chains learn together during warm-up, and then keep fixed.

use rand::Rng;
use rand_distr::StandardNormal;

use super::expansion::Expansion;
use super::metric::{Metric, mean};
use super::posterior::{Posterior, State};
use super::surrogate::Surrogate;
use super::transform::{Effects, Given, Transform};
use crate::error::Result;
use crate::linalg::cliques::CliqueSystem;
use crate::random::Stream;
use crate::simd::add_scaled;

/// The surrogate is used if its error in the log-likelihood varies less than this over the
/// posterior, so that most of its trajectories are accepted.
const SURROGATE_ERROR: f64 = 0.6;
/// It must also stay this close at this many standard deviations along each coefficient. A category
/// with few events has a long tail that the surrogate lacks, and a chain would stick there.
const TAIL_ERROR: f64 = 1.5;
const TAIL_DISTANCE: f64 = 3.0;

/// Below this `Expansion::stiffness` the outcomes are all but separated.
const SEPARATED: f64 = 30.0;

pub struct Tuning {
    pub centre: State,
    pub transform: Transform,
    pub metric: Metric,
    pub surrogate: Option<Surrogate>,
    /// Whether chains also try stretching η. Under separation that direction is wide and curved.
    pub stretches: bool,
}

impl Tuning {
    /// From some whole `states`, more `draws` of the globals, and the last guess at the variances
    /// of those before β.
    pub fn new(
        posterior: &Posterior,
        system: &mut CliqueSystem,
        states: &[State],
        draws: &[Vec<f64>],
        variances: &[f64],
    ) -> Result<Self> {
        let centre = State {
            globals: mean(
                states.iter().map(|state| &state.globals[..]),
                states[0].globals.len(),
            ),
            effects: mean(
                states.iter().map(|state| &state.effects[..]),
                states[0].effects.len(),
            ),
        };
        let expansion = Expansion::new(posterior, system, &centre.globals, states)?;
        let globals = &posterior.globals;
        let precision =
            &expansion.information + globals.coefficient_precision(globals.beta(&centre.globals));
        Ok(Self {
            transform: expansion.transform(&posterior.design)?,
            metric: Metric::new(globals.units.len(), variances, &precision, draws)?,
            surrogate: None,
            stretches: expansion.stiffness < SEPARATED,
            centre,
        })
    }

    /// Builds a surrogate, and keeps it if it is close to the likelihood at `states`.
    pub fn try_surrogate(&mut self, posterior: &Posterior, states: &[State]) {
        self.surrogate = Surrogate::new(posterior, &self.centre).filter(|surrogate| {
            let error = |state: &State| {
                let [exact, cheap] = [None, Some(surrogate)]
                    .map(|which| posterior.log_likelihood(which, &state.globals, &state.effects));
                exact - cheap
            };
            let at_centre = error(&self.along(posterior, 0, 0.0));
            let coefficients = posterior.globals.first_beta()..self.centre.globals.len();
            let mut tails = coefficients.flat_map(|j| {
                [-TAIL_DISTANCE, TAIL_DISTANCE].map(|distance| self.along(posterior, j, distance))
            });
            statrs::statistics::Statistics::std_dev(states.iter().map(error)) < SURROGATE_ERROR
                && tails.all(|state| (error(&state) - at_centre).abs() < TAIL_ERROR)
        });
    }

    /// The state at `distance` from the centre along one of the metric's axes.
    fn along(&self, posterior: &Posterior, axis: usize, distance: f64) -> State {
        let mut globals = self.centre.globals.clone();
        add_scaled(&mut globals, distance, self.metric.root.col_as_slice(axis));
        let mut effects = Effects::new(self.centre.effects.len());
        self.transform.complete(
            &posterior.globals.covariance(&globals),
            posterior.globals.beta(&globals),
            Given::Epsilon,
            &mut effects,
        );
        State {
            globals,
            effects: effects.b,
        }
    }

    /// A draw from the normal approximation, with the globals `spread` times as far out.
    pub fn scatter(
        &self,
        posterior: &Posterior,
        spread: f64,
        random: &mut Stream,
    ) -> (Vec<f64>, Effects) {
        let (mut x, mut effects) = (
            self.centre.globals.clone(),
            Effects::new(self.centre.effects.len()),
        );
        let mut direction = vec![0.0; x.len()];
        fill_normal(&mut direction, random);
        self.metric.drift(&mut x, &mut direction, spread);
        fill_normal(&mut effects.epsilon, random);
        self.transform.complete(
            &posterior.globals.covariance(&x),
            posterior.globals.beta(&x),
            Given::Epsilon,
            &mut effects,
        );
        (x, effects)
    }
}

pub fn fill_normal(values: &mut [f64], random: &mut Stream) {
    values.fill_with(|| random.sample(StandardNormal));
}
