//! The model that R's `model_arguments()` describes, for every estimator.

use carenet_core::error::Result;
use carenet_core::family::Family;
use carenet_core::mixed::{Distribution, Grouping, Model, Serial};
use faer::MatRef;

use crate::args::{Args, mistyped};

/// Reads the argument `model`, and lends it to `body`.
pub fn with_model<T>(args: &Args, body: impl FnOnce(&Model) -> Result<T>) -> Result<T> {
    let model = Args::new(args.get("model")?)?;
    let outcome = model.doubles("outcome")?;
    let groups = model.lists("groups")?;
    let terms = groups.iter().map(|group| group.lists("terms"));
    let terms: Vec<Vec<Args>> = terms.collect::<Result<_>>()?;
    let mut groupings = Vec::new();
    for (group, terms) in groups.iter().zip(&terms) {
        let terms = terms.iter().map(|term| matrix(term, "z", outcome.len()));
        groupings.push(Grouping {
            levels: group.integers("codes")?,
            count: group.count("count")?,
            terms: terms.collect::<Result<_>>()?,
        });
    }
    body(&Model {
        x: matrix(&model, "x", outcome.len())?,
        outcome,
        weights: model.doubles("weights")?,
        offset: model.doubles("offset")?,
        groupings: &groupings,
        distribution: distribution(&model)?,
    })
}

pub fn matrix<'a>(args: &'a Args, name: &str, rows: usize) -> Result<MatRef<'a, f64>> {
    let values = args.doubles(name)?;
    let columns = values.len().checked_div(rows).unwrap_or(0);
    Ok(MatRef::from_column_major_slice(values, rows, columns))
}

fn distribution(model: &Args) -> Result<Distribution<'_>> {
    Ok(Distribution::Known(match model.text("family")? {
        "logit" => Family::Logit,
        "probit" => Family::Probit,
        "cloglog" => Family::Cloglog,
        "poisson" => Family::Poisson,
        "negative_binomial" if model.has("theta") => {
            Family::NegativeBinomial(model.number("theta")?.recip())
        }
        "negative_binomial" => return Ok(Distribution::NegativeBinomial),
        "gaussian" => {
            let serial = model
                .has("serial_rows")
                .then(|| serial(model))
                .transpose()?;
            return Ok(Distribution::Gaussian {
                reml: model.flag("reml")?,
                serial,
            });
        }
        _ => return Err(mistyped("family", "a known family")),
    }))
}

fn serial(model: &Args) -> Result<Serial<'_>> {
    Ok(Serial {
        rows: model.integers("serial_rows")?,
        gaps: model.doubles("serial_gaps")?,
        nugget: model.flag("nugget")?,
    })
}
