//! Provider profiling.

use carenet_core::error::Result;
use carenet_core::profiling::{self, Variation};
use extendr_api::prelude::*;

use crate::args::Args;
use crate::bayes::draws;
use crate::bridge::{guard, run};
use crate::mixed::request;
use crate::model::{matrix, with_model};
use crate::vectors::{copy, doubles};

#[extendr]
fn rs_standardise(args: Robj) -> Robj {
    guard(args, |args| {
        let (draws, providers, count) = (
            draws(args)?,
            args.integers("providers")?,
            args.count("count")?,
        );
        let effects = matrix(args, "effects", count)?;
        let mut output = doubles(3 * count * effects.ncols());
        let out = output.elements();
        with_model(args, |model| {
            run(args, |monitor| {
                profiling::standardise(model, &draws, providers, effects, out, monitor)
            })
        })?;
        Ok(output.vector)
    })
}

#[extendr]
fn rs_profile_variation(args: Robj) -> Robj {
    guard(args, |args| {
        let (request, cutoff, targets) = (
            request(args)?,
            args.number("cutoff")?,
            args.lists("targets")?,
        );
        let targets: Vec<Variation> = targets.iter().map(variation).collect::<Result<_>>()?;
        let ends = with_model(args, |model| {
            run(args, |monitor| {
                profiling::variation_intervals(model, request, &targets, cutoff, monitor)
            })
        })?;
        Ok(copy(doubles, ends.as_flattened()))
    })
}

fn variation(target: &Args) -> Result<Variation<'_>> {
    Ok(Variation {
        z: target.doubles("z")?,
        own: target.integers("own")?,
        residual: target
            .has("residual")
            .then(|| target.number("residual"))
            .transpose()?,
    })
}

extendr_module! {
    mod profiling;
    fn rs_standardise;
    fn rs_profile_variation;
}
