//! Prior distributions, in the caller's units.

use faer::MatRef;

/// On a standard deviation, each is cut off at zero.
#[derive(Clone, Copy)]
pub struct Prior {
    pub shape: Shape,
    pub location: f64,
    pub scale: f64,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Normal,
    /// With these degrees of freedom.
    StudentT(f64),
    Exponential,
}

pub struct Priors<'a> {
    /// One for each column of X.
    pub coefficients: Vec<Prior>,
    /// The coefficients' priors apply to this matrix times β, which can centre the intercept.
    pub combinations: MatRef<'a, f64>,
    /// One for each column of each random term, and then one for the dispersion, if it is unknown:
    /// the Gaussian σ, or the root of the negative binomial's k.
    pub scales: Vec<Prior>,
    /// What the caller took off each random column, so that the priors apply to the effects there.
    /// The draws are for the columns as they were. Each term with a centre starts with an intercept.
    pub centres: &'a [f64],
    /// The LKJ shape of each random term's correlations.
    pub correlations: Vec<f64>,
}

impl Prior {
    /// The log density, less a constant, and its derivative.
    pub fn log_density(self, x: f64) -> (f64, f64) {
        let z = (x - self.location) / self.scale;
        let (value, slope) = match self.shape {
            Shape::Normal => (-0.5 * z * z, -z),
            Shape::StudentT(df) => (
                -0.5 * (df + 1.0) * (z * z / df).ln_1p(),
                -(df + 1.0) * z / (df + z * z),
            ),
            Shape::Exponential => (-z, -1.0),
        };
        (value, slope / self.scale)
    }
}
