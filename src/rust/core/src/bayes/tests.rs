//! The sampler's density: its gradient, its change of variables and its surrogate.

use faer::Mat;
use rand::Rng;

use super::chain::{Gradient, Position};
use super::posterior::{Posterior, State};
use super::rows::{Slopes, Want};
use super::start::find_mode;
use super::surrogate::Surrogate;
use super::transform::Given;
use super::tuning::Tuning;
use super::{Prior, Priors, Shape};
use crate::family::Family;
use crate::mixed::{Distribution, Grouping, Model};
use crate::monitor::Monitor;
use crate::random::stream;

const ROWS: usize = 300;
const GAUSSIAN: Distribution = Distribution::Gaussian {
    reml: false,
    serial: None,
};

/// Each factor is its number of levels and the widths of its terms.
fn prepare(distribution: Distribution, factors: &[(usize, &[usize])]) -> (Posterior, Tuning) {
    let mut random = stream(3, 0);
    let x = Mat::from_fn(ROWS, 6, |_, j| {
        if j == 0 {
            1.0
        } else {
            random.random_range(-0.5..1.0)
        }
    });
    let outcome: Vec<f64> = (0..ROWS)
        .map(|_| f64::from(random.random_bool(0.4)))
        .collect();
    let weights: Vec<f64> = (0..ROWS).map(|_| random.random_range(0.5..2.0)).collect();
    let levels = factors
        .iter()
        .map(|&(count, _)| (0..ROWS).map(|row| (row % count) as i32 + 1).collect());
    let levels: Vec<Vec<i32>> = levels.collect();
    let groupings = factors
        .iter()
        .zip(&levels)
        .map(|(&(count, widths), levels)| {
            let starts = widths.iter().scan(0, |next, width| {
                Some(std::mem::replace(next, *next + width))
            });
            Grouping {
                levels,
                count,
                terms: starts
                    .zip(widths)
                    .map(|(first, &width)| x.subcols(first, width))
                    .collect(),
            }
        });
    let groupings: Vec<Grouping> = groupings.collect();
    let model = Model {
        x: x.subcols(0, 5),
        outcome: &outcome,
        weights: &weights,
        offset: &[0.1; ROWS],
        groupings: &groupings,
        distribution,
    };

    let widths = factors.iter().flat_map(|factor| factor.1);
    let scales = widths.clone().sum::<usize>()
        + usize::from(!matches!(distribution, Distribution::Known(_)));
    let shapes = [Shape::Normal, Shape::StudentT(4.0), Shape::Exponential];
    let prior = |index: usize| Prior {
        shape: shapes[index % 3],
        location: 0.0,
        scale: 0.8,
    };
    let combinations = Mat::from_fn(5, 5, |i, j| {
        f64::from(i == j) + 0.3 * f64::from(i == 0 && j > 0)
    });
    let priors = Priors {
        coefficients: (0..5).map(|index| prior(index % 2)).collect(),
        combinations: combinations.as_ref(),
        scales: (0..scales).map(prior).collect(),
        centres: &[0.0; 8],
        correlations: widths.map(|_| 1.5).collect(),
    };
    let posterior = Posterior::new(&model, &priors).unwrap();
    let (first, system) = (
        posterior.globals.first_beta(),
        &mut posterior.design.cells().system().unwrap(),
    );
    let start = (0..first + 5)
        .map(|index| 0.4 + 0.1 * (index % 3) as f64)
        .collect();
    let mode = find_mode(&posterior, system, start, &Monitor::default()).unwrap();
    let tuning = Tuning::new(&posterior, system, &[mode], &[], &vec![0.01; first]).unwrap();
    (posterior, tuning)
}

fn somewhere(posterior: &Posterior, tuning: &Tuning, seed: u64) -> Position {
    let (x, effects) = tuning.scatter(posterior, 1.0, &mut stream(seed, 0));
    Position {
        x,
        effects,
        guide: Slopes::default(),
    }
}

fn density(posterior: &Posterior, tuning: &Tuning, at: &mut Position) -> (f64, Vec<f64>) {
    let mut gradient = Gradient::default();
    let value =
        at.evaluate(posterior, tuning, Given::Epsilon, Want::Both, &mut gradient) + at.guide.value;
    (
        value,
        [gradient.by_globals, gradient.slopes.by_effects].concat(),
    )
}

fn assert_gradient(posterior: &Posterior, tuning: &Tuning) {
    let mut here = somewhere(posterior, tuning, 1);
    for (index, slope) in density(posterior, tuning, &mut here)
        .1
        .into_iter()
        .enumerate()
    {
        let [up, down] = [1e-5, -1e-5].map(|step| {
            let mut moved = here.clone();
            *moved
                .x
                .iter_mut()
                .chain(&mut moved.effects.epsilon)
                .nth(index)
                .unwrap() += step;
            density(posterior, tuning, &mut moved).0
        });
        let difference = (up - down) / 2e-5;
        assert!(
            (slope - difference).abs() < 1e-5 * (1.0 + slope.abs()),
            "{index}: {slope} against {difference}"
        );
    }
}

#[test]
fn gradients_match_finite_differences() {
    let designs: [&[(usize, &[usize])]; 5] = [
        &[],
        &[(10, &[2])],
        &[(20, &[1]), (4, &[1, 2]), (7, &[3])],
        &[(3, &[5, 1])],
        &[(6, &[4]), (30, &[1])],
    ];
    for distribution in [
        GAUSSIAN,
        Distribution::NegativeBinomial,
        Distribution::Known(Family::Logit),
    ] {
        for factors in designs {
            let (posterior, tuning) = prepare(distribution, factors);
            assert_gradient(&posterior, &tuning);
        }
    }
}

#[test]
fn the_change_of_variables_can_be_undone() {
    let (posterior, tuning) = prepare(
        Distribution::Known(Family::Poisson),
        &[(20, &[2]), (7, &[3])],
    );
    let mut here = somewhere(&posterior, &tuning, 1);
    density(&posterior, &tuning, &mut here);
    let epsilon = std::mem::replace(&mut here.effects.epsilon, vec![0.0; 61]);
    here.evaluate(
        &posterior,
        &tuning,
        Given::U,
        Want::Both,
        &mut Gradient::default(),
    );
    assert!(
        epsilon
            .iter()
            .zip(&here.effects.epsilon)
            .all(|(a, b)| (a - b).abs() < 1e-10)
    );
}

#[test]
fn nested_gaussian_effects_become_standard_normal() {
    let (posterior, tuning) = prepare(GAUSSIAN, &[(4, &[2]), (60, &[1]), (12, &[2])]);
    let (mut here, first) = (
        somewhere(&posterior, &tuning, 1),
        posterior.globals.first_beta(),
    );
    here.x[..first].copy_from_slice(&tuning.centre.globals[..first]);
    let gradient = density(&posterior, &tuning, &mut here)
        .1
        .split_off(here.x.len());
    assert!(
        gradient
            .iter()
            .zip(&here.effects.epsilon)
            .all(|(slope, epsilon)| (slope + epsilon).abs() < 1e-8)
    );
}

#[test]
fn the_surrogate_is_exact_for_a_gaussian_model_and_close_for_others() {
    for (distribution, tolerance) in [(GAUSSIAN, 1e-8), (Distribution::Known(Family::Probit), 0.5)]
    {
        let (posterior, mut tuning) = prepare(distribution, &[(5, &[1]), (2, &[1])]);
        tuning.surrogate = Surrogate::new(&posterior, &tuning.centre);
        let error = |state: &State| {
            let value = |which| posterior.log_likelihood(which, &state.globals, &state.effects);
            value(None) - value(Some(tuning.surrogate.as_ref().unwrap()))
        };
        for seed in 0..10 {
            let at = somewhere(&posterior, &tuning, seed);
            assert!(
                (error(&State {
                    globals: at.x,
                    effects: at.effects.b
                }) - error(&tuning.centre))
                .abs()
                    < tolerance
            );
        }
        assert_gradient(&posterior, &tuning);
    }
}
