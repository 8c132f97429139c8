//! Moves that trade a factor's effects against the coefficients of predictors that are constant
//! within its levels. They leave η as it is, so they cost no pass over the rows, and they cross in
//! one step the directions that are slowest when a factor has few levels.

use faer::{Mat, Side};
use rand::Rng;
use rand_distr::StandardNormal;

use super::globals::Globals;
use crate::linalg::dense::times;
use crate::mixed::design::{Design, Factor};
use crate::random::Stream;
use crate::simd::{add_scaled, dot};

pub struct Shift {
    factor: usize,
    /// Counted within the factor.
    column: usize,
    /// Orthonormal patterns over the levels...
    patterns: Mat<f64>,
    /// ...and the change in β that matches each.
    directions: Mat<f64>,
}

impl Shift {
    pub fn find_all(design: &Design) -> Vec<Self> {
        let cells = design.cells();
        let sums: Vec<Vec<f64>> = design
            .fixed_columns()
            .iter()
            .map(|x| cells.scatter(&design.z, x))
            .collect();
        let squares: Vec<f64> = design.z.iter().map(|z| z * z).collect();
        let sizes = cells.scatter(&squares, &vec![1.0; design.rows()]);
        let find = |index: usize, factor: &Factor, column: usize| {
            let effect =
                |level: usize| factor.effects.start + level * factor.columns.len() + column;
            let totals = Mat::from_fn(factor.levels, sums.len(), |level, j| sums[j][effect(level)]);
            let means = Mat::from_fn(factor.levels, sums.len(), |level, j| {
                totals[(level, j)] / sizes[effect(level)].max(f64::MIN_POSITIVE)
            });
            // X is whitened, so a direction that lies wholly between levels has an eigenvalue of n.
            let between = (totals.transpose() * &means)
                .self_adjoint_eigen(Side::Lower)
                .ok()?;
            let least = (1.0 - 1e-11) * design.rows() as f64;
            let first = between
                .S()
                .column_vector()
                .iter()
                .position(|&value| value > least)?;
            let mut directions = between.U().get(.., first..).to_owned();
            let patterns = &means * &directions;
            let root = (patterns.transpose() * &patterns).llt(Side::Lower).ok()?;
            root.L()
                .solve_lower_triangular_in_place(directions.as_mut().transpose_mut());
            Some(Self {
                factor: index,
                column,
                patterns: means * &directions,
                directions,
            })
        };
        let factors = design
            .layout
            .factors
            .iter()
            .enumerate()
            .filter(|_| !sums.is_empty());
        factors
            .flat_map(|(index, factor)| {
                (0..factor.columns.len()).filter_map(move |column| find(index, factor, column))
            })
            .collect()
    }

    /// Proposes from the effects' prior along the patterns, and accepts by the prior of β.
    pub fn apply(
        &self,
        design: &Design,
        globals: &Globals,
        x: &mut [f64],
        u: &mut [f64],
        random: &mut Stream,
    ) {
        let factor = &design.layout.factors[self.factor];
        let (width, u) = (factor.columns.len(), &mut u[factor.effects.clone()]);
        // How u moves when this column of b rises by one.
        let mut unit = Mat::from_fn(width, 1, |i, _| f64::from(i == self.column));
        globals
            .covariance(x)
            .block(&factor.columns)
            .solve_lower_triangular_in_place(unit.as_mut());
        let unit = unit.col_as_slice(0);
        let precision = dot(unit, unit);
        let along: Vec<f64> = u.chunks_exact(width).map(|u| dot(u, unit)).collect();
        let mut amounts = times(self.patterns.transpose(), &along);
        for amount in &mut amounts {
            *amount =
                random.sample::<f64, _>(StandardNormal) / precision.sqrt() - *amount / precision;
        }

        let beta = &mut x[globals.first_beta()..];
        let mut proposal = beta.to_vec();
        add_scaled(
            &mut proposal,
            -1.0,
            &times(self.directions.as_ref(), &amounts),
        );
        let gain = globals.coefficient_prior(&proposal, &mut [])
            - globals.coefficient_prior(beta, &mut []);
        if random.random::<f64>().ln() < gain && precision.is_finite() {
            beta.copy_from_slice(&proposal);
            for (u, rise) in u
                .chunks_exact_mut(width)
                .zip(times(self.patterns.as_ref(), &amounts))
            {
                add_scaled(u, rise, unit);
            }
        }
    }
}
