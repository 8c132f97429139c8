//! Starting values from the model without random effects, which also reveals separation.

use super::design::{Design, cross_products};
use super::mode::RowTerms;
use super::model::Model;
use crate::error::{Error, Result};
use crate::family::Family;
use crate::linalg::dense::{Spectrum, times};
use crate::monitor::Monitor;
use crate::simd::{add_scaled, dot, max_abs};

/// The likelihood keeps rising along `direction`, because that predicts some rows perfectly.
/// Their likelihood tends to one, so the rest of the model is fitted to the other rows.
pub struct Separation {
    /// The perfectly predicted rows, counted from zero.
    pub rows: Vec<usize>,
    pub direction: Vec<f64>,
    /// The columns whose coefficients the other rows do not determine.
    pub columns: Vec<usize>,
}

pub struct Start {
    pub design: Design,
    pub beta: Vec<f64>,
    pub theta: Vec<f64>,
    /// The model's weights, with zeros for the separated rows.
    pub weights: Option<Vec<f64>>,
    pub separation: Option<Separation>,
}

struct PlainFit {
    beta: Vec<f64>,
    terms: RowTerms,
    /// The sorted rows whose predictor was still moving when the likelihood had stopped rising.
    diverging: Vec<usize>,
}

impl Start {
    pub fn new(model: &Model, family: Family, monitor: &Monitor) -> Result<Self> {
        // Separation does not depend on the link, and the canonical one shows it most plainly.
        let canonical = if family.is_binomial() {
            Family::Logit
        } else {
            Family::Poisson
        };
        let mut design = Design::new(model, model.finest());
        let mut plain = fit_plain(&design, canonical, monitor)?;
        let (mut weights, mut separation) = (None, None);
        if !plain.diverging.is_empty() {
            let order = &design.layout.order;
            let mut rows: Vec<usize> = plain
                .diverging
                .iter()
                .map(|&place| order[place] as usize)
                .collect();
            rows.sort_unstable();
            let mut remaining = model.weights.to_vec();
            rows.iter().for_each(|&row| remaining[row] = 0.0);
            let reduced = Design::new(
                &Model {
                    weights: &remaining,
                    ..*model
                },
                model.finest(),
            );
            separation = Some(describe_separation(&design, &reduced, &plain.beta, rows));
            (design, weights) = (reduced, Some(remaining));
            plain = fit_plain(&design, canonical, monitor)?;
        }
        if family.is_binomial() && family != canonical {
            plain = fit_plain(&design, family, monitor)?;
        }
        let variances = moment_variances(&design, &plain.terms.score, &plain.terms.curvature, 1.0);
        let theta = diagonal_theta(&design, |column| variances[column].sqrt().clamp(0.15, 1.5));
        Ok(Self {
            design,
            beta: plain.beta,
            theta,
            weights,
            separation,
        })
    }
}

fn describe_separation(
    whole: &Design,
    reduced: &Design,
    beta: &[f64],
    rows: Vec<usize>,
) -> Separation {
    let (before, after) = (&whole.layout.fixed, &reduced.layout.fixed);
    let null_space = after.null_space();
    let newly_aliased: Vec<usize> = before
        .kept
        .iter()
        .copied()
        .filter(|j| !after.kept.contains(j))
        .collect();
    let involved = |&i: &usize| newly_aliased.iter().any(|&j| null_space[(i, j)] != 0.0);
    Separation {
        rows,
        direction: times(null_space.as_ref(), &times(before.basis.as_ref(), beta)),
        columns: before.kept.iter().copied().filter(involved).collect(),
    }
}

/// Newton's method with step halving.
fn fit_plain(design: &Design, family: Family, monitor: &Monitor) -> Result<PlainFit> {
    let failed = || {
        Error::Numerical("The model without random effects could not be fitted. Check the offset and the weights for extreme values.".into())
    };
    let mut beta = constant_start(design, family);
    let mut terms = RowTerms::new(design.rows());
    let (mut step, mut floor) = (vec![0.0; beta.len()], f64::NEG_INFINITY);
    let mut eta = design.offset.clone();
    for _ in 0..300 {
        monitor.advance(1)?;
        eta.copy_from_slice(&design.offset);
        design.add_fixed(&beta, &mut eta);
        let value = terms.update(design, family, &eta);
        if value.is_nan() || value < floor {
            step.iter_mut().for_each(|step| *step *= 0.5);
            add_scaled(&mut beta, -1.0, &step);
            continue;
        }
        let gradient = design.fixed_sums(&terms.score);
        let information = cross_products(&design.fixed_columns(), &terms.curvature);
        let inverse = Spectrum::new(information.as_ref(), 1e-200).ok_or_else(failed)?;
        step = times(
            inverse.inverse(|value| value.max(1e-15).recip()).as_ref(),
            &gradient,
        );

        let movement = &mut eta;
        movement.fill(0.0);
        design.add_fixed(&step, movement);
        movement
            .iter_mut()
            .zip(&design.weights)
            .for_each(|(change, &weight)| *change *= f64::from(weight > 0.0));
        let (decrement, largest) = (dot(&step, &gradient), max_abs(movement));
        // Near a finite maximum the steps vanish; a separated row moves by one or more for ever.
        if largest < 1e-3 || decrement < 1e-12 * terms.curvature.iter().sum::<f64>().max(1.0) {
            let moving = |&row: &usize| {
                largest > 0.1
                    && movement[row].abs() > 0.05
                    && terms.curvature[row] < 1e-4 * design.weights[row]
            };
            let diverging = (0..design.rows()).filter(moving).collect();
            return Ok(PlainFit {
                beta,
                terms,
                diverging,
            });
        }
        floor = if decrement > 0.1 {
            value
        } else {
            f64::NEG_INFINITY
        };
        add_scaled(&mut beta, 1.0, &step);
    }
    Err(failed())
}

/// The coefficients closest to a predictor that gives every row about the overall mean.
fn constant_start(design: &Design, family: Family) -> Vec<f64> {
    let used = design
        .weights
        .iter()
        .filter(|&&weight| weight > 0.0)
        .count()
        .max(1) as f64;
    let (total, weight) = (
        design.totals.iter().sum::<f64>(),
        design.weights.iter().sum::<f64>(),
    );
    let half_row = (0.5 * weight / used).max(f64::MIN_POSITIVE);
    let odds = (total + half_row) / (weight - total + half_row);
    let level = match family {
        Family::Logit => odds.ln(),
        Family::Probit => 0.5 * odds.ln(),
        Family::Cloglog => odds.ln_1p().ln(),
        _ => ((total + half_row) / (weight + half_row)).ln(),
    };
    let mean_offset = dot(&design.offset, &design.weights) / (weight + half_row);
    let target: Vec<f64> = design
        .weights
        .iter()
        .map(|&weight| f64::from(weight > 0.0) * (level - mean_offset) / used)
        .collect();
    design.fixed_sums(&target)
}

/// A moment estimate of the variance on each column of the loadings, from how much more the
/// levels' summed scores vary than chance allows.
pub fn moment_variances(
    design: &Design,
    score: &[f64],
    curvature: &[f64],
    dispersion: f64,
) -> Vec<f64> {
    let squares: Vec<f64> = design.z.iter().map(|z| z * z).collect();
    let (sums, information) = (
        design.cells().scatter(&design.z, score),
        design.cells().scatter(&squares, curvature),
    );
    let mut variances = Vec::new();
    for factor in &design.layout.factors {
        for column in 0..factor.columns.len() {
            let (mut excess, mut total) = (0.0, f64::MIN_POSITIVE);
            for effect in factor
                .effects
                .clone()
                .skip(column)
                .step_by(factor.columns.len())
            {
                if information[effect] > 0.0 {
                    excess += sums[effect].powi(2) / information[effect] - dispersion;
                    total += information[effect];
                }
            }
            variances.push((excess / total).max(0.0));
        }
    }
    variances
}

pub fn diagonal_theta(design: &Design, diagonal: impl Fn(usize) -> f64) -> Vec<f64> {
    design
        .layout
        .entries()
        .map(|(i, j)| if i == j { diagonal(i) } else { 0.0 })
        .collect()
}
