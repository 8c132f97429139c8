//! The scales and correlations along which the globals move.

use faer::{Mat, Side};

use super::expansion::indefinite;
use crate::error::Result;
use crate::linalg::dense::times;
use crate::simd::{add_scaled, dot};

/// The last guess at the variances counts as this many draws.
const GUESS_WEIGHT: f64 = 3.0;
/// Correlations count half when there are this many draws for each variance parameter.
const CORRELATION_DRAWS: f64 = 10.0;
const MAX_BOUNCES: usize = 100;

pub struct Metric {
    /// Its square is about the posterior covariance of the globals.
    pub root: Mat<f64>,
    /// The leading globals, which may not be negative.
    walls: usize,
}

impl Metric {
    /// β given the rest has `precision`. The rest's covariance, and β's slopes on it, come from
    /// `draws`, with `variances` as the last guess.
    pub fn new(
        walls: usize,
        variances: &[f64],
        precision: &Mat<f64>,
        draws: &[Vec<f64>],
    ) -> Result<Self> {
        let (k, p, count) = (variances.len(), precision.nrows(), draws.len() as f64);
        let centre = mean(draws.iter().map(Vec::as_slice), k + p);
        let centred = Mat::from_fn(draws.len(), k + p, |i, j| draws[i][j] - centre[j]);
        let products = centred.transpose() * centred.subcols(0, k);
        let trust = count / (count + CORRELATION_DRAWS * k as f64);
        let covariance = Mat::from_fn(k + p, k, |i, j| {
            let sum = if i == j {
                products[(i, j)] + GUESS_WEIGHT * variances[j]
            } else {
                trust * products[(i, j)]
            };
            sum / (count + GUESS_WEIGHT)
        });

        let mut root = Mat::<f64>::identity(k + p, k + p);
        root.subcols_mut(0, k).copy_from(&covariance);
        let own = covariance
            .subrows(0, k)
            .llt(Side::Lower)
            .map_err(|_| indefinite())?;
        own.L()
            .solve_lower_triangular_in_place(root.subcols_mut(0, k).transpose_mut());
        let given = precision.llt(Side::Lower).map_err(|_| indefinite())?;
        given
            .L()
            .transpose()
            .solve_upper_triangular_in_place(root.submatrix_mut(k, k, p, p));
        Ok(Self { root, walls })
    }

    pub fn variances(&self, count: usize) -> Vec<f64> {
        (0..count)
            .map(|i| self.root.row(i).squared_norm_l2())
            .collect()
    }

    pub fn kick(&self, momentum: &mut [f64], time: f64, gradient: &[f64]) {
        add_scaled(momentum, time, &times(self.root.transpose(), gradient));
    }

    /// Moves in a straight line, and bounces off the walls. Leaves NaN if it never comes free.
    pub fn drift(&self, x: &mut [f64], momentum: &mut [f64], mut time: f64) {
        for _ in 0..MAX_BOUNCES {
            let velocity = times(self.root.as_ref(), momentum);
            let hits = (0..self.walls).filter(|&wall| x[wall] + time * velocity[wall] < 0.0);
            let first = hits
                .map(|wall| (wall, -x[wall] / velocity[wall]))
                .min_by(|a, b| a.1.total_cmp(&b.1));
            let Some((wall, reached)) = first else {
                return add_scaled(x, time, &velocity);
            };
            add_scaled(x, reached, &velocity);
            (x[wall], time) = (0.0, time - reached);
            let normal: Vec<f64> = self.root.row(wall).iter().copied().collect();
            add_scaled(
                momentum,
                -2.0 * velocity[wall] / dot(&normal, &normal),
                &normal,
            );
        }
        x.fill(f64::NAN);
    }
}

pub fn mean<'a>(vectors: impl ExactSizeIterator<Item = &'a [f64]>, length: usize) -> Vec<f64> {
    let (mut mean, share) = (vec![0.0; length], (vectors.len() as f64).recip());
    vectors.for_each(|vector| add_scaled(&mut mean, share, vector));
    mean
}
