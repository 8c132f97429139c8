//! The change of variables between the random effects and the sampler's ε.
//!
//! It takes one factor at a time, from the one with the fewest levels. Each level's pull h depends
//! linearly on β and on the earlier factors' effects.

use std::array::from_fn;
use std::ops::Range;

use faer::Mat;

use super::globals::Covariance;
use super::level::{Level, Square, apply, for_size, square, whitener};
use super::rows::Slopes;
use crate::simd::{add_scaled, dot, vectorised};

/// An earlier factor's effect `other` takes `weight` times its value off the pull on `own`.
pub struct Link {
    pub own: u32,
    pub other: u32,
    pub weight: f64,
}

pub struct Stage {
    pub columns: Range<usize>,
    pub effects: Range<usize>,
    /// Each level's W, padded as `for_size` pads it.
    pub information: Vec<f64>,
    /// The pulls' slopes by β, and in the last column their values at zero.
    pub pulls: Mat<f64>,
    pub links: Vec<Link>,
}

/// The random effects in each of their forms.
#[derive(Clone)]
pub struct Effects {
    pub epsilon: Vec<f64>,
    pub u: Vec<f64>,
    pub b: Vec<f64>,
    pulls: Vec<f64>,
    /// Each stage's K.
    whiteners: Vec<Vec<f64>>,
}

/// The form that the others are computed from.
#[derive(Clone, Copy, PartialEq)]
pub enum Given {
    Epsilon,
    U,
}

pub struct Transform(pub Vec<Stage>);

impl Effects {
    pub fn new(size: usize) -> Self {
        let zeros = || vec![0.0; size];
        Self {
            epsilon: zeros(),
            u: zeros(),
            b: zeros(),
            pulls: zeros(),
            whiteners: Vec::new(),
        }
    }
}

impl Transform {
    pub fn complete(
        &self,
        covariance: &Covariance,
        beta: &[f64],
        given: Given,
        effects: &mut Effects,
    ) {
        effects.whiteners.resize(self.0.len(), Vec::new());
        for (index, stage) in self.0.iter().enumerate() {
            let pulls = &mut effects.pulls[stage.effects.clone()];
            pulls.copy_from_slice(stage.pulls.col_as_slice(beta.len()));
            vectorised!(for (j, &beta) in beta.iter().enumerate() {
                add_scaled(pulls, beta, stage.pulls.col_as_slice(j));
            });
            for link in &stage.links {
                effects.pulls[link.own as usize] -= link.weight * effects.b[link.other as usize];
            }
            effects.whiteners[index].resize(stage.information.len(), 0.0);
            for_size!(stage.columns.len(), N => stage.complete::<N>(covariance, given, index, effects));
        }
    }

    /// The log prior of u plus the log Jacobian.
    pub fn log_density(&self, effects: &Effects) -> f64 {
        let stages = self.0.iter().zip(&effects.whiteners);
        let jacobians = stages.map(|(stage, whiteners)| for_size!(stage.columns.len(), N => log_determinant::<N>(whiteners)));
        jacobians.sum::<f64>() - 0.5 * dot(&effects.u, &effects.u)
    }

    /// Turns the likelihood's derivatives into those of itself plus `log_density`: `by_effects`
    /// becomes the derivative by ε. Returns that by Λ.
    pub fn pull_back(
        &self,
        covariance: &Covariance,
        effects: &Effects,
        slopes: &mut Slopes,
        by_pulls: &mut [f64],
    ) -> Mat<f64> {
        let mut by_loading = Mat::zeros(covariance.sds.len(), covariance.sds.len());
        for (stage, whiteners) in self.0.iter().zip(&effects.whiteners).rev() {
            let by =
                [&mut slopes.by_effects[..], by_pulls].map(|by| &mut by[stage.effects.clone()]);
            for_size!(stage.columns.len(), N => stage.pull_back::<N>(covariance, effects, whiteners, by, &mut by_loading));
            for link in &stage.links {
                slopes.by_effects[link.other as usize] -= link.weight * by_pulls[link.own as usize];
            }
            vectorised!(for (j, by_beta) in slopes.by_beta.iter_mut().enumerate() {
                *by_beta += dot(
                    &by_pulls[stage.effects.clone()],
                    stage.pulls.col_as_slice(j),
                );
            });
        }
        by_loading
    }
}

impl Stage {
    /// A constant for the sizes that are never padded, so that loops unroll.
    #[inline(always)]
    fn width<const N: usize>(&self) -> usize {
        if N <= 4 { N } else { self.columns.len() }
    }

    fn loading<const N: usize>(&self, covariance: &Covariance) -> Square<N> {
        let (first, width) = (self.columns.start, self.columns.len());
        square(|i, j| {
            if i.max(j) < width {
                covariance.loading(first + i, first + j)
            } else {
                0.0
            }
        })
    }

    fn complete<const N: usize>(
        &self,
        covariance: &Covariance,
        given: Given,
        index: usize,
        effects: &mut Effects,
    ) {
        let loading = &self.loading::<N>(covariance);
        let whiteners = effects.whiteners[index]
            .as_chunks_mut::<N>()
            .0
            .as_chunks_mut::<N>()
            .0;
        vectorised!(
            for (out, information) in whiteners.iter_mut().zip(squares(&self.information)) {
                *out = whitener(loading, information);
            }
        );
        let width = self.width::<N>();
        let [epsilon, u, b, pulls] = [
            &mut effects.epsilon,
            &mut effects.u,
            &mut effects.b,
            &mut effects.pulls,
        ]
        .map(|values| values[self.effects.clone()].chunks_exact_mut(width));
        for ((epsilon, u), (b, (pull, whitener))) in
            epsilon.zip(u).zip(b.zip(pulls.zip(&*whiteners)))
        {
            let level = Level {
                loading,
                whitener,
                pull: pad(pull),
            };
            match given {
                Given::Epsilon => u.copy_from_slice(&level.u(pad(epsilon))[..width]),
                Given::U => epsilon.copy_from_slice(&level.epsilon(pad(u))[..width]),
            }
            b.copy_from_slice(&apply(loading, pad(u))[..width]);
        }
    }

    fn pull_back<const N: usize>(
        &self,
        covariance: &Covariance,
        effects: &Effects,
        whiteners: &[f64],
        by: [&mut [f64]; 2],
        by_loading: &mut Mat<f64>,
    ) {
        let (loading, width, mut total) = (
            &self.loading::<N>(covariance),
            self.width::<N>(),
            [[0.0; N]; N],
        );
        let [epsilon, pulls] = [&effects.epsilon, &effects.pulls]
            .map(|values| values[self.effects.clone()].chunks_exact(width));
        let [by_effects, by_pulls] = by.map(|values| values.chunks_exact_mut(width));
        let matrices = squares(whiteners).iter().zip(squares(&self.information));
        for (((epsilon, pull), (by_effect, by_pull)), (whitener, information)) in epsilon
            .zip(pulls)
            .zip(by_effects.zip(by_pulls))
            .zip(matrices)
        {
            let level = Level {
                loading,
                whitener,
                pull: pad(pull),
            };
            let (by_epsilon, by_h) =
                level.pull_back(information, pad(epsilon), pad(by_effect), &mut total);
            by_effect.copy_from_slice(&by_epsilon[..width]);
            by_pull.copy_from_slice(&by_h[..width]);
        }
        for (i, j) in (0..width).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            by_loading[(self.columns.start + i, self.columns.start + j)] = total[i][j];
        }
    }
}

#[inline(always)]
fn pad<const N: usize>(values: &[f64]) -> [f64; N] {
    from_fn(|i| values.get(i).copied().unwrap_or(0.0))
}

#[inline(always)]
fn squares<const N: usize>(values: &[f64]) -> &[Square<N>] {
    values.as_chunks::<N>().0.as_chunks::<N>().0
}

fn log_determinant<const N: usize>(whiteners: &[f64]) -> f64 {
    // A product of a few levels cannot underflow, and saves most of the logarithms.
    let pieces = squares::<N>(whiteners).chunks(8usize.div_ceil(N));
    pieces
        .map(|piece| {
            piece
                .iter()
                .flat_map(|k| (0..N).map(|i| k[i][i]))
                .product::<f64>()
                .ln()
        })
        .sum()
}
