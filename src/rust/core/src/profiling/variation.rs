//! Profile-likelihood intervals for the variation between a factor's levels, in one subgroup.

use crate::error::Result;
use crate::linalg::dense::times;
use crate::mixed::{Distribution, Estimate, Model, Request, Target, profile_intervals};
use crate::monitor::Monitor;
use crate::simd::dot;

/// A standard deviation, or the root of a share of the whole variance.
pub struct Variation<'a> {
    /// The subgroup's value in each column of each random term.
    pub z: &'a [f64],
    /// The factor's terms, counted from one.
    pub own: &'a [i32],
    /// For a share: the variance between rows. A Gaussian model uses its own σ² instead.
    pub residual: Option<f64>,
}

impl Variation<'_> {
    fn value(&self, estimate: &Estimate, is_gaussian: bool) -> f64 {
        let (mut own, mut total, mut rest) = (0.0, 0.0, self.z);
        for (root, term) in estimate.roots.iter().zip(1..) {
            let z = rest.split_off(..root.nrows()).expect("z has every column");
            let loadings = times(root.transpose(), z);
            total += dot(&loadings, &loadings);
            own += f64::from(self.own.contains(&term)) * dot(&loadings, &loadings);
        }
        match self.residual {
            None => own.sqrt(),
            Some(_) if is_gaussian => (own / (total + estimate.extras[0].powi(2))).sqrt(),
            Some(residual) => (own / (total + residual)).sqrt(),
        }
    }
}

/// As `profile_intervals`.
pub fn variation_intervals(
    model: &Model,
    request: Request,
    wanted: &[Variation],
    cutoff: f64,
    monitor: &Monitor,
) -> Result<Vec<[f64; 2]>> {
    monitor.begin("Profiling", 0);
    let is_gaussian = matches!(model.distribution, Distribution::Gaussian { .. });
    let targets = wanted.iter().map(|variation| Target {
        parameter: Box::new(move |estimate| variation.value(estimate, is_gaussian)),
        range: [
            0.0,
            if variation.residual.is_some() {
                1.0
            } else {
                f64::INFINITY
            },
        ],
    });
    profile_intervals(
        model,
        request,
        &targets.collect::<Vec<Target>>(),
        cutoff,
        monitor,
    )
}
