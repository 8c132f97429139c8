//! The steady state of Y(t) = c + B Y(t − 1) + noise, with B = diag(lag) + diag(peer) W.
//!
//! (I − B)⁻¹ and the variance are sums over powers of B, so no dense matrix is needed.

use rand::Rng;
use rayon::prelude::*;

use super::influence::{Influence, scale_rows};
use super::ties::{Lanes, add_scaled};
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::random::stream;

const NODES_PER_TASK: usize = 16;
const TOLERANCE: f64 = 1e-10;
const MOST_POWERS: usize = 1_000_000;

pub struct Dynamics<'a> {
    pub influence: Influence<'a>,
    pub lag: &'a [f64],
    pub peer: &'a [f64],
}

impl Dynamics<'_> {
    /// `result` = B `values`, or Bᵀ `values`.
    pub fn apply<const L: usize>(
        &self,
        values: &[Lanes<L>],
        transposed: bool,
        result: &mut [Lanes<L>],
    ) {
        if transposed {
            let mut scaled = values.to_vec();
            scale_rows(&mut scaled, self.peer);
            self.influence.apply_transposed(&mut scaled, result);
        } else {
            self.influence.apply(values, result);
            scale_rows(result, self.peer);
        }
        for ((result, lanes), &lag) in result.iter_mut().zip(values).zip(self.lag) {
            add_scaled(result, lag, lanes);
        }
    }

    /// The columns of Arnoldi's projection of B on `steps` vectors, or on as many as B reaches.
    /// Its outer eigenvalues approach those of B.
    pub fn hessenberg(&self, steps: usize, monitor: &Monitor) -> Result<Vec<Vec<f64>>> {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let mut draws = stream(0, 0);
        let mut next: Vec<f64> = self.lag.iter().map(|_| draws.random()).collect();
        let mut length = dot(&next, &next).sqrt();
        let (mut basis, mut columns) = (Vec::<Vec<f64>>::new(), Vec::new());
        while columns.len() < steps && length > TOLERANCE {
            basis.push(next.iter().map(|value| value / length).collect());
            self.apply::<1>(
                basis[columns.len()].as_chunks().0,
                false,
                next.as_chunks_mut().0,
            );
            let mut column = vec![0.0; basis.len()];
            // The second round removes what rounding left.
            for k in (0..basis.len()).chain(0..basis.len()) {
                let overlap = dot(&basis[k], &next);
                next.iter_mut()
                    .zip(&basis[k])
                    .for_each(|(next, value)| *next -= overlap * value);
                column[k] += overlap;
            }
            length = dot(&next, &next).sqrt();
            column.push(length);
            columns.push(column);
            monitor.check()?;
        }
        Ok(columns)
    }

    /// (I − B)⁻¹ `values`, or the same with Bᵀ. `radius` is B's spectral radius, below 1.
    pub fn accumulate(
        &self,
        values: &[f64],
        transposed: bool,
        radius: f64,
        monitor: &Monitor,
    ) -> Result<Vec<f64>> {
        let mut sum = vec![0.0; values.len()];
        let start = values.iter().map(|&value| [value]).collect();
        self.for_each_power(start, transposed, radius, monitor, |power| {
            sum.iter_mut()
                .zip(power)
                .for_each(|(sum, [term])| *sum += term);
        })?;
        Ok(sum)
    }

    /// The diagonals of (I − B)⁻¹ and of the V that solves V = B V Bᵀ + I.
    pub fn diagonals(&self, radius: f64, monitor: &Monitor) -> Result<(Vec<f64>, Vec<f64>)> {
        let nodes = self.influence.nodes();
        monitor.begin("Steady-state variances", nodes);
        let firsts = (0..nodes).into_par_iter().step_by(NODES_PER_TASK);
        let blocks = firsts.map(|first| {
            let count = NODES_PER_TASK.min(nodes - first);
            let mut start = vec![[0.0; NODES_PER_TASK]; nodes];
            (0..count).for_each(|lane| start[first + lane][lane] = 1.0);
            let (mut own, mut variance) = ([0.0; NODES_PER_TASK], [0.0; NODES_PER_TASK]);
            self.for_each_power(start, true, radius, monitor, |rows| {
                (0..count).for_each(|lane| own[lane] += rows[first + lane][lane]);
                for lanes in rows {
                    add_scaled(&mut variance, 1.0, &lanes.map(|value| value * value));
                }
            })?;
            monitor.advance(count)?;
            Ok(own.into_iter().zip(variance).take(count).collect())
        });
        let blocks: Vec<Vec<_>> = blocks.collect::<Result<_>>()?;
        Ok(blocks.into_iter().flatten().unzip())
    }

    /// Visits `start`, B `start`, B² `start` and so on, until the rest is negligible.
    fn for_each_power<const L: usize>(
        &self,
        mut power: Vec<Lanes<L>>,
        transposed: bool,
        radius: f64,
        monitor: &Monitor,
        mut visit: impl FnMut(&[Lanes<L>]),
    ) -> Result<()> {
        let largest = power
            .as_flattened()
            .iter()
            .fold(0.0, |most, value| value.abs().max(most));
        let negligible = TOLERANCE * (1.0 - radius) * largest;
        let mut next = power.clone();
        for _ in 0..MOST_POWERS {
            visit(&power);
            if power
                .as_flattened()
                .iter()
                .all(|value| value.abs() <= negligible)
            {
                return Ok(());
            }
            self.apply(&power, transposed, &mut next);
            std::mem::swap(&mut power, &mut next);
            monitor.check()?;
        }
        Err(Error::Numerical(format!(
            "The spectral radius, {radius}, is too close to 1 for the steady state to be computed."
        )))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::ties::testing::{Stored, dense_networks};
    use super::*;

    proptest! {
        #[test]
        fn sums_solve_their_equations(matrix in dense_networks(), alpha in -0.6..0.6f64) {
            let n = matrix.len();
            let outward = Stored::new(n, |i, j| matrix[i][j]);
            let inward = Stored::new(n, |i, j| matrix[j][i]);
            let peer: Vec<_> = (1..=n).map(|node| alpha / node as f64).collect();
            let influence = Influence::new(outward.ties(), inward.ties(), true);
            let dynamics = Dynamics { influence, lag: &vec![0.3; n], peer: &peer };
            let monitor = Monitor::default();
            let (own, _) = dynamics.diagonals(0.9, &monitor).unwrap();
            for node in 0..n {
                let unit: Vec<_> = (0..n).map(|other| f64::from(other == node)).collect();
                let column = dynamics.accumulate(&unit, false, 0.9, &monitor).unwrap();
                let mut moved = vec![[0.0]; n];
                dynamics.apply(column.as_chunks().0, false, &mut moved);
                prop_assert!((0..n).all(|i| (column[i] - moved[i][0] - unit[i]).abs() < 1e-9));
                prop_assert!((column[node] - own[node]).abs() < 1e-9);
            }
        }
    }
}
