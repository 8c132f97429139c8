//! Where sampling starts: the likelihood fit, drawn in by the priors.

use faer::linalg::solvers::Solve;
use faer::{Col, Side};

use super::expansion::{Expansion, apply_loading, indefinite};
use super::posterior::{Posterior, Response, State};
use crate::error::{Error, Result};
use crate::linalg::cliques::CliqueSystem;
use crate::linalg::dense::times;
use crate::mixed::{self, Estimate, Model, Request, Status};
use crate::monitor::Monitor;
use crate::simd::{add_scaled, dot, sum};

/// The globals of the likelihood fit, and a guess at the posterior variances of all but β. Also
/// sets the scales' units.
pub fn from_likelihood(
    posterior: &mut Posterior,
    model: &Model,
    monitor: &Monitor,
) -> Result<(Vec<f64>, Vec<f64>)> {
    let estimate = maximum_likelihood(model, monitor)?;
    let (design, globals) = (&posterior.design, &posterior.globals);
    let (layout, rows, priors) = (&design.layout, design.rows() as f64, &globals.scale_priors);
    let mut state = State {
        globals: vec![0.0; globals.first_beta() + design.x.ncols()],
        effects: vec![0.0; layout.cells.size],
    };
    // Without a likelihood fit, the priors' own scales serve.
    let mut scales: Vec<f64> = priors
        .iter()
        .map(|prior| prior.location.max(0.0) + 0.5 * prior.scale)
        .collect();
    if let Some(estimate) = &estimate {
        let mut reported = estimate.reported().into_iter().skip(estimate.beta.len());
        let mut correlations = Vec::new();
        for term in &layout.terms {
            let width = term.columns.len();
            term.columns
                .clone()
                .zip(reported.by_ref())
                .for_each(|(column, sd)| scales[column] = sd);
            correlations.extend(reported.by_ref().take(width * width.saturating_sub(1) / 2));
        }
        match posterior.response {
            Response::Gaussian => scales[globals.width] = estimate.extras[0],
            Response::NegativeBinomial(_) => scales[globals.width] = estimate.extras[0].sqrt(),
            Response::Known(_) => {}
        }
        let shrunk = correlations
            .iter()
            .map(|value| if value.is_finite() { 0.6 * value } else { 0.0 });
        let beta = times(layout.fixed.coordinates.as_ref(), &estimate.beta);
        state.globals.splice(scales.len().., shrunk.chain(beta));
    }

    let dispersion = scales.get(globals.width).copied().unwrap_or(1.0);
    let curvature = posterior
        .row_terms(&posterior.predictor(&state), dispersion)
        .curvature;
    let squares: Vec<f64> = design.z.iter().map(|z| z * z).collect();
    let information = layout.cells.scatter(&squares, &curvature);
    // For each scale: the size at which the data begin to inform it, and the number of its units.
    let mut sizes = Vec::new();
    for factor in &layout.factors {
        for column in 0..factor.columns.len() {
            let total: f64 = information[factor.effects.clone()]
                .iter()
                .skip(column)
                .step_by(factor.columns.len())
                .sum();
            sizes.push(((factor.levels as f64 / total).sqrt(), factor.levels as f64));
        }
    }
    match posterior.response {
        Response::Gaussian => sizes.push((0.01 * dispersion, rows)),
        Response::NegativeBinomial(_) => {
            sizes.push(((sum(&design.weights) / sum(&design.totals)).sqrt(), rows))
        }
        Response::Known(_) => {}
    }

    let (mut units, mut variances) = (Vec::new(), Vec::new());
    for (index, (prior, &(size, count))) in priors.iter().zip(&sizes).enumerate() {
        let unit = size.min(prior.scale);
        let scale = scales[index]
            .min(prior.location.max(0.0) + 3.0 * prior.scale)
            .max(0.7 * unit * count.powf(-0.25));
        state.globals[index] = (scale / unit).asinh();
        variances.push((count + 4.0 + (scale / prior.scale).powi(2)).recip());
        units.push(unit);
    }
    variances.extend(
        globals
            .correlations
            .iter()
            .map(|at| 2.0 / (sizes[at.row].1 + 8.0)),
    );
    posterior.globals.units = units;
    Ok((state.globals, variances))
}

/// `None` where the likelihood has no maximum, or none that can be found.
fn maximum_likelihood(model: &Model, monitor: &Monitor) -> Result<Option<Estimate>> {
    match mixed::fit(
        model,
        Request {
            points: Some(1),
            only: None,
        },
        monitor,
    ) {
        Ok(fit) => Ok((fit.status == Status::Converged).then_some(fit.estimate)),
        Err(Error::Numerical(_)) => Ok(None),
        Err(error) => Err(error),
    }
}

/// The posterior mode of β and the effects given the rest of `globals`, by Newton's method. It
/// exists under separation too.
pub fn find_mode(
    posterior: &Posterior,
    system: &mut CliqueSystem,
    globals: Vec<f64>,
    monitor: &Monitor,
) -> Result<State> {
    let (first, size) = (
        posterior.globals.first_beta(),
        posterior.design.cells().size,
    );
    let covariance = posterior.globals.covariance(&globals);
    let evaluate = |beta: &[f64], u: &[f64]| {
        let mut state = State {
            globals: [&globals[..first], beta].concat(),
            effects: u.to_vec(),
        };
        apply_loading(&posterior.design, &covariance, &mut state.effects);
        let likelihood = posterior.log_likelihood(None, &state.globals, &state.effects);
        (
            likelihood + posterior.globals.coefficient_prior(beta, &mut []) - 0.5 * dot(u, u),
            state,
        )
    };
    let (mut beta, mut u) = (globals[first..].to_vec(), vec![0.0; size]);
    let (mut value, mut state) = evaluate(&beta, &u);
    for _ in 0..200 {
        monitor.advance(1)?;
        let expansion = Expansion::new(posterior, system, &globals, std::slice::from_ref(&state))?;
        let mut slope = expansion.slope.clone();
        add_scaled(
            &mut slope,
            -1.0,
            &times(expansion.information.as_ref(), &beta),
        );
        posterior.globals.coefficient_prior(&beta, &mut slope);
        let precision = &expansion.information + posterior.globals.coefficient_precision(&beta);
        let step = precision
            .llt(Side::Lower)
            .map_err(|_| indefinite())?
            .solve(Col::from_iter(slope));
        let mut next_beta: Vec<f64> = beta
            .iter()
            .zip(step.iter())
            .map(|(beta, step)| beta + step)
            .collect();
        let mut next_u = times(expansion.means.as_ref(), &[&next_beta[..], &[1.0]].concat());
        let before = value;
        for _ in 0..60 {
            let next = evaluate(&next_beta, &next_u);
            if next.0 > value {
                ((value, state), beta, u) = (next, next_beta, next_u);
                break;
            }
            for (next, last) in next_beta
                .iter_mut()
                .zip(&beta)
                .chain(next_u.iter_mut().zip(&u))
            {
                *next = 0.5 * (*next + last);
            }
        }
        if value - before < 0.01 {
            break;
        }
    }
    Ok(state)
}
