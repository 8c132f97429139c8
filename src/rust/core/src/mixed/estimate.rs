//! Parameters in the caller's units, and the way to and from the whitened ones.

use faer::Mat;

use super::design::Layout;
use crate::linalg::dense::times;

#[derive(Clone)]
pub struct Estimate {
    /// Zero for an aliased column.
    pub beta: Vec<f64>,
    /// For each random term, a square L with LL' its covariance. Unlike the covariance, it keeps
    /// its precision when a slope's covariate is far from zero.
    pub roots: Vec<Mat<f64>>,
    /// Gaussian: σ, then ρ and the nugget's share, if they are in the model. Negative binomial: k.
    pub extras: Vec<f64>,
}

impl Estimate {
    /// `scale` is the unit of the random effects: σ for a Gaussian model, and otherwise one.
    pub(super) fn new(
        layout: &Layout,
        beta: &[f64],
        theta: &[f64],
        scale: f64,
        extras: Vec<f64>,
    ) -> Self {
        let loading = layout.loading(theta);
        let roots = layout.terms.iter().map(|term| {
            let (first, width) = (term.columns.start, term.columns.len());
            let whitened = Mat::from_fn(width, width, |i, j| {
                scale * loading.get(first + i, first + j)
            });
            let mut root = &term.whitening.basis * whitened;
            root.resize_with(root.nrows(), root.nrows(), |_, _| 0.0);
            root
        });
        Self {
            beta: times(layout.fixed.basis.as_ref(), beta),
            roots: roots.collect(),
            extras,
        }
    }

    /// The whitened β and θ.
    pub(super) fn whitened(&self, layout: &Layout, scale: f64) -> (Vec<f64>, Vec<f64>) {
        let mut theta = Vec::new();
        for (term, root) in layout.terms.iter().zip(&self.roots) {
            let (root, width) = (&term.whitening.coordinates * root, term.columns.len());
            (0..width).for_each(|j| theta.extend((j..width).map(|i| root[(i, j)] / scale)));
        }
        (times(layout.fixed.coordinates.as_ref(), &self.beta), theta)
    }

    /// The parameters as users read them: β; each term's standard deviations, then its
    /// correlations by column; and the extras.
    pub fn reported(&self) -> Vec<f64> {
        let mut values = self.beta.clone();
        for root in &self.roots {
            let (covariance, width) = (root * root.transpose(), root.nrows());
            let sd: Vec<f64> = (0..width).map(|i| covariance[(i, i)].sqrt()).collect();
            values.extend(&sd);
            for j in 0..width {
                values.extend((j + 1..width).map(|i| covariance[(i, j)] / (sd[i] * sd[j])));
            }
        }
        values.extend(&self.extras);
        values
    }
}

/// The derivatives of a cheap function by central differences: one row for each of its values.
pub fn jacobian(function: impl Fn(&[f64]) -> Vec<f64>, x: &[f64]) -> Mat<f64> {
    const STEP: f64 = 1e-6;
    let mut slopes = Mat::zeros(function(x).len(), x.len());
    for j in 0..x.len() {
        let [up, down] = [STEP, -STEP].map(|step| {
            let mut moved = x.to_vec();
            moved[j] += step;
            function(&moved)
        });
        for (i, slope) in slopes.col_as_slice_mut(j).iter_mut().enumerate() {
            *slope = (up[i] - down[i]) / (2.0 * STEP);
        }
    }
    slopes
}

/// The standard errors of `function(x)`, by the delta method.
pub fn standard_errors(
    function: impl Fn(&[f64]) -> Vec<f64>,
    x: &[f64],
    covariance: &Mat<f64>,
) -> Vec<f64> {
    let slopes = jacobian(function, x);
    let spread = &slopes * covariance;
    (0..slopes.nrows())
        .map(|i| (spread.row(i) * slopes.row(i).transpose()).sqrt())
        .collect()
}
