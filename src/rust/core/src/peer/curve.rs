//! An interpolant of f(ρ) = log |I − ρW| through a few of its values.

/// The least distance between knots, on the stretched scale: nearer ones would magnify rounding.
const KNOT_SPACING: f64 = 0.01;

/// Interpolates f(ρ) / `shape(ρ)`, which is nearly flat, on a scale that moves both ends of ρ's
/// range, where f is singular, to infinity.
pub struct Curve {
    pub lower: f64,
    pub knots: Vec<(f64, f64)>,
}

/// log(1 − ρ) + ρ: the part of f that W's eigenvalue 1 gives. It vanishes at 0 as f does.
fn shape(rho: f64) -> f64 {
    (-rho).ln_1p() + rho
}

impl Curve {
    /// The first knot is at 0, where f / `shape` is the trace of W².
    pub fn new(lower: f64, trace_of_square: f64) -> Self {
        let knots = vec![((-lower).ln(), trace_of_square)];
        Self { lower, knots }
    }

    fn stretch(&self, rho: f64) -> f64 {
        ((rho - self.lower) / (1.0 - rho)).ln()
    }

    fn shrink(&self, place: f64) -> f64 {
        self.lower + (1.0 - self.lower) / (1.0 + (-place).exp())
    }

    pub fn add(&mut self, rho: f64, value: f64) {
        self.knots.push((self.stretch(rho), value / shape(rho)));
    }

    pub fn free_knot_near(&self, rho: f64) -> f64 {
        let steps = (0..).flat_map(|step| [step, -step]);
        let mut places = steps.map(|step| self.stretch(rho) + f64::from(step) * KNOT_SPACING);
        let free = |place: &f64| {
            self.knots
                .iter()
                .all(|k| (k.0 - place).abs() > 0.9 * KNOT_SPACING)
        };
        places.find(free).map_or(rho, |place| self.shrink(place))
    }

    /// The curve through the `count` knots nearest to `rho`.
    pub fn near(&self, rho: f64, count: usize) -> Self {
        let (mut knots, place) = (self.knots.clone(), self.stretch(rho));
        knots.sort_by(|a, b| (a.0 - place).abs().total_cmp(&(b.0 - place).abs()));
        knots.truncate(count);
        Self { knots, ..*self }
    }

    /// The value of f and its first two derivatives.
    pub fn expand(&self, rho: f64) -> [f64; 3] {
        let mut differences: Vec<_> = self.knots.iter().map(|knot| knot.1).collect();
        for order in 1..differences.len() {
            for k in (order..differences.len()).rev() {
                let span = self.knots[k].0 - self.knots[k - order].0;
                differences[k] = (differences[k] - differences[k - 1]) / span;
            }
        }
        let (mut p, mut p1, mut p2) = (0.0, 0.0, 0.0);
        for (knot, difference) in self.knots.iter().zip(differences).rev() {
            let gap = self.stretch(rho) - knot.0;
            (p, p1, p2) = (p * gap + difference, p1 * gap + p, p2 * gap + 2.0 * p1);
        }
        let (below, above) = (1.0 / (rho - self.lower), 1.0 / (1.0 - rho));
        let (z1, z2) = (below + above, above * above - below * below);
        let (r1, r2) = (p1 * z1, p2 * z1 * z1 + p1 * z2);
        let (u, u1, u2) = (shape(rho), -rho * above, -above * above);
        [u * p, u1 * p + u * r1, u2 * p + 2.0 * u1 * r1 + u * r2]
    }
}
