//! The formulas of each family, for one row.

use crate::simd::{exp, ln_1p, max};

pub struct Terms {
    pub value: f64,
    pub score: f64,
    pub curvature: f64,
    pub slope: f64,
}

#[inline(always)]
pub fn logit(successes: f64, trials: f64, eta: f64) -> Terms {
    let odds = exp(-eta.abs());
    let larger = 1.0 / (1.0 + odds);
    let smaller = odds * larger;
    let (p, q) = if eta > 0.0 {
        (larger, smaller)
    } else {
        (smaller, larger)
    };
    let curvature = trials * p * q;
    Terms {
        value: successes * eta - trials * (max(eta, 0.0) + ln_1p(odds)),
        score: successes * q - (trials - successes) * p,
        curvature,
        slope: curvature * (q - p),
    }
}

#[inline(always)]
pub fn probit(successes: f64, trials: f64, eta: f64) -> Terms {
    mix(
        successes,
        trials,
        || log_normal_cdf(eta),
        || {
            let mirrored = log_normal_cdf(-eta);
            Terms {
                score: -mirrored.score,
                slope: -mirrored.slope,
                ..mirrored
            }
        },
    )
}

#[inline(always)]
pub fn cloglog(successes: f64, trials: f64, eta: f64) -> Terms {
    let hazard = exp(eta);
    let success = || {
        let p = -(-hazard).exp_m1();
        let score = hazard * (-hazard).exp() / p;
        let excess = hazard + score - 1.0;
        let curvature = score * excess;
        Terms {
            value: p.ln(),
            score,
            curvature,
            slope: score * (hazard - curvature) - curvature * excess,
        }
    };
    mix(successes, trials, success, || poisson(0.0, 1.0, eta))
}

#[inline(always)]
pub fn poisson(total: f64, weight: f64, eta: f64) -> Terms {
    let mean = weight * exp(eta);
    Terms {
        value: total * eta - mean,
        score: total - mean,
        curvature: mean,
        slope: mean,
    }
}

#[inline(always)]
pub fn negative_binomial(k: f64, total: f64, weight: f64, eta: f64) -> Terms {
    let mean = exp(eta);
    let shrink = 1.0 / (1.0 + k * mean);
    let curvature = (weight + k * total) * mean * shrink * shrink;
    Terms {
        value: total * eta - (total + weight / k) * ln_1p(k * mean),
        score: (total - weight * mean) * shrink,
        curvature,
        slope: curvature * (1.0 - k * mean) * shrink,
    }
}

#[inline(always)]
pub fn by_dispersion(k: f64, total: f64, weight: f64, eta: f64) -> [f64; 3] {
    let mean = exp(eta);
    let x = k * mean;
    let shrink = 1.0 / (1.0 + x);
    // The difference below cancels near the Poisson limit, where its series takes over.
    let series = mean * mean * (0.5 - x * (2.0 / 3.0 - x * (0.75 - 0.8 * x)));
    let difference = (ln_1p(x) - x * shrink) / (k * k);
    let damped = mean * shrink;
    [
        weight * if x < 1e-3 { series } else { difference } - total * damped,
        (weight * mean - total) * shrink * damped,
        damped * shrink * (total - 2.0 * (weight + k * total) * damped),
    ]
}

/// A binomial row from the terms of one success and of one failure, computed only if needed.
#[inline(always)]
fn mix(
    successes: f64,
    trials: f64,
    success: impl Fn() -> Terms,
    failure: impl Fn() -> Terms,
) -> Terms {
    let mut row = Terms {
        value: 0.0,
        score: 0.0,
        curvature: 0.0,
        slope: 0.0,
    };
    let mut add = |count: f64, one: Terms| {
        row.value += count * one.value;
        row.score += count * one.score;
        row.curvature += count * one.curvature;
        row.slope += count * one.slope;
    };
    if successes > 0.0 {
        add(successes, success());
    }
    if trials > successes {
        add(trials - successes, failure());
    }
    row
}

fn log_normal_cdf(x: f64) -> Terms {
    let log_density = -0.5 * x * x - statrs::consts::LN_SQRT_2PI;
    let (value, score, excess) = if x > -10.0 {
        let p = 0.5 * libm::erfc(-x * std::f64::consts::FRAC_1_SQRT_2);
        let score = exp(log_density) / p;
        (p.ln(), score, score + x)
    } else {
        // Laplace's continued fraction for the far tail, where Φ underflows.
        let excess = (1..=16)
            .rev()
            .fold(0.0, |rest, k| f64::from(k) / (rest - x));
        (log_density - (excess - x).ln(), excess - x, excess)
    };
    let curvature = score * excess;
    Terms {
        value,
        score,
        curvature,
        slope: score * (1.0 - curvature) - curvature * excess,
    }
}
