//! Mixed models by maximum likelihood.

use carenet_core::error::Result;
use carenet_core::mixed::{self, Estimate, Fit, Request, Separation, Status, Target};
use extendr_api::prelude::*;

use crate::args::Args;
use crate::bridge::{guard, run};
use crate::model::{matrix, with_model};
use crate::vectors::{copy, copy_matrix, doubles, integers};

#[extendr]
fn rs_fit_mixed(args: Robj) -> Robj {
    guard(args, |args| {
        let request = request(args)?;
        let fit = with_model(args, |model| {
            run(args, |monitor| {
                monitor.begin("Fitting", 0);
                mixed::fit(model, request, monitor)
            })
        })?;
        Ok(describe_fit(fit))
    })
}

#[extendr]
fn rs_profile_mixed(args: Robj) -> Robj {
    guard(args, |args| {
        let (request, cutoff) = (request(args)?, args.number("cutoff")?);
        let ranges = args.doubles("lower")?.iter().zip(args.doubles("upper")?);
        let targets = args.integers("index")?.iter().zip(ranges);
        let targets: Vec<Target> = targets
            .map(|(&index, (&lower, &upper))| Target {
                parameter: Box::new(move |estimate| estimate.reported()[index as usize - 1]),
                range: [lower, upper],
            })
            .collect();
        let ends = with_model(args, |model| {
            run(args, |monitor| {
                monitor.begin("Profiling", 0);
                mixed::profile_intervals(model, request, &targets, cutoff, monitor)
            })
        })?;
        Ok(copy(doubles, ends.as_flattened()))
    })
}

#[extendr]
fn rs_variance_uncertainty(args: Robj) -> Robj {
    guard(args, |args| {
        let estimate = estimate(args)?;
        let found = with_model(args, |model| {
            run(args, |monitor| {
                mixed::variance_uncertainty(model, &estimate, monitor)
            })
        })?;
        Ok(list!(
            covariance = copy_matrix(&found.covariance),
            slopes = List::from_values(found.slopes.iter().map(copy_matrix)),
            errors = found.errors
        )
        .into())
    })
}

#[extendr]
fn rs_prediction_error(args: Robj) -> Robj {
    guard(args, |args| {
        let (estimate, first) = (estimate(args)?, args.count("fitted_rows")?);
        let found = with_model(args, |model| {
            run(args, |monitor| {
                monitor.begin("Finding standard errors", 0);
                mixed::prediction_error(model, &estimate, first, monitor)
            })
        })?;
        Ok(list!(
            own = copy(doubles, &found.own),
            overlap = copy_matrix(&found.overlap)
        )
        .into())
    })
}

pub fn request(args: &Args) -> Result<Request> {
    let optional = |name| args.has(name).then(|| args.count(name)).transpose();
    Ok(Request {
        points: optional("points")?,
        only: optional("only")?.map(|factor| factor - 1),
    })
}

fn estimate(args: &Args) -> Result<Estimate> {
    let roots = args.lists("roots")?;
    let roots = roots
        .iter()
        .map(|term| Ok(matrix(term, "root", term.doubles("root")?.len().isqrt())?.to_owned()));
    Ok(Estimate {
        beta: args.doubles("beta")?.to_vec(),
        roots: roots.collect::<Result<_>>()?,
        extras: args.doubles("extras")?.to_vec(),
    })
}

/// Positions as R counts them.
pub fn positions(indices: &[usize]) -> Robj {
    let positions: Vec<i32> = indices.iter().map(|&index| index as i32 + 1).collect();
    copy(integers, &positions)
}

pub fn describe_separation(separation: Option<Separation>) -> Robj {
    separation.map_or(Robj::from(()), |found| {
        list!(
            rows = positions(&found.rows),
            direction = found.direction,
            columns = positions(&found.columns)
        )
        .into()
    })
}

pub fn describe_fit(fit: Fit) -> Robj {
    let terms = fit
        .estimate
        .roots
        .iter()
        .zip(&fit.effects)
        .map(|(root, effects)| {
            list!(
                root = copy_matrix(root),
                modes = copy_matrix(&effects.modes),
                variances = copy(doubles, &effects.variances)
            )
        });
    let points: Vec<i32> = fit
        .integration
        .points
        .iter()
        .map(|&points| points as i32)
        .collect();
    list!(
        terms = List::from_values(terms),
        beta = fit.estimate.beta,
        extras = fit.estimate.extras,
        kept = positions(&fit.kept),
        covariance = copy_matrix(&fit.covariance),
        variance_errors = fit.variance_errors,
        log_likelihood = fit.log_likelihood,
        eta = copy(doubles, &fit.eta),
        points = points,
        unsettled = fit.integration.unsettled.unwrap_or(0.0),
        separation = describe_separation(fit.separation),
        status = match fit.status {
            Status::Converged => "converged",
            Status::Unbounded => "unbounded",
            Status::Stalled => "stalled",
        },
        steps = fit.steps as i32
    )
    .into()
}

extendr_module! {
    mod mixed;
    fn rs_fit_mixed;
    fn rs_profile_mixed;
    fn rs_variance_uncertainty;
    fn rs_prediction_error;
}
