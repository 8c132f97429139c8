//! The likelihood of the clinics' observed baselines and changes, with the clinic and system
//! effects integrated out. Each level needs only 2 × 2 matrices, so the cost is linear.

use std::array::from_fn;
use std::ops::Range;

use super::model::Model;
use crate::simd::{self, vectorised};

/// Symmetric 2 × 2 matrices, an entry to a vector: entry (a, b) is at `a + b`.
pub type Blocks = [Vec<f64>; 3];
pub type Pairs = [Vec<f64>; 2];

pub fn zeros<const N: usize>(length: usize) -> [Vec<f64>; N] {
    from_fn(|_| vec![0.0; length])
}

/// Block `at` times `pair`.
#[inline(always)]
pub fn times(blocks: &Blocks, at: usize, pair: [f64; 2]) -> [f64; 2] {
    from_fn(|row| blocks[row][at] * pair[0] + blocks[row + 1][at] * pair[1])
}

/// Sums each of `values` over each system's clinics.
#[inline(always)]
pub fn sum_by_system<const N: usize>(
    systems: &[Range<usize>],
    values: [&[f64]; N],
    mut store: impl FnMut(usize, [f64; N]),
) {
    for (system, clinics) in systems.iter().enumerate() {
        let mut sums = [0.0; N];
        for clinic in clinics.clone() {
            for (sum, values) in sums.iter_mut().zip(values) {
                *sum += values[clinic];
            }
        }
        store(system, sums);
    }
}

pub struct Marginal {
    /// The sampling variances of each clinic's means, before and after.
    pub noise: Pairs,
    /// Observed baselines and changes, less the regressions.
    pub residuals: Pairs,
    /// The precision of a clinic's residuals, given its system's effects.
    pub weights: Blocks,
    /// The weights times the residuals.
    pub scores: Pairs,
    pub system_scores: Pairs,
    /// The covariance of a system's effects, given its clinics' residuals.
    pub system_covariances: Blocks,
    system_weights: Blocks,
    terms: Vec<f64>,
    clinic_part: f64,
    system_part: f64,
}

impl Marginal {
    pub fn new(model: &Model) -> Self {
        let (clinics, systems) = (model.clinics(), model.systems.len());
        Self {
            noise: zeros(clinics),
            residuals: zeros(clinics),
            weights: zeros(clinics),
            scores: zeros(clinics),
            system_scores: zeros(systems),
            system_covariances: zeros(systems),
            system_weights: zeros(systems),
            terms: vec![0.0; clinics],
            clinic_part: 0.0,
            system_part: 0.0,
        }
    }

    /// Up to terms that depend only on the clinics' variances.
    pub fn log_likelihood(&self) -> f64 {
        -0.5 * (self.clinic_part + self.system_part)
    }

    pub fn set_noise(&mut self, model: &Model, variances: &[f64]) {
        for (noise, counts) in self.noise.iter_mut().zip(model.counts) {
            for ((noise, variance), count) in noise.iter_mut().zip(variances).zip(counts) {
                *noise = variance / count;
            }
        }
    }

    pub fn set_residuals(&mut self, model: &Model, design: &[f64], coefficients: &[f64]) {
        let [before, after] = model.outcome.means;
        vectorised! {
            self.residuals[0].copy_from_slice(before);
            self.residuals[1].copy_from_slice(after);
            simd::add_scaled(&mut self.residuals[1], -1.0, before);
            for (index, coefficient) in coefficients.iter().enumerate() {
                let (side, column) = model.place(index);
                simd::add_scaled(&mut self.residuals[side], -coefficient, &design[model.column(column)]);
            }
        }
    }

    /// Takes the standard deviations of the clinics, then of the systems.
    pub fn set_sds(&mut self, model: &Model, sds: [f64; 4]) {
        let [baseline, change] = [sds[0] * sds[0], sds[1] * sds[1]];
        let ([w0, w1, w2], [s0, s1]) = (&mut self.weights, &mut self.scores);
        let ([v0, v1], [r0, r1], terms) = (&self.noise, &self.residuals, &mut self.terms);
        self.clinic_part = vectorised! {
            let n = terms.len();
            let (v0, v1, r0, r1) = (&v0[..n], &v1[..n], &r0[..n], &r1[..n]);
            let (w0, w1, w2) = (&mut w0[..n], &mut w1[..n], &mut w2[..n]);
            let (s0, s1, terms) = (&mut s0[..n], &mut s1[..n], &mut terms[..n]);
            for j in 0..n {
                // The covariance is [baseline + v0, −v0; −v0, change + v0 + v1].
                let (v0, v1, r0, r1) = (v0[j], v1[j], r0[j], r1[j]);
                let excess = baseline * (change + v0 + v1) + v0 * change;
                let inverse = 1.0 / (excess + v0 * v1);
                let w = [(change + v0 + v1) * inverse, v0 * inverse, (baseline + v0) * inverse];
                let s = [w[0] * r0 + w[1] * r1, w[1] * r0 + w[2] * r1];
                (w0[j], w1[j], w2[j], s0[j], s1[j]) = (w[0], w[1], w[2], s[0], s[1]);
                terms[j] = simd::ln_1p(excess / (v0 * v1)) + s[0] * r0 + s[1] * r1;
            }
            simd::sum(terms)
        };
        let ([a0, a1, a2], [h0, h1]) = (&mut self.system_weights, &mut self.system_scores);
        sum_by_system(&model.systems, [w0, w1, w2, s0, s1], |s, sums| {
            [a0[s], a1[s], a2[s], h0[s], h1[s]] = sums;
        });
        self.set_system_sds(sds);
    }

    /// As `set_sds`, when only the systems' have changed.
    pub fn set_system_sds(&mut self, sds: [f64; 4]) {
        let [baseline, change] = [sds[2] * sds[2], sds[3] * sds[3]];
        let ([a0, a1, a2], [h0, h1]) = (&self.system_weights, &self.system_scores);
        let ([c0, c1, c2], terms) = (&mut self.system_covariances, &mut self.terms);
        self.system_part = vectorised! {
            let n = a0.len();
            let (a1, a2, h0, h1) = (&a1[..n], &a2[..n], &h0[..n], &h1[..n]);
            let (c0, c1, c2, terms) = (&mut c0[..n], &mut c1[..n], &mut c2[..n], &mut terms[..n]);
            for s in 0..n {
                let (first, second) = (baseline * a0[s], change * a2[s]);
                let cross = baseline * a1[s] * change;
                let excess = first + second + simd::max(first * second - cross * a1[s], 0.0);
                let inverse = 1.0 / (1.0 + excess);
                let c = [baseline * (1.0 + second) * inverse, -cross * inverse, change * (1.0 + first) * inverse];
                let explained = h0[s] * (c[0] * h0[s] + 2.0 * c[1] * h1[s]) + c[2] * h1[s] * h1[s];
                (c0[s], c1[s], c2[s]) = (c[0], c[1], c[2]);
                terms[s] = simd::ln_1p(excess) - explained;
            }
            simd::sum(terms)
        };
    }

    /// The mean of a system's effects, given its clinics' residuals.
    #[inline(always)]
    pub fn system_mean(&self, system: usize) -> [f64; 2] {
        let scores = from_fn(|side| self.system_scores[side][system]);
        times(&self.system_covariances, system, scores)
    }

    /// The score of a clinic's current residuals.
    #[inline(always)]
    pub fn score(&self, clinic: usize) -> [f64; 2] {
        times(
            &self.weights,
            clinic,
            from_fn(|side| self.residuals[side][clinic]),
        )
    }

    /// Raises a clinic's fitted baseline and change by `shift`. The scores become stale.
    #[inline(always)]
    pub fn explain(&mut self, clinic: usize, shift: [f64; 2]) {
        self.residuals[0][clinic] -= shift[0];
        self.residuals[1][clinic] -= shift[1];
    }
}
