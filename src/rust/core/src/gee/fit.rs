//! A fit in stages: independence, the working correlation, and the covariance.

use faer::{Col, ColRef, Mat};
use rayon::prelude::*;

use super::correlation::{Correlation, Structure};
use super::equations::{Failure, Solution, solve};
use super::leverage::Influence;
use super::moments::sum_of_squares;
use super::panel::Source;
use super::sandwich::{Clustering, Correction, Scores, combine, singular};
use crate::error::{Error, Result};
use crate::family::Family;
use crate::linalg::dense::times;
use crate::mixed::{Design, Distribution, Model, Separation, Start};
use crate::monitor::Monitor;
use crate::simd::dot;

pub struct Request<'a> {
    pub structure: Structure,
    /// Distinct within a cluster; empty if the structure needs none.
    pub waves: &'a [f64],
    pub clusterings: Vec<Clustering<'a>>,
    pub correction: Correction,
    /// Whether to return each row's term of the equations.
    pub scores: bool,
}

/// Vectors and matrices have a place for each column of X, with zeros for the aliased ones.
pub struct Fit {
    pub beta: Vec<f64>,
    pub kept: Vec<usize>,
    pub covariance: Mat<f64>,
    /// The inverse of Q'D.
    pub bread: Mat<f64>,
    pub correlation: Correlation,
    /// Why the fit fell back on independence.
    pub failure: Option<Failure>,
    /// The sum of squared Pearson residuals, here and under independence.
    pub pearson: [f64; 2],
    /// The trace of the uncorrected sandwich times the information under independence.
    pub trace: f64,
    /// The columns whose coefficients need one cluster. Only a correction finds them.
    pub fragile: Vec<usize>,
    /// The effective number of clusters behind each coefficient, for each clustering that is added.
    pub effective: Vec<Vec<f64>>,
    pub separation: Option<Separation>,
    pub scores: Option<Mat<f64>>,
    pub steps: usize,
}

/// The model's one grouping factor gives the clusters of the working correlation.
pub fn fit(model: &Model, request: &Request, monitor: &Monitor) -> Result<Fit> {
    let (family, design, start, separation) =
        if let Distribution::Known(family) = model.distribution {
            let start = Start::new(model, family, monitor)?;
            (Some(family), start.design, start.beta, start.separation)
        } else {
            let design = Design::new(model, 0);
            let start = vec![0.0; design.x.ncols()];
            (None, design, start, None)
        };
    let source = Source::new(&design, model.groupings[0].levels, request.waves);
    let blocks = source.blocks(|_| true);
    if blocks.is_empty() {
        return Err(Error::Input(
            "The covariates predict every outcome perfectly, so nothing can be estimated.".into(),
        ));
    }
    let from = |beta: &[f64], structure| {
        solve(
            &blocks,
            family,
            structure,
            (beta.to_vec(), Correlation::Independence),
            monitor,
        )
    };
    let independent = from(&start, Structure::Independence)?.map_err(|_| singular())?;
    let correlated = (request.structure != Structure::Independence)
        .then(|| from(&independent.beta, request.structure))
        .transpose()?;
    let (solution, structure) = match &correlated {
        Some(Ok(solution)) => (solution, request.structure),
        _ => (&independent, Structure::Independence),
    };

    let (scores, fixed, p) = (
        Scores::new(&blocks, solution)?,
        &design.layout.fixed,
        start.len(),
    );
    let to_caller = &fixed.basis * &scores.root;
    let bread = &to_caller * to_caller.transpose();
    let plain = combine(p, &request.clusterings, |by| {
        Ok(scores.sums(by.count, |row| by.codes[row] as usize - 1))
    })?;
    let independent_information = scores.root.transpose() * &independent.information * &scores.root;
    let mut sole = Vec::new();
    let mut corrected = |by: &Clustering| {
        let power = if request.correction == Correction::KauermannCarroll {
            0.5
        } else {
            1.0
        };
        let mut influences = scores.influences(by, power, monitor)?;
        if request.correction == Correction::Jackknife {
            Refit {
                source: &source,
                family,
                structure,
                solution,
                root: &scores.root,
            }
            .jackknife(by, &mut influences, monitor)?;
        }
        sole.extend(
            influences
                .iter()
                .flat_map(|influence| &influence.sole)
                .map(|direction| &to_caller * direction),
        );
        Ok(Mat::from_fn(p, influences.len(), |i, j| {
            influences[j].change[i]
        }))
    };
    let meat = if request.correction == Correction::None {
        plain.clone()
    } else {
        combine(p, &request.clusterings, &mut corrected)?
    };
    let row_scores = || {
        scores.sums(model.weights.len(), |row| row).transpose()
            * (scores.root.transpose() * &solution.information * &fixed.coordinates)
    };
    let added = request.clusterings.iter().filter(|by| by.sign > 0.0);
    Ok(Fit {
        beta: times(fixed.basis.as_ref(), &solution.beta),
        kept: fixed.kept.clone(),
        covariance: &to_caller * meat * to_caller.transpose(),
        correlation: solution.correlation.clone(),
        failure: correlated
            .as_ref()
            .and_then(|outcome| outcome.as_ref().err().copied()),
        pearson: [solution, &independent].map(|solution| sum_of_squares(&solution.residuals)),
        trace: (0..p)
            .map(|j| {
                dot(
                    independent_information.col_as_slice(j),
                    plain.col_as_slice(j),
                )
            })
            .sum(),
        fragile: (0..bread.ncols())
            .filter(|&j| {
                sole.iter()
                    .any(|direction: &Col<f64>| direction[j].powi(2) > 1e-6 * bread[(j, j)])
            })
            .collect(),
        effective: added
            .map(|by| scores.effective_clusters(by, &to_caller))
            .collect(),
        scores: request.scores.then(row_scores),
        steps: solution.steps,
        separation,
        bread,
    })
}

struct Refit<'a> {
    source: &'a Source<'a>,
    family: Option<Family>,
    structure: Structure,
    solution: &'a Solution,
    root: &'a Mat<f64>,
}

impl Refit<'_> {
    /// Replaces each one-step change by the exact one, scaled by √((G − 1) / G).
    fn jackknife(
        &self,
        by: &Clustering,
        influences: &mut [Influence],
        monitor: &Monitor,
    ) -> Result<()> {
        let failed = || {
            Error::Numerical("The jackknife could not fit the model without one of the clusters. Use `std.err = \"mancl-derouen\"`.".into())
        };
        let scale = (1.0 - (influences.len() as f64).recip()).sqrt();
        let (beta, from_whitened) = (
            ColRef::from_slice(&self.solution.beta),
            self.root.transpose() * &self.solution.information,
        );
        monitor.begin("Leaving out each cluster", influences.len());
        influences.par_iter_mut().try_for_each(|influence| {
            let blocks = self
                .source
                .blocks(|row| by.codes[row] as usize - 1 != influence.cluster);
            if blocks.is_empty() {
                return Err(failed());
            }
            let start = (beta - self.root * &influence.change)
                .iter()
                .copied()
                .collect();
            let from = |start, structure| {
                solve(
                    &blocks,
                    self.family,
                    structure,
                    (start, self.solution.correlation.clone()),
                    monitor,
                )
            };
            let refit = match from(start, self.structure)? {
                Ok(refit) => refit,
                // As the fit itself would on these rows.
                Err(_) => from(self.solution.beta.clone(), Structure::Independence)?
                    .map_err(|_| failed())?,
            };
            influence.change = &from_whitened * (beta - ColRef::from_slice(&refit.beta)) * scale;
            monitor.advance(1)
        })
    }
}
