//! A model's data and priors, ready for sampling.

use super::globals::Globals;
use super::level::MAX_WIDTH;
use super::prior::Priors;
use super::rows::{Kernel, Row, Rows, Slopes, Want};
use super::shift::Shift;
use super::surrogate::Surrogate;
use crate::error::{Error, Result};
use crate::family::{CountTable, Family};
use crate::mixed::design::Design;
use crate::mixed::marginal::LEAST_DISPERSION;
use crate::mixed::mode::RowTerms;
use crate::mixed::{Distribution, Model};

pub enum Response {
    Gaussian,
    Known(Family),
    NegativeBinomial(CountTable),
}

/// A value of every parameter.
#[derive(Clone)]
pub struct State {
    pub globals: Vec<f64>,
    /// b, not u.
    pub effects: Vec<f64>,
}

pub struct Posterior {
    /// Its Z is not whitened, because the priors apply to the caller's columns.
    pub design: Design,
    pub response: Response,
    pub globals: Globals,
    pub shifts: Vec<Shift>,
    rows: Rows,
}

impl Posterior {
    /// Every row must have a positive weight.
    pub fn new(model: &Model, priors: &Priors) -> Result<Self> {
        let mut design = Design::new(model, model.finest());
        let layout = design.layout.clone();
        if layout
            .terms
            .iter()
            .any(|term| term.columns.len() < term.whitening.sizes.len())
        {
            return Err(Error::Input("A random term has a column that is zero, or a combination of its other columns. Remove that column.".into()));
        }
        if layout
            .factors
            .iter()
            .any(|factor| factor.columns.len() > MAX_WIDTH)
        {
            return Err(Error::Limit(format!(
                "A grouping factor can have at most {MAX_WIDTH} random effects for each level."
            )));
        }
        let width = layout.cells.width;
        let terms = model.groupings.iter().flat_map(|grouping| &grouping.terms);
        for (j, column) in terms.flat_map(|term| term.col_iter()).enumerate() {
            for (place, &row) in layout.order.iter().enumerate() {
                design.z[place * width + j] = column[row as usize];
            }
        }
        let cells =
            (0..layout.cells.count()).flat_map(|cell| layout.cells.rows(cell).map(move |_| cell));
        let cells: Vec<usize> = cells.collect();
        let rows = Rows::new(design.rows(), |place| Row {
            offset: design.offset[place],
            total: design.totals[place],
            weight: design.weights[place],
            values: design
                .x
                .row(place)
                .iter()
                .chain(&design.z[place * width..][..width])
                .copied(),
            effects: layout.cells.effects(cells[place]).iter().copied(),
        });
        Ok(Self {
            response: match model.distribution {
                Distribution::Gaussian { .. } => Response::Gaussian,
                Distribution::Known(family) => Response::Known(family),
                Distribution::NegativeBinomial => {
                    Response::NegativeBinomial(CountTable::new(design.outcomes()))
                }
            },
            globals: Globals::new(&layout, priors),
            shifts: Shift::find_all(&design),
            rows,
            design,
        })
    }

    pub fn dispersion(&self, globals: &[f64]) -> f64 {
        self.globals.dispersion(globals).unwrap_or(1.0)
    }

    /// The standard deviations and correlations, then σ or the negative binomial's shape 1 / k.
    pub fn reported(&self, globals: &[f64]) -> Vec<f64> {
        let (mut values, dispersion) = (self.globals.reported(globals), self.dispersion(globals));
        match self.kernel(dispersion) {
            Kernel::Squares => values.push(dispersion),
            Kernel::Dispersed(k) => values.push(k.recip()),
            Kernel::Known(_) => {}
        }
        values
    }

    fn kernel(&self, dispersion: f64) -> Kernel {
        match self.response {
            Response::Gaussian => Kernel::Squares,
            Response::Known(family) => Kernel::Known(family),
            Response::NegativeBinomial(_) => {
                Kernel::Dispersed(dispersion.powi(2) + LEAST_DISPERSION)
            }
        }
    }

    /// The log-likelihood, less a constant: exact, or else the surrogate's.
    pub fn likelihood(
        &self,
        surrogate: Option<&Surrogate>,
        globals: &[f64],
        effects: &[f64],
        want: Want,
        out: &mut Slopes,
    ) {
        let (beta, dispersion) = (self.globals.beta(globals), self.dispersion(globals));
        let kernel = self.kernel(dispersion);
        match surrogate {
            Some(surrogate) => surrogate.evaluate(beta, effects, want, out),
            None => self.rows.evaluate(kernel, beta, effects, want, out),
        }
        match (&self.response, kernel) {
            (Response::Gaussian, _) => {
                let (precision, rows) = (dispersion.powi(-2), self.design.rows() as f64);
                out.by_beta
                    .iter_mut()
                    .chain(&mut out.by_effects)
                    .for_each(|by| *by *= precision);
                out.by_dispersion = -(2.0 * precision * out.value + rows) / dispersion;
                out.value = precision * out.value - rows * dispersion.ln();
            }
            (Response::NegativeBinomial(counts), Kernel::Dispersed(k)) => {
                let (value, slope) = counts.evaluate(k);
                out.value += value;
                out.by_dispersion = 2.0 * dispersion * (out.by_dispersion + slope);
            }
            _ => {}
        }
    }

    pub fn log_likelihood(
        &self,
        surrogate: Option<&Surrogate>,
        globals: &[f64],
        effects: &[f64],
    ) -> f64 {
        let mut out = Slopes::default();
        self.likelihood(surrogate, globals, effects, Want::Value, &mut out);
        out.value
    }

    pub fn predictor(&self, state: &State) -> Vec<f64> {
        let mut eta = self.design.offset.clone();
        self.design
            .add_fixed(self.globals.beta(&state.globals), &mut eta);
        self.design
            .cells()
            .gather(&self.design.z, &state.effects, &mut eta);
        eta
    }

    pub fn row_terms(&self, eta: &[f64], dispersion: f64) -> RowTerms {
        let (design, mut terms) = (&self.design, RowTerms::new(eta.len()));
        match self.kernel(dispersion) {
            Kernel::Known(family) => _ = terms.update(design, family, eta),
            Kernel::Dispersed(k) => _ = terms.update(design, Family::NegativeBinomial(k), eta),
            Kernel::Squares => {
                for (row, eta) in eta.iter().enumerate() {
                    terms.score[row] =
                        (design.totals[row] - design.weights[row] * eta) / dispersion.powi(2);
                    terms.curvature[row] = design.weights[row] / dispersion.powi(2);
                }
            }
        }
        terms
    }
}
