//! A fit in stages: start, plan, search, and report.

use faer::Mat;

use super::design::Layout;
use super::effects::{PredictionError, TermEffects};
use super::estimate::{Estimate, standard_errors};
use super::gaussian::Gaussian;
use super::marginal::{Marginal, Method};
use super::model::{Distribution, Model};
use super::plan::{Integration, Request};
use super::start::{Separation, Start};
use crate::error::Result;
use crate::family::Family;
use crate::linalg::dense::{Spectrum, times};
use crate::monitor::Monitor;
use crate::optimise::{Search, covariance};
use crate::simd::{add_scaled, max_abs};

/// The search ends within 10⁻⁴ standard errors of the maximum, and then takes one more step.
pub const TOLERANCE: f64 = 1e-8;
/// A whitened standard deviation below this is tried at exactly zero.
const NEGLIGIBLE: f64 = 2e-3;
/// Past these whitened standard deviations the likelihood has no maximum: on the link scale, and
/// relative to the residual's.
const RUNAWAY_LINK: f64 = 100.0;
const RUNAWAY_RATIO: f64 = 1e6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Converged,
    /// The likelihood keeps rising with a random effect's variance.
    Unbounded,
    Stalled,
}

pub struct Fit {
    pub estimate: Estimate,
    /// The columns of X that are not aliased.
    pub kept: Vec<usize>,
    pub covariance: Mat<f64>,
    /// The standard errors of the reported parameters after β. A Gaussian model gets these from
    /// `variance_uncertainty`.
    pub variance_errors: Vec<f64>,
    /// Less the terms that `Family` leaves out.
    pub log_likelihood: f64,
    pub effects: Vec<TermEffects>,
    /// The linear predictor at the random effects' mode.
    pub eta: Vec<f64>,
    pub integration: Integration,
    pub separation: Option<Separation>,
    pub status: Status,
    pub steps: usize,
}

/// A binomial or count model at its maximum.
pub struct Maximum<'a> {
    pub marginal: Marginal<'a>,
    pub search: Search,
    pub hessian: Spectrum,
    pub converged: bool,
    unsettled: Option<f64>,
    separation: Option<Separation>,
}

pub fn fit(model: &Model, request: Request, monitor: &Monitor) -> Result<Fit> {
    match model.distribution {
        Distribution::Gaussian { reml, serial } => {
            fit_gaussian(Gaussian::new(model, reml, serial, monitor)?, model, monitor)
        }
        _ => report(maximise(model, request, monitor)?, monitor),
    }
}

fn known_family(model: &Model) -> Option<Family> {
    match model.distribution {
        Distribution::Known(family) => Some(family),
        _ => None,
    }
}

pub fn maximise<'a>(model: &Model, request: Request, monitor: &'a Monitor) -> Result<Maximum<'a>> {
    let family = known_family(model);
    let start = Start::new(model, family.unwrap_or(Family::Poisson), monitor)?;
    let model = &Model {
        weights: start.weights.as_deref().unwrap_or(model.weights),
        ..*model
    };
    let mut marginal = Marginal::new(start.design, family, monitor)?;
    let x = [
        start.beta,
        start.theta,
        vec![0.7; usize::from(family.is_none())],
    ]
    .concat();
    marginal.plan(model, request, &x)?;

    let mut search = Search::new(&mut marginal, x)?;
    let unsettled = match request.points {
        None => marginal.settle(&mut search, TOLERANCE)?,
        Some(_) => search.descend(&mut marginal, TOLERANCE).map(|_| None)?,
    };
    if let Method::Nested(nested) = &mut marginal.method {
        nested.recentres = false;
        search.refresh(&mut marginal)?;
    }
    let (hessian, converged) = search.converge(&mut marginal, TOLERANCE)?;
    Ok(Maximum {
        marginal,
        search,
        hessian,
        converged,
        unsettled,
        separation: start.separation,
    })
}

fn report(maximum: Maximum, monitor: &Monitor) -> Result<Fit> {
    let Maximum {
        mut marginal,
        search,
        ..
    } = maximum;
    let layout = marginal.design.layout.clone();
    let p = layout.fixed.kept.len();
    let last_is_variance = marginal.estimates_dispersion;
    let (x, value) = finish(
        &search,
        maximum.converged,
        &layout,
        p,
        last_is_variance,
        |x| crate::optimise::Objective::evaluate(&mut marginal, x).map(|(value, _)| (value, value)),
    )?;
    let (estimate, whitened) = (marginal.estimate(&x), covariance(&maximum.hessian));
    let (basis, mode) = (&layout.fixed.basis, &marginal.mode);
    let variances = |rest: &[f64]| {
        marginal
            .estimate(&[&x[..p], rest].concat())
            .reported()
            .split_off(basis.nrows())
    };
    Ok(Fit {
        kept: layout.fixed.kept.clone(),
        covariance: basis * whitened.submatrix(0, 0, p, p) * basis.transpose(),
        variance_errors: standard_errors(variances, &x[p..], &whitened.get(p.., p..).to_owned()),
        log_likelihood: -value,
        effects: marginal
            .conditional()
            .effects(&estimate, &mode.u, monitor)?,
        eta: layout.unsort(&mode.eta),
        integration: Integration {
            points: marginal.points(),
            unsettled: maximum.unsettled,
        },
        separation: maximum.separation,
        status: status(
            maximum.converged,
            max_abs(&mode.loading.values) > RUNAWAY_LINK,
        ),
        steps: search.steps,
        estimate,
    })
}

pub fn maximise_gaussian(gaussian: &mut Gaussian) -> Result<(Search, bool)> {
    let start = gaussian.start();
    let mut search = Search::new(gaussian, start)?;
    let arrived = search.descend(gaussian, TOLERANCE)?;
    // A search can come to rest on a saddle only where a variance is near zero.
    let layout = &gaussian.design.layout;
    let near_zero = layout
        .entries()
        .zip(&search.point.x)
        .any(|((i, j), entry)| i == j && entry.abs() < NEGLIGIBLE);
    let converged = (arrived && !near_zero) || search.converge(gaussian, TOLERANCE)?.1;
    Ok((search, converged))
}

fn fit_gaussian(mut gaussian: Gaussian, model: &Model, monitor: &Monitor) -> Result<Fit> {
    let (search, converged) = maximise_gaussian(&mut gaussian)?;
    let layout = gaussian.design.layout.clone();
    let has_nugget = matches!(model.distribution, Distribution::Gaussian { serial: Some(serial), .. } if serial.nugget);
    let (x, solution) = finish(&search, converged, &layout, 0, has_nugget, |x| {
        gaussian.solve(x).map(|solution| (solution.value, solution))
    })?;
    let estimate = gaussian.estimate(&solution.explicit(&x));
    let u: Vec<f64> = solution
        .u
        .iter()
        .map(|u| u / solution.variance.sqrt())
        .collect();
    Ok(Fit {
        kept: layout.fixed.kept.clone(),
        covariance: gaussian.beta_covariance(&solution),
        variance_errors: Vec::new(),
        log_likelihood: -solution.value,
        effects: gaussian
            .conditional(&solution)
            .effects(&estimate, &u, monitor)?,
        eta: layout.unsort(&gaussian.predictor(&solution)),
        integration: Integration::default(),
        separation: None,
        status: status(converged, max_abs(&solution.loading.values) > RUNAWAY_RATIO),
        steps: search.steps,
        estimate,
    })
}

fn status(converged: bool, runaway: bool) -> Status {
    match (converged, runaway) {
        (_, true) => Status::Unbounded,
        (true, _) => Status::Converged,
        _ => Status::Stalled,
    }
}

/// Takes the last Newton step, and sets negligible variances to zero if the likelihood allows.
/// θ starts at `first`. The last call of `evaluate` is at the place returned.
fn finish<T>(
    search: &Search,
    converged: bool,
    layout: &Layout,
    first: usize,
    last_is_variance: bool,
    mut evaluate: impl FnMut(&[f64]) -> Result<(f64, T)>,
) -> Result<(Vec<f64>, T)> {
    let here = &search.point;
    let mut stepped = here.x.clone();
    add_scaled(
        &mut stepped,
        -f64::from(converged),
        &times(search.covariance.as_ref(), &here.gradient),
    );
    let (loading, mut snapped) = (layout.loading(&stepped[first..]), stepped.clone());
    for ((i, j), entry) in layout.entries().zip(&mut snapped[first..]) {
        if entry
            .abs()
            .max(loading.get(i, i).abs().min(loading.get(j, j).abs()))
            < NEGLIGIBLE
        {
            *entry = 0.0;
        }
    }
    if let Some(last) = snapped
        .last_mut()
        .filter(|last| last_is_variance && last.abs() < NEGLIGIBLE)
    {
        *last = 0.0;
    }
    let mut candidates = vec![snapped, stepped];
    candidates.dedup();
    for x in candidates {
        match evaluate(&x) {
            Ok((value, state)) if value <= here.value + 1e-7 + 1e-13 * value.abs() => {
                return Ok((x, state));
            }
            Err(crate::error::Error::Interrupted) => return Err(crate::error::Error::Interrupted),
            _ => {}
        }
    }
    Ok((here.x.clone(), evaluate(&here.x)?.1))
}

/// The error of predictions that use the random effects, for the rows from `first` on. Give those
/// rows a weight of zero.
pub fn prediction_error(
    model: &Model,
    estimate: &Estimate,
    first: usize,
    monitor: &Monitor,
) -> Result<PredictionError> {
    let rows = first..model.weights.len();
    if let Distribution::Gaussian { reml, serial } = model.distribution {
        let mut gaussian = Gaussian::new(model, reml, serial, monitor)?;
        let solution = gaussian.solve(&gaussian.parameters(estimate))?;
        let variance = solution.variance * gaussian.unit().powi(2);
        return gaussian
            .conditional(&solution)
            .prediction_error(rows, variance, monitor);
    }
    let mut marginal = Marginal::new(
        super::design::Design::new(model, model.finest()),
        known_family(model),
        monitor,
    )?;
    marginal.update_mode(&marginal.parameters(estimate))?;
    marginal.conditional().prediction_error(rows, 1.0, monitor)
}
