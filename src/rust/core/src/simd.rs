//! Loops that use the widest vector instructions of the machine they run on.
//!
//! The functions here have no branches or calls, so a loop over them vectorises. They avoid fused
//! multiply-add, so every machine gives the same bits.

/// Compiles a block for each instruction set, and runs the best one that this machine has.
/// Whatever the block calls must be `#[inline(always)]` to benefit.
macro_rules! vectorised {
    ($($body:tt)*) => {
        $crate::simd::dispatch(
            #[inline(always)]
            || { $($body)* },
        )
    };
}
pub(crate) use vectorised;

/// The bound makes the closure `FnOnce` itself. Any other kind is called through a shim that is not
/// inlined, and so is compiled only for the oldest instruction set.
#[inline(always)]
pub fn dispatch<T>(block: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(block)
}

pub const LANES: usize = 8;
const LN_2_HIGH: f64 = 6.931_471_803_691_238e-1;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Adding 1.5 × 2⁵² rounds a number to an integer, which lands in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

#[inline(always)]
pub fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// eˣ, with x held to ±300 so that products of results stay finite and normal.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let x = max(-300.0, -max(-300.0, -x));
    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let k = rounded - ROUNDER;
    let r = x - k * LN_2_HIGH - k * LN_2_LOW;
    // Taylor's series to r¹², grouped so that the terms do not wait for each other.
    let (r2, r4) = (r * r, (r * r) * (r * r));
    let low = (1.0 / 2.0 + r * (1.0 / 6.0)) + r2 * (1.0 / 24.0 + r * (1.0 / 120.0));
    let middle = (1.0 / 720.0 + r * (1.0 / 5040.0)) + r2 * (1.0 / 40320.0 + r * (1.0 / 362_880.0));
    let high = (1.0 / 3_628_800.0 + r * (1.0 / 39_916_800.0)) + r2 * (1.0 / 479_001_600.0);
    let series = 1.0 + (r + r2 * (low + r4 * (middle + r4 * high)));
    series * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)
}

/// ln(1 + x) for finite x ≥ 0, with full relative precision near zero.
#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    // Write 1 + x as 2ᵏ (1 + f), with 1 + f between √½ and √2.
    let shifted = (1.0 + x)
        .to_bits()
        .wrapping_sub(std::f64::consts::FRAC_1_SQRT_2.to_bits());
    let exponent = shifted >> 52;
    let k = f64::from_bits(ROUNDER.to_bits() | exponent) - ROUNDER;
    let scale = f64::from_bits(1023u64.wrapping_sub(exponent) << 52);
    let f = x * scale + (scale - 1.0);
    // ln(1 + f) = 2 atanh(s)
    let s = f / (2.0 + f);
    let (t, t2) = (s * s, (s * s) * (s * s));
    let low = (2.0 / 3.0 + t * (2.0 / 5.0)) + t2 * (2.0 / 7.0 + t * (2.0 / 9.0));
    let high = (2.0 / 11.0 + t * (2.0 / 13.0)) + t2 * (2.0 / 15.0 + t * (2.0 / 17.0));
    let series = low + (t2 * t2) * (high + (t2 * t2) * (2.0 / 19.0));
    k * std::f64::consts::LN_2 + (2.0 * s + s * t * series)
}

#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        for lane in 0..LANES {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    add_lanes(lanes) + rest
}

#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    let (whole, rest) = values.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for values in whole {
        for lane in 0..LANES {
            lanes[lane] += values[lane];
        }
    }
    add_lanes(lanes) + rest.iter().sum::<f64>()
}

#[inline(always)]
fn add_lanes(v: [f64; LANES]) -> f64 {
    ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]))
}

/// `target += scale * source`
#[inline(always)]
pub fn add_scaled(target: &mut [f64], scale: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += scale * source;
    }
}

/// The largest magnitude; NaN if there is one.
#[inline(always)]
pub fn max_abs(values: &[f64]) -> f64 {
    let mut largest = 0;
    for value in values {
        largest = value.abs().to_bits().max(largest);
    }
    f64::from_bits(largest)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn exp_and_ln_1p_match_the_standard_library(x in -299.0..299.0f64, shrink in 0..3) {
            let x = x / 30f64.powi(shrink);
            prop_assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-15);
            prop_assert!((super::ln_1p(x.exp()) / x.exp().ln_1p() - 1.0).abs() < 1e-15);
        }
    }
}
