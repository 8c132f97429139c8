//! Mixed models by MCMC, and sums over their draws.

use carenet_core::bayes::{self, Draws, Prior, Priors, Quantity, Settings, Shape};
use carenet_core::error::Result;
use extendr_api::prelude::*;

use crate::args::{Args, mistyped};
use crate::bridge::{guard, run};
use crate::mixed::positions;
use crate::model::{matrix, with_model};
use crate::vectors::{copy, doubles};

#[extendr]
fn rs_fit_bayes(args: Robj) -> Robj {
    guard(args, |args| {
        let settings = Settings {
            chains: args.count("chains")?,
            warmup: args.count("warmup")?,
            kept: args.count("kept")?,
            thin: args.count("thin")?,
            seed: args.count("seed")? as u64,
            acceptance: args.number("acceptance")?,
        };
        let coefficients = priors(args, "coefficients")?;
        let priors = Priors {
            combinations: matrix(args, "combinations", coefficients.len())?,
            coefficients,
            scales: priors(args, "scales")?,
            centres: args.doubles("centres")?,
            correlations: args.doubles("correlations")?.to_vec(),
        };
        let mut draws = doubles(settings.kept * settings.chains * args.count("variables")?);
        let values = draws.elements();
        let record = with_model(args, |model| {
            run(args, |monitor| {
                bayes::sample(model, &priors, settings, values, monitor)
            })
        })?;
        // Shaping the draws here spares R a copy of them.
        for name in ["dim", "dimnames"] {
            draws
                .vector
                .set_attrib(name, args.get(name)?)
                .map_err(|_| mistyped(name, "the draws' shape"))?;
        }
        Ok(list!(
            draws = draws.vector,
            kept = positions(&record.kept),
            log_likelihood = copy(doubles, &record.log_likelihood),
            divergences = record.divergences as f64,
            sampler = list!(
                acceptance = record.acceptance,
                steps = record.steps,
                step_size = record.step_size,
                surrogate = record.surrogate
            )
        )
        .into())
    })
}

#[extendr]
fn rs_pointwise_draws(args: Robj) -> Robj {
    guard(args, |args| {
        let (draws, quantity) = (draws(args)?, quantity(args)?);
        with_model(args, |model| {
            let mut output = doubles(draws.values.ncols() * model.weights.len());
            let out = output.elements();
            run(args, |monitor| {
                bayes::pointwise_draws(model, &draws, quantity, out, monitor)
            })?;
            Ok(output.vector)
        })
    })
}

#[extendr]
fn rs_pointwise_moments(args: Robj) -> Robj {
    guard(args, |args| {
        let (draws, quantity) = (draws(args)?, quantity(args)?);
        let moments = with_model(args, |model| {
            run(args, |monitor| {
                bayes::pointwise_moments(model, &draws, quantity, monitor)
            })
        })?;
        Ok(copy(doubles, moments.as_flattened()))
    })
}

fn priors(args: &Args, name: &str) -> Result<Vec<Prior>> {
    let prior = |prior: &Args| {
        let (shape, location, scale) = match prior.text("family")? {
            "exponential" => (Shape::Exponential, 0.0, prior.number("rate")?.recip()),
            "normal" => (
                Shape::Normal,
                prior.number("location")?,
                prior.number("scale")?,
            ),
            _ => (
                Shape::StudentT(prior.number("df")?),
                prior.number("location")?,
                prior.number("scale")?,
            ),
        };
        Ok(Prior {
            shape,
            location,
            scale,
        })
    };
    args.lists(name)?.iter().map(prior).collect()
}

pub fn draws(args: &Args) -> Result<Draws<'_>> {
    let (values, dispersions) = (args.doubles("values")?, args.doubles("dispersions")?);
    let values = faer::MatRef::from_column_major_slice(
        values,
        values.len() / dispersions.len(),
        dispersions.len(),
    );
    Ok(Draws {
        values,
        dispersions,
    })
}

fn quantity(args: &Args) -> Result<Quantity> {
    match args.text("quantity")? {
        "link" => Ok(Quantity::Predictor),
        "response" => Ok(Quantity::Mean),
        "log_likelihood" => Ok(Quantity::LogLikelihood),
        _ => Err(mistyped("quantity", "a known quantity")),
    }
}

extendr_module! {
    mod bayes;
    fn rs_fit_bayes;
    fn rs_pointwise_draws;
    fn rs_pointwise_moments;
}
