//! Slice sampling of one number, by stepping out and shrinking (Neal 2003).

use rand::Rng;

use super::exponential;
use crate::random::Stream;

const MAX_STEPS: u32 = 50;
const MAX_SHRINKS: u32 = 200;

#[derive(Clone)]
pub struct Slice {
    width: f64,
}

impl Slice {
    pub fn new() -> Self {
        Self { width: 1.0 }
    }

    /// The next point after `start`, whose log density is `height`. The last call of
    /// `log_density` is at that point, so whatever it caches stays valid.
    pub fn step(
        &mut self,
        (start, height): (f64, f64),
        adapt: bool,
        stream: &mut Stream,
        mut log_density: impl FnMut(f64) -> f64,
    ) -> f64 {
        let level = height - exponential(stream);
        let mut left = start - self.width * stream.random::<f64>();
        let mut right = left + self.width;
        let steps_left = stream.random_range(0..MAX_STEPS);
        for (edge, stride, steps) in [
            (&mut left, -self.width, steps_left),
            (&mut right, self.width, MAX_STEPS - 1 - steps_left),
        ] {
            for _ in 0..steps {
                if log_density(*edge) > level {
                    *edge += stride;
                } else {
                    break;
                }
            }
        }
        for _ in 0..MAX_SHRINKS {
            let point = left + (right - left) * stream.random::<f64>();
            if log_density(point) >= level {
                if adapt {
                    self.width += 0.05 * (5.0 * (point - start).abs() - self.width);
                }
                return point;
            }
            *(if point < start { &mut left } else { &mut right }) = point;
        }
        log_density(start);
        start
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn draws_have_the_moments_of_a_skewed_target() {
        // The logarithm of an exponential: mean −γ, variance π² / 6.
        let density = |x: f64| x - x.exp();
        let (mut slice, mut stream) = (super::Slice::new(), crate::random::stream(1, 0));
        let (mut x, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for step in 0..200_000 {
            x = slice.step((x, density(x)), step < 100, &mut stream, density);
            sum += x / 2e5;
            squares += x * x / 2e5;
        }
        assert!((sum + 0.577_216).abs() < 0.015);
        assert!((squares - sum * sum - 1.644_934).abs() < 0.05);
    }
}
