//! Tensor grids of Gauss–Hermite nodes, and rows evaluated on them.

use std::ops::Range;

use faer::{Mat, Side};

use crate::family::Outcomes;
use crate::linalg::small::{Small, Vector};
use crate::simd::{add_scaled, dot, exp, max, sum};

/// Nodes z for one factor's columns, crossed with the nodes of the factors around it.
/// The outer nodes vary fastest.
#[derive(Clone)]
pub struct Grid {
    /// For each column that the grid spans, its value at every node.
    axes: Vec<(usize, Vec<f64>)>,
    own: Range<usize>,
    /// ln(weight) + z²/2, summed over the factor's own columns.
    log_weights: Vec<f64>,
    pub outer_len: usize,
}

impl Grid {
    /// The grid of no factor: one node.
    pub fn single() -> Self {
        Self {
            axes: Vec::new(),
            own: 0..0,
            log_weights: vec![0.0],
            outer_len: 1,
        }
    }

    pub fn within(outer: &Grid, columns: Range<usize>, points: usize) -> Self {
        let rule = hermite(points);
        let (mut axes, mut log_weights) = (outer.axes.clone(), vec![0.0; outer.len()]);
        for column in columns.clone() {
            axes.iter_mut()
                .for_each(|(_, values)| *values = values.repeat(points));
            axes.push((
                column,
                rule.iter()
                    .flat_map(|&(node, _)| std::iter::repeat_n(node, log_weights.len()))
                    .collect(),
            ));
            log_weights = rule
                .iter()
                .flat_map(|&(_, new)| log_weights.iter().map(move |old| old + new))
                .collect();
        }
        Self {
            axes,
            own: columns,
            log_weights,
            outer_len: outer.len(),
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.log_weights.len()
    }

    /// Writes `base + slopes·z` at each node.
    #[inline(always)]
    pub fn line(&self, base: f64, slopes: Vector, out: &mut [f64]) {
        out.fill(base);
        for (column, values) in &self.axes {
            add_scaled(out, slopes[*column], values);
        }
    }

    /// Σ values and Σ values × z.
    #[inline(always)]
    pub fn moments(&self, values: &[f64]) -> (f64, Vector) {
        let mut first = Vector::default();
        for (column, axis) in &self.axes {
            first[*column] = dot(values, axis);
        }
        (sum(values), first)
    }

    /// Takes log-likelihoods at the effects `centre + spread z`. Turns them into posterior weights
    /// given each outer node, and writes the log of the integral for each outer node.
    #[inline(always)]
    pub fn integrate(
        &self,
        logs: &mut [f64],
        centre: Vector,
        spread: &Small,
        scratch: &mut Vec<f64>,
        integrals: &mut [f64],
    ) {
        scratch.resize(self.len(), 0.0);
        add_scaled(logs, 1.0, &self.log_weights);
        let mut determinant = 1.0;
        for column in self.own.clone() {
            determinant *= spread.0[column][column];
            self.line(centre[column], spread.0[column], scratch);
            logs.iter_mut()
                .zip(&*scratch)
                .for_each(|(log, u)| *log -= 0.5 * u * u);
        }
        let (peaks, totals) = (integrals, &mut scratch[..self.outer_len]);
        peaks.fill(f64::NEG_INFINITY);
        totals.fill(0.0);
        self.fold_outer(logs, peaks, |peak, log| *peak = max(*peak, *log));
        self.fold_outer(logs, peaks, |peak, log| *log -= *peak);
        for log in logs.iter_mut() {
            *log = exp(*log);
        }
        self.fold_outer(logs, totals, |total, weight| *total += *weight);
        for (peak, total) in peaks.iter_mut().zip(totals.iter_mut()) {
            *peak += (*total * determinant).ln();
            *total = total.recip();
        }
        self.fold_outer(logs, totals, |scale, weight| *weight *= *scale);
    }

    /// Visits each node's value beside the value of its outer node.
    #[inline(always)]
    fn fold_outer(
        &self,
        values: &mut [f64],
        outer: &mut [f64],
        visit: impl Fn(&mut f64, &mut f64),
    ) {
        if let [outer] = outer {
            values.iter_mut().for_each(|value| visit(outer, value));
        } else {
            for values in values.chunks_exact_mut(self.outer_len) {
                outer
                    .iter_mut()
                    .zip(values)
                    .for_each(|(outer, value)| visit(outer, value));
            }
        }
    }
}

/// Some rows at every node, laid flat so that a family sees one long vector.
#[derive(Default)]
pub struct Tile {
    pub eta: Vec<f64>,
    totals: Vec<f64>,
    weights: Vec<f64>,
}

impl Tile {
    /// `line` gives a row's predictor at z = 0, and its slopes.
    #[inline(always)]
    pub fn load(
        &mut self,
        grid: &Grid,
        outcomes: Outcomes,
        rows: Range<usize>,
        line: impl Fn(usize) -> (f64, Vector),
    ) {
        let nodes = grid.len();
        for values in [&mut self.eta, &mut self.totals, &mut self.weights] {
            values.resize(rows.len() * nodes, 0.0);
        }
        for (index, row) in rows.enumerate() {
            let ((base, slopes), span) = (line(row), index * nodes..(index + 1) * nodes);
            grid.line(base, slopes, &mut self.eta[span.clone()]);
            self.totals[span.clone()].fill(outcomes.totals[row]);
            self.weights[span].fill(outcomes.weights[row]);
        }
    }

    #[inline(always)]
    pub fn parts(&mut self) -> (Outcomes<'_>, &mut [f64]) {
        (
            Outcomes {
                totals: &self.totals,
                weights: &self.weights,
            },
            &mut self.eta,
        )
    }
}

/// Each node z of the rule for a standard normal, with ln(weight) + z²/2.
fn hermite(points: usize) -> Vec<(f64, f64)> {
    let jacobi = Mat::from_fn(points, points, |i, j| {
        if i == j + 1 { (i as f64).sqrt() } else { 0.0 }
    });
    let nodes = jacobi
        .self_adjoint_eigenvalues(Side::Lower)
        .expect("the matrix is finite");
    let with_weight = |index: usize| {
        let node = 0.5 * (nodes[index] - nodes[points - 1 - index]);
        // The eigenvectors would give far weights only to absolute precision; this sum is exact.
        let (mut previous, mut current, mut squares) = (0.0, 1.0, 0.0);
        for degree in 0..points {
            squares += current * current;
            let next =
                (node * current - (degree as f64).sqrt() * previous) / (degree as f64 + 1.0).sqrt();
            (previous, current) = (current, next);
        }
        (node, 0.5 * node * node - f64::ln(squares))
    };
    (0..points).map(with_weight).collect()
}
