//! The parameters that all rows share, as the sampler sees them, and their prior.
//!
//! They come in this order: the *scales* (standard deviations, then the dispersion), the
//! correlations, and the whitened β. A scale is `unit` × sinh(x) with x ≥ 0. That is its logarithm
//! where the data inform it, but the scale itself near zero, where a logarithm has a long, slow
//! tail. A correlation is the inverse tanh of a canonical partial correlation.

use faer::Mat;

use super::prior::{Prior, Priors};
use crate::linalg::dense::times;
use crate::mixed::design::Layout;
use crate::simd::add_scaled;

pub struct Correlation {
    pub row: usize,
    pub column: usize,
    /// The LKJ prior makes the partial correlation a beta variable with both shapes equal to this.
    shape: f64,
}

pub struct Globals {
    /// The number of standard deviations.
    pub width: usize,
    pub units: Vec<f64>,
    pub correlations: Vec<Correlation>,
    pub scale_priors: Vec<Prior>,
    coefficient_priors: Vec<Prior>,
    /// From the whitened β to what the coefficients' priors apply to.
    combinations: Mat<f64>,
    /// For each random column, its term's first column and its centre.
    centres: Vec<(usize, f64)>,
}

/// Λ, as standard deviations times the root of a correlation matrix.
pub struct Covariance {
    pub sds: Vec<f64>,
    pub root: Mat<f64>,
}

impl Covariance {
    pub fn loading(&self, i: usize, j: usize) -> f64 {
        self.sds[i] * self.root[(i, j)]
    }

    pub fn block(&self, columns: &std::ops::Range<usize>) -> Mat<f64> {
        let (first, size) = (columns.start, columns.len());
        Mat::from_fn(size, size, |i, j| self.loading(first + i, first + j))
    }
}

impl Globals {
    pub fn new(layout: &Layout, priors: &Priors) -> Self {
        let mut correlations = Vec::new();
        for (term, shape) in layout.terms.iter().zip(&priors.correlations) {
            let end = term.columns.end;
            for column in term.columns.clone() {
                let shape = shape + 0.5 * ((end - column) as f64 - 2.0);
                correlations.extend((column + 1..end).map(|row| Correlation {
                    row,
                    column,
                    shape,
                }));
            }
        }
        let (kept, all) = (
            &layout.fixed.kept,
            priors.combinations * &layout.fixed.basis,
        );
        let firsts = layout
            .terms
            .iter()
            .flat_map(|term| term.columns.clone().map(|_| term.columns.start));
        Self {
            width: layout.cells.width,
            units: priors.scales.iter().map(|prior| prior.scale).collect(),
            correlations,
            centres: firsts.zip(priors.centres.iter().copied()).collect(),
            scale_priors: priors.scales.clone(),
            coefficient_priors: kept.iter().map(|&j| priors.coefficients[j]).collect(),
            combinations: Mat::from_fn(kept.len(), kept.len(), |i, j| all[(kept[i], j)]),
        }
    }

    /// Where β starts.
    pub fn first_beta(&self) -> usize {
        self.units.len() + self.correlations.len()
    }

    pub fn beta<'x>(&self, x: &'x [f64]) -> &'x [f64] {
        &x[self.first_beta()..]
    }

    fn scale(&self, x: &[f64], index: usize) -> f64 {
        self.units[index] * x[index].sinh()
    }

    pub fn dispersion(&self, x: &[f64]) -> Option<f64> {
        (self.units.len() > self.width).then(|| self.scale(x, self.width))
    }

    pub fn covariance(&self, x: &[f64]) -> Covariance {
        let mut root = Mat::<f64>::identity(self.width, self.width);
        for (&Correlation { row, column, .. }, y) in
            self.correlations.iter().zip(&x[self.units.len()..])
        {
            root[(row, column)] = y.tanh() * root[(row, row)];
            root[(row, row)] /= y.cosh();
        }
        Covariance {
            sds: (0..self.width).map(|index| self.scale(x, index)).collect(),
            root,
        }
    }

    /// The log prior of β. Adds its derivative to `by_beta`.
    pub fn coefficient_prior(&self, beta: &[f64], by_beta: &mut [f64]) -> f64 {
        let mut combined = times(self.combinations.as_ref(), beta);
        let mut total = 0.0;
        for (entry, prior) in combined.iter_mut().zip(&self.coefficient_priors) {
            let (value, slope) = prior.log_density(*entry);
            (total, *entry) = (total + value, slope);
        }
        add_scaled(
            by_beta,
            1.0,
            &times(self.combinations.transpose(), &combined),
        );
        total
    }

    /// The curvature of a normal prior on β with the same scales and, at `beta`, the same slopes.
    pub fn coefficient_precision(&self, beta: &[f64]) -> Mat<f64> {
        let mut scaled = self.combinations.clone();
        let combined = times(self.combinations.as_ref(), beta);
        for ((row, prior), at) in scaled
            .row_iter_mut()
            .zip(&self.coefficient_priors)
            .zip(combined)
        {
            let distance = (at - prior.location).abs().max(prior.scale);
            let curvature = -prior.log_density(prior.location + distance).1 / distance;
            row.iter_mut().for_each(|entry| *entry *= curvature);
        }
        self.combinations.transpose() * scaled
    }

    /// The log prior of x. On entry `gradient` holds the rest of the density's derivatives by the
    /// dispersion and by β, and `by_loading` those by Λ; on return it is the whole gradient.
    pub fn add_prior(
        &self,
        x: &[f64],
        covariance: &Covariance,
        by_loading: &Mat<f64>,
        gradient: &mut [f64],
    ) -> f64 {
        let (root, first_beta) = (&covariance.root, self.first_beta());
        let mut total = self.coefficient_prior(self.beta(x), &mut gradient[first_beta..]);
        let along_row = |row: usize, from: usize, of: &Mat<f64>| -> f64 {
            (from..=row).map(|j| of[(row, j)] * root[(row, j)]).sum()
        };
        for (index, prior) in self.scale_priors.iter().enumerate() {
            let (value, slope) = prior.log_density(self.scale(x, index));
            let by_scale = if index < self.width {
                along_row(index, 0, by_loading)
            } else {
                gradient[index]
            };
            let stretch = x[index].cosh();
            total += value + stretch.ln();
            gradient[index] = (by_scale + slope) * self.units[index] * stretch + x[index].tanh();
        }
        for (&Correlation { row, column, shape }, index) in
            self.correlations.iter().zip(self.units.len()..)
        {
            let (partial, stretch) = (x[index].tanh(), x[index].cosh());
            let direct =
                by_loading[(row, column)] * along_row(row, column, root).sqrt() / stretch.powi(2);
            let by_root = direct - partial * along_row(row, column + 1, by_loading);
            total -= 2.0 * shape * stretch.ln();
            gradient[index] = covariance.sds[row] * by_root - 2.0 * shape * partial;
        }
        total
    }

    /// The standard deviations, then the correlations, as users read them.
    pub fn reported(&self, x: &[f64]) -> Vec<f64> {
        let mut root = self.covariance(x).block(&(0..self.width));
        (0..self.width).for_each(|j| self.uncentre(0, root.col_as_slice_mut(j)));
        let sds: Vec<f64> = root.row_iter().map(|row| row.norm_l2()).collect();
        let correlations = self.correlations.iter().map(|at| {
            (root.row(at.row) * root.row(at.column).transpose()) / (sds[at.row] * sds[at.column])
        });
        sds.iter().copied().chain(correlations).collect()
    }

    /// Turns effects on the centred columns, from column `first` on, into those on the caller's.
    pub fn uncentre(&self, first: usize, effects: &mut [f64]) {
        for (index, &(intercept, centre)) in
            self.centres[first..][..effects.len()].iter().enumerate()
        {
            effects[intercept - first] -= centre * effects[index];
        }
    }

    /// Multiplies β and the standard deviations by `factor`, and so η too, less its offset. Returns
    /// the log of the prior's ratio times the Jacobian.
    pub fn stretch(&self, x: &mut [f64], factor: f64) -> f64 {
        let (beta, mut gain) = (&mut x[self.first_beta()..], 0.0);
        gain -= self.coefficient_prior(beta, &mut []);
        beta.iter_mut().for_each(|beta| *beta *= factor);
        gain +=
            self.coefficient_prior(beta, &mut []) + (beta.len() + self.width) as f64 * factor.ln();
        for (index, prior) in self.scale_priors[..self.width].iter().enumerate() {
            let sd = self.scale(x, index);
            gain += prior.log_density(factor * sd).0 - prior.log_density(sd).0;
            x[index] = (factor * sd / self.units[index]).asinh();
        }
        gain
    }
}
