//! The data and priors of one outcome. Clinics are in the order of their systems.

use std::ops::Range;

pub struct Model<'a> {
    /// Patients before and after, at least one of each in every clinic.
    pub counts: [&'a [f64]; 2],
    pub outcome: Measure<'a>,
    /// The observed predictors, a column after another. The first is the intercept.
    pub design: &'a [f64],
    /// What was taken from each column to centre it: zero for the intercept.
    pub centres: &'a [f64],
    /// How many leading columns the baseline regression uses.
    pub baseline_columns: usize,
    /// Each system's clinics. Empty if there is no system level.
    pub systems: Vec<Range<usize>>,
    pub latent_means: Vec<LatentMean<'a>>,
    pub latent_shares: Vec<LatentShares<'a>>,
    /// The prior precision of the centred coefficients: the baseline's, then the change's.
    pub prior_precision: &'a [f64],
    /// That precision times the prior mean.
    pub prior_shift: &'a [f64],
    /// For the clinics' pair of standard deviations, then the systems' if there are any.
    pub sd_priors: Vec<SdPrior>,
    /// The outcome's spread, around which chains start.
    pub scale: f64,
}

/// A Gaussian measure on patients, with one variance for each clinic.
pub struct Measure<'a> {
    pub means: [&'a [f64]; 2],
    /// Sums of squares about those means, over both periods.
    pub squares: &'a [f64],
    /// The inverse-gamma prior of the variances.
    pub shape: f64,
    pub scale: f64,
}

/// A continuous covariate, which enters by the change in its true clinic mean.
pub struct LatentMean<'a> {
    pub column: usize,
    pub measure: Measure<'a>,
    pub prior_mean: f64,
    pub prior_precision: f64,
}

/// A categorical covariate, which enters by the changes in its true clinic shares.
pub struct LatentShares<'a> {
    /// One for each level but the first.
    pub columns: Range<usize>,
    /// Patients by level, then period, then clinic: the level varies fastest.
    pub counts: &'a [f64],
    /// Of the symmetric Dirichlet prior.
    pub concentration: f64,
    /// The predictor's change when a share goes from zero to one.
    pub step: f64,
}

#[derive(Clone, Copy)]
pub enum SdPrior {
    HalfNormal {
        scale: f64,
    },
    HalfStudent {
        df: f64,
        scale: f64,
    },
    Exponential {
        rate: f64,
    },
    Uniform {
        upper: f64,
    },
    /// On the variance.
    InverseGamma {
        shape: f64,
        scale: f64,
    },
}

impl SdPrior {
    /// The log density of the standard deviation's logarithm, up to a constant.
    pub fn log_density(self, log_sd: f64, sd: f64) -> f64 {
        log_sd
            + match self {
                Self::HalfNormal { scale } => -0.5 * (sd / scale).powi(2),
                Self::HalfStudent { df, scale } => {
                    -0.5 * (df + 1.0) * ((sd / scale).powi(2) / df).ln_1p()
                }
                Self::Exponential { rate } => -rate * sd,
                Self::Uniform { upper } if sd > upper => f64::NEG_INFINITY,
                Self::Uniform { .. } => 0.0,
                Self::InverseGamma { shape, scale } => {
                    -(2.0 * shape + 1.0) * log_sd - scale / (sd * sd)
                }
            }
    }

    pub fn upper_limit(self) -> f64 {
        match self {
            Self::Uniform { upper } => upper,
            _ => f64::INFINITY,
        }
    }
}

impl Model<'_> {
    pub fn clinics(&self) -> usize {
        self.counts[0].len()
    }

    pub fn coefficients(&self) -> usize {
        self.baseline_columns + self.centres.len()
    }

    /// The regression (0 for the baseline, 1 for the change) and the column of a coefficient.
    #[inline(always)]
    pub fn place(&self, coefficient: usize) -> (usize, usize) {
        match coefficient.checked_sub(self.baseline_columns) {
            None => (0, coefficient),
            Some(column) => (1, column),
        }
    }

    /// A column's pair of coefficients.
    #[inline(always)]
    pub fn slopes(&self, coefficients: &[f64], column: usize) -> [f64; 2] {
        let (baseline, change) = coefficients.split_at(self.baseline_columns);
        [baseline.get(column).copied().unwrap_or(0.0), change[column]]
    }

    /// Where a column lies in a design.
    #[inline(always)]
    pub fn column(&self, column: usize) -> Range<usize> {
        column * self.clinics()..(column + 1) * self.clinics()
    }

    /// Patients' squared distances from their clinic's true means, which miss the observed
    /// means by `misses`.
    #[inline(always)]
    pub fn squares_about(&self, measure: &Measure, clinic: usize, misses: [f64; 2]) -> f64 {
        measure.squares[clinic]
            + self.counts[0][clinic] * misses[0] * misses[0]
            + self.counts[1][clinic] * misses[1] * misses[1]
    }

    #[inline(always)]
    pub fn patients(&self, clinic: usize) -> f64 {
        self.counts[0][clinic] + self.counts[1][clinic]
    }
}
