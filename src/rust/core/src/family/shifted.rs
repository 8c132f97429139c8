//! Rows whose predictors all move by the same shift, at many shifts: the inner loop of quadrature.
//!
//! exp(η + shift) factors, so for most families a row at a shift needs no exponential.

use super::{Family, Outcomes, terms};
use crate::simd::{LANES, add_scaled, dot, exp, ln_1p, max, max_abs, sum, vectorised};

/// Past this, `exp` is not exact.
const LARGEST_EXPONENT: f64 = 299.0;
/// The log of the largest product that is safely finite.
const LARGEST_LOG: f64 = 690.0;

/// Scratch space, padded with zeros to whole vectors.
#[derive(Default)]
pub struct Shifted {
    shifts: Vec<f64>,
    count: usize,
    /// exp of each shift, and of each η.
    scales: Vec<f64>,
    means: Vec<f64>,
    sums: Vec<f64>,
    weights: Vec<f64>,
    scratch: Vec<f64>,
}

enum Form {
    /// total × η − weight × e^η
    Poisson,
    /// total × η − (`a` total + `b` weight) ln(1 + `k` e^η)
    Logistic {
        k: f64,
        a: f64,
        b: f64,
    },
    General,
}

#[inline(always)]
fn fill(values: &mut Vec<f64>, length: usize, value: f64) {
    values.clear();
    values.resize(length, value);
}

impl Shifted {
    /// Room for `count` shifts, for the caller to write.
    #[inline(always)]
    pub fn shifts(&mut self, count: usize) -> &mut [f64] {
        if count != self.count {
            self.count = count;
            for values in [&mut self.shifts, &mut self.scales, &mut self.weights] {
                fill(values, count.next_multiple_of(LANES), 0.0);
            }
        }
        &mut self.shifts[..count]
    }

    /// Returns the form to use, and the largest shift in size.
    #[inline(always)]
    fn prepare(&mut self, family: Family, eta: &[f64]) -> (Form, f64) {
        fill(&mut self.sums, self.shifts.len(), 0.0);
        fill(&mut self.scratch, self.shifts.len(), 1.0);
        let reach = max_abs(&self.shifts);
        let form = match family {
            _ if max(reach, max_abs(eta)) > LARGEST_EXPONENT => return (Form::General, reach),
            Family::Poisson => Form::Poisson,
            Family::Logit => Form::Logistic {
                k: 1.0,
                a: 0.0,
                b: 1.0,
            },
            Family::NegativeBinomial(k) => Form::Logistic {
                k,
                a: 1.0,
                b: k.recip(),
            },
            Family::Probit | Family::Cloglog => return (Form::General, reach),
        };
        self.means.resize(eta.len(), 0.0);
        for (out, values) in [(&mut self.scales, &self.shifts[..]), (&mut self.means, eta)] {
            for (out, &value) in out.iter_mut().zip(values) {
                *out = exp(value);
            }
        }
        (form, reach)
    }

    /// Adds the rows' log-likelihood at each shift to `logs`.
    #[inline(always)]
    pub fn add_log_likelihood(
        &mut self,
        family: Family,
        outcomes: Outcomes,
        eta: &[f64],
        logs: &mut [f64],
    ) {
        let (form, reach) = self.prepare(family, eta);
        let (shifts, scales, sums) = (&self.shifts[..], &self.scales[..], &mut self.sums[..]);
        match form {
            Form::General => {
                for_family!(family, terms => for (&eta, (&total, &weight)) in eta.iter().zip(outcomes.rows()) {
                    for (sum, shift) in sums.iter_mut().zip(shifts) {
                        *sum += terms(total, weight, eta + shift).value;
                    }
                });
                return add_scaled(logs, 1.0, sums);
            }
            Form::Poisson => add_scaled(sums, -dot(outcomes.weights, &self.means), scales),
            Form::Logistic { k, a, b } => {
                // Single trials share one logarithm, of their product.
                let (products, mut bound) = (&mut self.scratch[..], 0.0);
                for ((&eta, &mean), (&total, &weight)) in
                    eta.iter().zip(&self.means).zip(outcomes.rows())
                {
                    let (odds, trials) = (k * mean, a * total + b * weight);
                    if trials != 1.0 || k != 1.0 {
                        for (sum, scale) in sums.iter_mut().zip(scales) {
                            *sum -= trials * ln_1p(odds * scale);
                        }
                        continue;
                    }
                    let growth = max(eta + reach, 0.0) + std::f64::consts::LN_2;
                    if bound + growth > LARGEST_LOG {
                        take_logs(products, sums);
                        bound = 0.0;
                    }
                    bound += growth;
                    for (product, scale) in products.iter_mut().zip(scales) {
                        *product *= 1.0 + odds * scale;
                    }
                }
                if bound > 0.0 {
                    take_logs(products, sums);
                }
            }
        }
        let (level, total) = (dot(outcomes.totals, eta), sum(outcomes.totals));
        for (log, (sum, shift)) in logs.iter_mut().zip(sums.iter().zip(shifts)) {
            *log += level + total * shift + sum;
        }
    }

    /// Weighs each row's score at each shift by that shift's weight. Writes the sum for each row,
    /// and returns the sum for each shift.
    #[inline(always)]
    pub fn weigh_scores(
        &mut self,
        family: Family,
        outcomes: Outcomes,
        eta: &[f64],
        weights: &[f64],
        by_row: &mut [f64],
    ) -> &[f64] {
        let form = self.prepare(family, eta).0;
        self.weights[..self.count].copy_from_slice(weights);
        let (shifts, scales, weights) = (&self.shifts[..], &self.scales[..], &self.weights[..]);
        let (sums, scores) = (&mut self.sums[..], &mut self.scratch[..]);
        let rows = by_row.iter_mut().zip(outcomes.rows());
        match form {
            Form::General => {
                for_family!(family, terms => for ((by_row, (&total, &weight)), eta) in rows.zip(eta) {
                    for (score, shift) in scores.iter_mut().zip(shifts) {
                        *score = terms(total, weight, eta + shift).score;
                    }
                    *by_row = dot(scores, weights);
                    add_scaled(sums, 1.0, scores);
                })
            }
            Form::Poisson => {
                let (mass, scale) = (sum(weights), dot(weights, scales));
                for ((by_row, (total, weight)), mean) in rows.zip(&self.means) {
                    *by_row = total * mass - weight * mean * scale;
                }
                sums.fill(sum(outcomes.totals));
                add_scaled(sums, -dot(outcomes.weights, &self.means), scales);
            }
            Form::Logistic { k, a, b } => {
                for ((by_row, (&total, &weight)), mean) in rows.zip(&self.means) {
                    let (odds, trials) = (k * mean, a * total + b * weight);
                    for ((score, sum), scale) in scores.iter_mut().zip(sums.iter_mut()).zip(scales)
                    {
                        *score = total - trials * (odds * scale) / (1.0 + odds * scale);
                        *sum += *score;
                    }
                    *by_row = dot(scores, weights);
                }
            }
        }
        sums.iter_mut()
            .zip(weights)
            .for_each(|(sum, weight)| *sum *= weight);
        &self.sums[..self.count]
    }

    /// After `weigh_scores`: the same weighted sum of the derivative by the negative binomial's k.
    #[inline(always)]
    pub fn weigh_dispersion(&mut self, k: f64, outcomes: Outcomes, eta: &[f64]) -> f64 {
        let mut result = 0.0;
        for (eta, (&total, &weight)) in eta.iter().zip(outcomes.rows()) {
            for (slope, shift) in self.scratch.iter_mut().zip(&self.shifts) {
                *slope = terms::by_dispersion(k, total, weight, eta + shift)[0];
            }
            result += dot(&self.scratch, &self.weights);
        }
        result
    }
}

#[inline(always)]
fn take_logs(products: &mut [f64], sums: &mut [f64]) {
    for (product, sum) in products.iter_mut().zip(sums) {
        *sum -= ln_1p(*product - 1.0);
        *product = 1.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn factored_forms_match_the_rows_own_formulas(
            rows in prop::collection::vec((-3.0..3.0f64, 0..2u8, 0..3u8), 1..300),
            shifts in prop::collection::vec(-2.0..2.0f64, 1..20),
            stretch in prop::sample::select(vec![1.0, 40.0, 130.0]),
        ) {
            let eta: Vec<f64> = rows.iter().map(|row| stretch * row.0).collect();
            let weights: Vec<f64> = rows.iter().map(|row| f64::from(row.2)).collect();
            let totals: Vec<f64> = rows.iter().map(|row| f64::from(row.1 * row.2)).collect();
            let outcomes = Outcomes { totals: &totals, weights: &weights };
            let close = |a: f64, b: f64| (a - b).abs() < 1e-10 * (1.0 + b.abs());
            for family in [Family::Logit, Family::Poisson, Family::NegativeBinomial(0.4), Family::Probit] {
                let (mut shifted, mut logs) = (Shifted::default(), vec![0.0; shifts.len()]);
                shifted.shifts(shifts.len()).copy_from_slice(&shifts);
                shifted.add_log_likelihood(family, outcomes, &eta, &mut logs);
                let (mut by_row, mut expected) = (vec![0.0; eta.len()], vec![0.0; eta.len()]);
                let by_shift = shifted.weigh_scores(family, outcomes, &eta, &vec![0.5; shifts.len()], &mut by_row);
                for (index, shift) in shifts.iter().enumerate() {
                    let moved: Vec<f64> = eta.iter().map(|eta| eta + shift).collect();
                    let mut out = [(); 4].map(|()| moved.clone());
                    family.derivatives(outcomes, &moved, out.each_mut().map(Vec::as_mut_slice));
                    prop_assert!(close(logs[index], sum(&out[0])), "{family:?}");
                    prop_assert!(close(by_shift[index], 0.5 * sum(&out[1])), "{family:?}");
                    add_scaled(&mut expected, 0.5, &out[1]);
                }
                prop_assert!(by_row.iter().zip(expected).all(|(&a, b)| close(a, b)), "{family:?}");
            }
        }
    }
}
