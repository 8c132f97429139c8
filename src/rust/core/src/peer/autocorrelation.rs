//! Maximum likelihood for Y = ρWY + Xβ + ε.
//!
//! With β and σ profiled out, the only costly part is f(ρ) = log |I − ρW|. It is very smooth, so
//! the search maximises an interpolant through the few values computed so far, and computes the
//! next value at that maximum. The same interpolant gives the derivatives for standard errors.

use rayon::prelude::*;

use super::curve::Curve;
use super::determinant::Determinant;
use super::influence::Influence;
use crate::error::{Error, Result};
use crate::monitor::Monitor;

/// How near the search goes to either end of ρ's range.
const MARGIN: f64 = 1e-5;
const MOST_FACTORISATIONS: usize = 60;
const MOST_KNOTS: usize = 5;

pub struct Problem<'a> {
    pub influence: Influence<'a>,
    pub directed: bool,
    /// The residuals of Y and of WY, each regressed on X.
    pub residuals: [&'a [f64]; 2],
    /// Their fitted values, if the expected information is wanted.
    pub fitted: Option<[&'a [f64]; 2]>,
    /// The lower end of ρ's range. The upper end is 1.
    pub lower: f64,
}

/// G stands for W (I − ρW)⁻¹.
pub struct Estimate {
    pub rho: f64,
    /// Whether the likelihood rises up to an end of ρ's range. The rest is then not accurate.
    pub at_edge: bool,
    pub log_determinant: f64,
    /// The traces of G and G².
    pub traces: [f64; 2],
    /// The trace of GᵀG, and G X β.
    pub expected: Option<(f64, Vec<f64>)>,
    pub factorisations: usize,
}

pub fn fit(problem: &Problem, monitor: &Monitor) -> Result<Estimate> {
    monitor.begin("Autocorrelation", 0);
    let mut determinant = Determinant::new(&problem.influence, problem.directed, monitor)?;
    let profile = Profile::new(problem);
    let mut curve = Curve::new(problem.lower, trace_of_square(&problem.influence));
    let mut rho = profile.climb(&curve, 0.0);
    for factorisations in 1..=MOST_FACTORISATIONS {
        let knot = curve.free_knot_near(rho);
        curve.add(knot, determinant.factor(knot)?);
        monitor.advance(1)?;
        rho = profile.climb(&curve.near(rho, MOST_KNOTS), rho);
        let fine = curve.near(rho, MOST_KNOTS);
        let coarse = curve.near(rho, fine.knots.len() - 1);
        let ([value, slope, curvature], rough) = (fine.expand(rho), coarse.expand(rho));
        let settled = (profile.climb(&coarse, rho) - rho).abs() < 1e-6
            && (rough[0] - value).abs() < 1e-6
            && (rough[2] - curvature).abs() < 1e-3 * (1.0 + curvature.abs());
        let at_edge = rho - problem.lower < 1e-3 || 1.0 - rho < 2.0 * MARGIN;
        if factorisations >= 3 && (settled || at_edge && (rho - knot).abs() < 1e-3) {
            let expected = problem.fitted.filter(|_| !at_edge).map(|fitted| {
                determinant.factor(rho)?;
                expected_terms(&problem.influence, &determinant, fitted, rho, monitor)
            });
            let (traces, expected) = ([-slope, -curvature], expected.transpose()?);
            return Ok(Estimate {
                rho,
                at_edge,
                log_determinant: value,
                traces,
                expected,
                factorisations,
            });
        }
    }
    Err(Error::Numerical(format!(
        "The search for rho did not settle; it stopped at {rho:.5}."
    )))
}

/// The trace of W², which is −f″(0).
fn trace_of_square(influence: &Influence) -> f64 {
    let Influence {
        outward,
        inward,
        scale,
        isolates,
        spread,
    } = influence;
    let mut back = vec![0.0; influence.nodes()];
    let mut trace = spread * spread * (isolates.len() * isolates.len().saturating_sub(1)) as f64;
    for node in 0..influence.nodes() {
        inward
            .of(node)
            .for_each(|(peer, weight)| back[peer] = weight * scale[peer]);
        for (peer, weight) in outward.of(node) {
            let returned = if scale[peer] == 0.0 {
                2.0 * spread
            } else {
                back[peer]
            };
            trace += weight * scale[node] * returned;
        }
        inward.of(node).for_each(|(peer, _)| back[peer] = 0.0);
    }
    trace
}

/// The profile log-likelihood, f(ρ) − n/2 · log(residual sum of squares).
struct Profile {
    rows: f64,
    /// The sum of squares is `least` + `steepness` (ρ − `centre`)².
    least: f64,
    steepness: f64,
    centre: f64,
}

impl Profile {
    fn new(problem: &Problem) -> Self {
        let [own, peers] = problem.residuals;
        let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            own.iter()
                .zip(peers)
                .map(|(&own, &peers)| term(own, peers))
                .sum()
        };
        let steepness = sum(&|_, peers| peers * peers);
        let centre = sum(&|own, peers| own * peers) / steepness;
        let least = sum(&|own, peers| (own - centre * peers).powi(2));
        Self {
            rows: own.len() as f64,
            least,
            steepness,
            centre,
        }
    }

    /// The first maximum uphill of `rho`, or the end of the range.
    fn climb(&self, curve: &Curve, mut rho: f64) -> f64 {
        let rises = |rho: f64| {
            let pull = self.steepness * (rho - self.centre);
            curve.expand(rho)[1] > self.rows * pull / (self.least + pull * (rho - self.centre))
        };
        let upward = rises(rho);
        let mut step = if upward { 1e-3 } else { -1e-3 };
        let mut beyond = rho;
        while rises(beyond) == upward {
            rho = beyond;
            beyond = (rho + step).clamp(curve.lower + MARGIN, 1.0 - MARGIN);
            if beyond == rho {
                return rho;
            }
            step *= 1.5;
        }
        for _ in 0..50 {
            let middle = (rho + beyond) / 2.0;
            *(if rises(middle) == upward {
                &mut rho
            } else {
                &mut beyond
            }) = middle;
        }
        rho
    }
}

fn expected_terms(
    influence: &Influence,
    determinant: &Determinant,
    [own, peers]: [&[f64]; 2],
    rho: f64,
    monitor: &Monitor,
) -> Result<(f64, Vec<f64>)> {
    const COLUMNS_PER_TASK: usize = 128;
    const LANES: usize = 8;
    let nodes = influence.nodes();
    monitor.begin("Standard errors", nodes);
    let firsts = (0..nodes).into_par_iter().step_by(COLUMNS_PER_TASK);
    let squares = firsts.map(|first| {
        let count = COLUMNS_PER_TASK.min(nodes - first);
        let mut columns = vec![0.0; nodes * count.next_multiple_of(LANES)];
        (0..count).for_each(|k| columns[k * nodes + first + k] = 1.0);
        determinant.solve(&mut columns);
        let (mut product, mut sum) = (vec![[0.0; LANES]; nodes], 0.0);
        for group in columns.chunks(nodes * LANES) {
            let lanes = |node| std::array::from_fn(|lane| group[lane * nodes + node]);
            influence.apply(&(0..nodes).map(lanes).collect::<Vec<_>>(), &mut product);
            sum += product
                .as_flattened()
                .iter()
                .map(|value| value * value)
                .sum::<f64>();
        }
        monitor.advance(count).map(|()| sum)
    });
    let trace = squares.collect::<Result<Vec<_>>>()?.iter().sum();
    let mut mean: Vec<_> = own
        .iter()
        .zip(peers)
        .map(|(own, peers)| own - rho * peers)
        .collect();
    determinant.solve(&mut mean);
    let mut peer_mean = vec![[0.0]; nodes];
    influence.apply(mean.as_chunks().0, &mut peer_mean);
    Ok((trace, peer_mean.into_flattened()))
}
