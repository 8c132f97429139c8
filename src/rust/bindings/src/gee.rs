//! Generalised estimating equations.

use carenet_core::error::Result;
use carenet_core::gee::{self, Clustering, Correction, Failure, Fit, Request, Structure};
use extendr_api::prelude::*;

use crate::args::{Args, mistyped};
use crate::bridge::{guard, run};
use crate::mixed::{describe_separation, positions};
use crate::model::with_model;
use crate::vectors::copy_matrix;

#[extendr]
fn rs_fit_gee(args: Robj) -> Robj {
    guard(args, |args| {
        let clusterings = args.lists("clusterings")?;
        let request = request(args, &clusterings)?;
        let fit = with_model(args, |model| {
            run(args, |monitor| {
                monitor.begin("Fitting", 0);
                gee::fit(model, &request, monitor)
            })
        })?;
        Ok(describe_fit(fit))
    })
}

pub fn request<'a>(args: &'a Args, clusterings: &'a [Args]) -> Result<Request<'a>> {
    let clustering = |by: &'a Args| {
        Ok(Clustering {
            codes: by.integers("codes")?,
            count: by.count("count")?,
            sign: by.number("sign")?,
        })
    };
    Ok(Request {
        structure: match args.text("corstr")? {
            "independence" => Structure::Independence,
            "exchangeable" => Structure::Exchangeable,
            "ar1" => Structure::Autoregressive,
            "unstructured" => Structure::Unstructured(args.count("wave_count")?),
            _ => return Err(mistyped("corstr", "a known structure")),
        },
        waves: args.doubles("waves")?,
        clusterings: clusterings.iter().map(clustering).collect::<Result<_>>()?,
        correction: match args.text("errors")? {
            "kauermann-carroll" => Correction::KauermannCarroll,
            "mancl-derouen" => Correction::ManclDeRouen,
            "jackknife" => Correction::Jackknife,
            _ => Correction::None,
        },
        scores: args.flag("scores")?,
    })
}

pub fn describe_fit(fit: Fit) -> Robj {
    list!(
        beta = fit.beta,
        kept = positions(&fit.kept),
        covariance = copy_matrix(&fit.covariance),
        bread = copy_matrix(&fit.bread),
        alpha = fit.correlation.values(),
        definite = fit.correlation.is_positive_definite(),
        failure = match fit.failure {
            None => "none",
            Some(Failure::InvalidCorrelation) => "invalid",
            Some(Failure::NoConvergence) => "unsettled",
        },
        pearson = fit.pearson.to_vec(),
        trace = fit.trace,
        effective = List::from_values(fit.effective),
        fragile = positions(&fit.fragile),
        separation = describe_separation(fit.separation),
        scores = fit.scores.as_ref().map_or(Robj::from(()), copy_matrix),
        steps = fit.steps as i32
    )
    .into()
}

extendr_module! {
    mod gee;
    fn rs_fit_gee;
}
