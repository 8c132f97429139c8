//! The likelihood of a Gaussian model, which is exact.
//!
//! The parameters are θ and the serial ones; β and σ have closed forms. For a likelihood profile
//! they can be made explicit instead: β first, and ln σ last.

mod satterthwaite;
mod serial;

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};

pub use satterthwaite::{VarianceUncertainty, variance_uncertainty};

use super::design::{Design, multiply};
use super::effects::Conditional;
use super::estimate::Estimate;
use super::loading::Loading;
use super::model::{Model, Serial};
use super::start::{diagonal_theta, moment_variances};
use crate::error::{Error, Result};
use crate::linalg::cliques::CliqueSystem;
use crate::linalg::dense::times;
use crate::monitor::Monitor;
use crate::optimise::Objective;
use crate::simd::{add_scaled, dot, max_abs};
use serial::SerialFilter;

pub struct Gaussian<'a> {
    /// Its weights average one, and its totals hold the standardised outcome, unweighted.
    pub design: Design,
    pub system: CliqueSystem,
    pub reml: bool,
    pub explicit: bool,
    serial: Option<SerialFilter<'a>>,
    /// The outcome is offset + X `origin` + `unit` × the standardised one.
    origin: Vec<f64>,
    unit: f64,
    weight_unit: f64,
    used_rows: f64,
    /// Σ ln(weight)
    log_weights: f64,
    last: Option<Solution>,
    monitor: &'a Monitor,
}

/// Everything that follows from one value of the parameters, in standardised units.
pub struct Solution {
    /// The design after the serial filter, if there is one.
    filtered: Option<Design>,
    pub loading: Loading,
    pub a: Vec<f64>,
    pub beta: Vec<f64>,
    pub u: Vec<f64>,
    pub variance: f64,
    /// β's covariance over σ².
    pub precision_inverse: Mat<f64>,
    /// H⁻¹A'WX, then the same for the outcome.
    solved: Mat<f64>,
    weighted_residuals: Vec<f64>,
    squares: f64,
    pub value: f64,
}

impl<'a> Gaussian<'a> {
    pub fn new(
        model: &Model,
        reml: bool,
        serial: Option<Serial<'a>>,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let mut design = Design::new(model, model.finest());
        let used = |weight: f64| f64::from(weight > 0.0);
        let used_rows: f64 = design.weights.iter().map(|&weight| used(weight)).sum();
        let rows = design.layout.order.iter().map(|&row| row as usize);
        let mut outcome: Vec<f64> = rows
            .map(|row| used(model.weights[row]) * (model.outcome[row] - model.offset[row]))
            .collect();
        let size = max_abs(&outcome);
        let origin: Vec<f64> = design
            .fixed_sums(&outcome)
            .iter()
            .map(|sum| sum / used_rows)
            .collect();
        design.add_fixed(
            &origin.iter().map(|beta| -beta).collect::<Vec<f64>>(),
            &mut outcome,
        );
        outcome
            .iter_mut()
            .zip(&design.weights)
            .for_each(|(y, &weight)| *y *= used(weight));
        let unit = (dot(&outcome, &outcome) / used_rows).sqrt();
        if unit <= 1e-13 * size {
            return Err(Error::Input("The fixed effects fit the outcome exactly, so there is no variation left to model.".into()));
        }
        let weight_unit = design.weights.iter().sum::<f64>() / used_rows;
        outcome.iter_mut().for_each(|y| *y /= unit);
        design
            .weights
            .iter_mut()
            .for_each(|weight| *weight /= weight_unit);
        design.totals = outcome;
        Ok(Self {
            system: design.cells().system()?,
            serial: serial.map(|serial| SerialFilter::new(serial, &design)),
            log_weights: design
                .weights
                .iter()
                .filter(|&&weight| weight > 0.0)
                .map(|weight| weight.ln())
                .sum(),
            explicit: false,
            last: None,
            design,
            reml,
            origin,
            unit,
            weight_unit,
            used_rows,
            monitor,
        })
    }

    pub fn start(&self) -> Vec<f64> {
        let design = &self.design;
        let mut scores = vec![0.0; design.rows()];
        multiply(&mut scores, &design.totals, &design.weights);
        let total = dot(&scores, &design.totals) / self.used_rows;
        let variances = moment_variances(design, &scores, &design.weights, total);
        let residual = (total - variances.iter().sum::<f64>()).max(0.2 * total);
        let mut x = diagonal_theta(design, |column| {
            (variances[column] / residual).sqrt().max(0.05)
        });
        x.extend(self.serial.iter().flat_map(SerialFilter::start));
        x
    }

    /// The divisor of the residual sum of squares.
    pub fn degrees_of_freedom(&self) -> f64 {
        self.used_rows
            - if self.reml {
                self.design.x.ncols() as f64
            } else {
                0.0
            }
    }

    pub fn unit(&self) -> f64 {
        self.unit
    }

    /// β and ln σ, where they are explicit, around θ and the serial parameters.
    fn parts<'x>(&self, x: &'x [f64]) -> [&'x [f64]; 4] {
        let (beta, rest) = x.split_at(if self.explicit {
            self.design.x.ncols()
        } else {
            0
        });
        let (theta, rest) = rest.split_at(self.design.layout.entries().count());
        let (serial, log_sigma) = rest.split_at(rest.len() - usize::from(self.explicit));
        [beta, theta, serial, log_sigma]
    }

    /// The estimate at explicit parameters.
    pub fn estimate(&self, x: &[f64]) -> Estimate {
        let (beta, rest) = x.split_at(self.design.x.ncols());
        let (theta, rest) = rest.split_at(self.design.layout.entries().count());
        let (log_sigma, serial) = rest.split_last().expect("σ is explicit");
        let (mut whitened, sigma) = (self.origin.clone(), self.unit * log_sigma.exp());
        add_scaled(&mut whitened, self.unit, beta);
        let mut extras = vec![sigma * self.weight_unit.sqrt()];
        extras.extend(self.serial.iter().flat_map(|filter| filter.natural(serial)));
        Estimate::new(&self.design.layout, &whitened, theta, sigma, extras)
    }

    /// The implicit parameters of an estimate.
    pub fn parameters(&self, estimate: &Estimate) -> Vec<f64> {
        let sigma = estimate.extras[0] / self.weight_unit.sqrt();
        let mut x = estimate.whitened(&self.design.layout, sigma).1;
        x.extend(
            self.serial
                .iter()
                .flat_map(|filter| filter.unconstrained(&estimate.extras[1..])),
        );
        x
    }

    /// In the caller's units.
    pub fn beta_covariance(&self, solution: &Solution) -> Mat<f64> {
        let basis = &self.design.layout.fixed.basis;
        basis
            * &solution.precision_inverse
            * basis.transpose()
            * (solution.variance * self.unit.powi(2))
    }

    /// The system must be the one that `solution` left.
    pub fn conditional<'s>(&'s self, solution: &'s Solution) -> Conditional<'s> {
        let design = self.design_of(solution);
        Conditional {
            design,
            a: &solution.a,
            weights: &design.weights,
            system: &self.system,
        }
    }

    /// The fitted values, in the caller's units.
    pub fn predictor(&self, solution: &Solution) -> Vec<f64> {
        let (design, mut a) = (&self.design, Vec::new());
        let (mut beta, mut eta) = (self.origin.clone(), design.offset.clone());
        add_scaled(&mut beta, self.unit, &solution.beta);
        design.add_fixed(&beta, &mut eta);
        solution.loading.apply(&design.z, &mut a);
        let u: Vec<f64> = solution.u.iter().map(|u| u * self.unit).collect();
        design.cells().gather(&a, &u, &mut eta);
        eta
    }

    fn design_of<'s>(&'s self, solution: &'s Solution) -> &'s Design {
        solution.filtered.as_ref().unwrap_or(&self.design)
    }

    pub fn solve(&mut self, x: &[f64]) -> Result<Solution> {
        self.monitor.advance(1)?;
        self.last = None;
        let [explicit_beta, theta, serial, log_sigma] = self.parts(x);
        let filtered = self
            .serial
            .as_ref()
            .map(|filter| filter.apply(&self.design, serial));
        let (filtered, serial_determinant) = filtered.unzip();
        let design = filtered.as_ref().unwrap_or(&self.design);
        let (cells, p) = (design.cells(), design.x.ncols());

        let (loading, mut a) = (design.layout.loading(theta), Vec::new());
        loading.apply(&design.z, &mut a);
        self.system
            .factorise(&cells.curvature(&a, &design.weights))?;
        let mut columns = design.fixed_columns();
        columns.push(&design.totals);
        let (cross, solved) = design.project(&columns, &a, &design.weights, &self.system);
        let factor = cross.submatrix(0, 0, p, p).llt(Side::Lower);
        let factor = factor.map_err(|_| {
            Error::Numerical(
                "The random effects leave no information about the fixed effects.".into(),
            )
        })?;
        let precision_inverse = factor.inverse();
        let beta = if self.explicit {
            explicit_beta.to_vec()
        } else {
            times(precision_inverse.as_ref(), &cross.col_as_slice(p)[..p])
        };

        let mut u = solved.col_as_slice(p).to_vec();
        add_scaled(&mut u, -1.0, &times(solved.subcols(0, p), &beta));
        let mut residuals = vec![0.0; design.rows()];
        design.add_fixed(&beta, &mut residuals);
        cells.gather(&a, &u, &mut residuals);
        residuals
            .iter_mut()
            .zip(&design.totals)
            .for_each(|(fitted, y)| *fitted = y - *fitted);
        let mut weighted_residuals = vec![0.0; design.rows()];
        multiply(&mut weighted_residuals, &residuals, &design.weights);
        let squares = dot(&weighted_residuals, &residuals) + dot(&u, &u);

        let df = self.degrees_of_freedom();
        let variance = log_sigma
            .first()
            .map_or(squares / df, |log_sigma| (2.0 * log_sigma).exp());
        let mut deviance =
            self.system.log_determinant() + serial_determinant.unwrap_or(0.0) - self.log_weights;
        deviance +=
            df * (std::f64::consts::TAU * variance * self.unit.powi(2)).ln() + squares / variance;
        if self.reml {
            let log_root: f64 = (0..p).map(|j| factor.L()[(j, j)].ln()).sum();
            deviance += 2.0 * (log_root - design.layout.fixed.log_determinant());
        }
        let value = 0.5 * deviance;
        Ok(Solution {
            filtered,
            loading,
            a,
            beta,
            u,
            variance,
            precision_inverse,
            solved,
            weighted_residuals,
            squares,
            value,
        })
    }

    /// The value's derivative by Λ.
    fn by_loading(&self, solution: &Solution) -> Result<Vec<f64>> {
        let design = self.design_of(solution);
        let (cells, layout) = (design.cells(), &design.layout);
        let half_inverse = self.system.inverse_blocks(0.5, self.monitor)?;
        let (_, mut by_loading) =
            cells.quadratic(&design.z, &solution.a, &design.weights, &half_inverse);
        let sums = cells.scatter(&design.z, &solution.weighted_residuals);
        layout.add_outer(
            &mut by_loading,
            -solution.variance.recip(),
            &sums,
            &solution.u,
        );
        if self.reml {
            let scaled = solution.solved.subcols(0, design.x.ncols()) * &solution.precision_inverse;
            for (j, column) in design.fixed_columns().into_iter().enumerate() {
                let mut explained = vec![0.0; design.rows()];
                cells.gather(&solution.a, solution.solved.col_as_slice(j), &mut explained);
                for (explained, (x, weight)) in
                    explained.iter_mut().zip(column.iter().zip(&design.weights))
                {
                    *explained = weight * (*explained - x);
                }
                layout.add_outer(
                    &mut by_loading,
                    1.0,
                    &cells.scatter(&design.z, &explained),
                    scaled.col_as_slice(j),
                );
            }
        }
        Ok(by_loading)
    }

    /// For each entry of θ, the covariance's derivative by it, applied to the weighted residuals.
    fn working_columns(&self, solution: &Solution) -> Vec<Vec<f64>> {
        let design = self.design_of(solution);
        let sums = design
            .cells()
            .scatter(&design.z, &solution.weighted_residuals);
        let column = |(i, j): (usize, usize)| {
            let factor = design
                .layout
                .factors
                .iter()
                .find(|factor| factor.columns.contains(&j));
            let factor = factor.expect("every column has a factor");
            let (first, mut effects) = (factor.columns.start, vec![0.0; sums.len()]);
            for level in factor.effects.clone().step_by(factor.columns.len()) {
                for k in factor.columns.clone() {
                    effects[level + k - first] =
                        solution.loading.get(k, j) * sums[level + i - first];
                }
                effects[level + i - first] += solution.u[level + j - first];
            }
            let mut column = vec![0.0; design.rows()];
            design.cells().gather(&design.z, &effects, &mut column);
            column
        };
        design.layout.entries().map(column).collect()
    }
}

impl Solution {
    /// The implicit parameters `x` with this solution's β and σ around them.
    pub fn explicit(&self, x: &[f64]) -> Vec<f64> {
        [&self.beta, x, &[0.5 * self.variance.ln()]].concat()
    }
}

impl Objective for Gaussian<'_> {
    fn evaluate(&mut self, x: &[f64]) -> Result<(f64, Vec<f64>)> {
        const STEP: f64 = 1e-4;
        let [beta, theta, serial, _] = self.parts(x);
        let mut by_serial = Vec::new();
        for index in beta.len() + theta.len()..beta.len() + theta.len() + serial.len() {
            let mut value_at = |step: f64| {
                let mut moved = x.to_vec();
                moved[index] += step;
                self.solve(&moved).map(|solution| solution.value)
            };
            by_serial.push((value_at(STEP)? - value_at(-STEP)?) / (2.0 * STEP));
        }
        let solution = self.solve(x)?;
        let mut gradient = Vec::new();
        if self.explicit {
            let sums = self
                .design_of(&solution)
                .fixed_sums(&solution.weighted_residuals);
            gradient.extend(sums.iter().map(|sum| -sum / solution.variance));
        }
        gradient.extend(self.design.layout.by_theta(&self.by_loading(&solution)?));
        gradient.extend(by_serial);
        if self.explicit {
            gradient.push(self.degrees_of_freedom() - solution.squares / solution.variance);
        }
        Ok((self.last.insert(solution).value, gradient))
    }

    /// The average of the observed and the expected information, which needs no traces.
    fn information(&mut self, gradient: &[f64]) -> Mat<f64> {
        let Some(solution) = self.last.as_ref().filter(|_| !self.explicit) else {
            return Mat::new();
        };
        let (design, working) = (self.design_of(solution), self.working_columns(solution));
        let mut columns = design.fixed_columns();
        columns.push(&design.totals);
        let (known, count) = (columns.len(), working.len());
        columns.extend(working.iter().map(Vec::as_slice));
        let cross = design
            .project(&columns, &solution.a, &design.weights, &self.system)
            .0;
        let Ok(factor) = cross.submatrix(0, 0, known, known).llt(Side::Lower) else {
            return Mat::new();
        };
        let mixed = cross.submatrix(0, known, known, count);
        let swept = cross.submatrix(known, known, count, count)
            - mixed.transpose() * factor.inverse() * mixed;
        let mut information = swept * (0.5 / solution.variance);

        // The covariance is quadratic in Λ. Near a variance of zero that is all the curvature.
        let entries: Vec<(usize, usize)> = design.layout.entries().collect();
        for (index, &(_, column)) in entries.iter().enumerate() {
            let (mut slope, mut length) = (0.0, f64::MIN_POSITIVE);
            for (&(i, j), gradient) in entries
                .iter()
                .zip(gradient)
                .filter(|((_, j), _)| *j == column)
            {
                slope += gradient * solution.loading.get(i, j);
                length += solution.loading.get(i, j).powi(2);
            }
            information[(index, index)] += (slope / length).max(0.0);
        }
        information
    }
}
