//! Products with the random effects' sparse model matrix.
//!
//! Rows are sorted so that a *cell*, the rows that share a level of every factor, is contiguous.
//! A row of the matrix is then `width` dense *loadings* on its cell's `width` effects.

use std::ops::Range;

use rayon::prelude::*;

use crate::error::Result;
use crate::linalg::cliques::{CliqueSystem, packed, unpack};
use crate::memory::split_into;
use crate::simd::add_scaled;

/// Rows in one parallel task.
pub const TASK_ROWS: usize = 2048;

/// Expands `$body` for each common width, so that its inner loops unroll.
macro_rules! for_width {
    ($width:expr, $m:ident => $body:expr) => {
        for_width!($width, $m => $body; 1 2 3 4)
    };
    ($width:expr, $m:ident => $body:expr; $($known:literal)*) => {
        match $width {
            0 => {}
            $($known => {
                let $m: usize = $known;
                $body
            })*
            $m => $body,
        }
    };
}
pub(super) use for_width;

/// A run of whole levels of the first sort key.
pub struct Task {
    pub cells: Range<usize>,
    pub rows: Range<usize>,
}

pub struct Cells {
    pub width: usize,
    /// The number of random effects.
    pub size: usize,
    /// The first row of each cell, and the number of rows.
    pub starts: Vec<usize>,
    /// The effects of each cell, in increasing order.
    pub effects: Vec<u32>,
    pub tasks: Vec<Task>,
}

/// Adds up the tasks' partial sums in a fixed order, whatever the number of threads.
pub fn add_in_order(parts: Vec<Vec<f64>>, length: usize) -> Vec<f64> {
    let mut total = vec![0.0; length];
    parts
        .iter()
        .for_each(|part| add_scaled(&mut total, 1.0, part));
    total
}

impl Cells {
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn rows(&self, cell: usize) -> Range<usize> {
        self.starts[cell]..self.starts[cell + 1]
    }

    #[inline(always)]
    pub fn effects(&self, cell: usize) -> &[u32] {
        &self.effects[cell * self.width..][..self.width]
    }

    pub fn by_rows<'a, T>(&self, values: &'a mut [T]) -> Vec<&'a mut [T]> {
        split_into(values, self.tasks.iter().map(|task| task.rows.len()))
    }

    pub fn by_cells<'a, T>(&self, values: &'a mut [T], each: usize) -> Vec<&'a mut [T]> {
        split_into(
            values,
            self.tasks.iter().map(|task| task.cells.len() * each),
        )
    }

    /// The system I + A'WA, whose packed blocks `curvature` computes.
    pub fn system(&self) -> Result<CliqueSystem> {
        CliqueSystem::new(self.size, (0..self.count()).map(|cell| self.effects(cell)))
    }

    /// `out += A u`
    pub fn gather(&self, loadings: &[f64], u: &[f64], out: &mut [f64]) {
        (&self.tasks, self.by_rows(out)).into_par_iter().for_each(|(task, out)| {
            for_width!(self.width, m => for cell in task.cells.clone() {
                let (rows, effects) = (self.rows(cell), &self.effects[cell * m..][..m]);
                let out = &mut out[rows.start - task.rows.start..][..rows.len()];
                for (out, row) in out.iter_mut().zip(loadings[rows.start * m..].chunks_exact(m)) {
                    *out += (0..m).map(|c| row[c] * u[effects[c] as usize]).sum::<f64>();
                }
            });
        });
    }

    /// `A' r`
    pub fn scatter(&self, loadings: &[f64], r: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.effects.len()];
        (&self.tasks, self.by_cells(&mut sums, self.width)).into_par_iter().for_each(|(task, sums)| {
            for_width!(self.width, m => self.add_rows(task, m, loadings, r, sums, m, |sums, row, r| {
                (0..m).for_each(|c| sums[c] += r * row[c]);
            }));
        });
        let mut total = vec![0.0; self.size];
        for (&effect, sum) in self.effects.iter().zip(sums) {
            total[effect as usize] += sum;
        }
        total
    }

    /// Each cell's block of A'WA, packed.
    pub fn curvature(&self, loadings: &[f64], weights: &[f64]) -> Vec<f64> {
        let each = packed(self.width, 0);
        let mut blocks = vec![0.0; self.count() * each];
        (&self.tasks, self.by_cells(&mut blocks, each)).into_par_iter().for_each(|(task, blocks)| {
            for_width!(self.width, m => self.add_rows(task, m, loadings, weights, blocks, packed(m, 0), |block, row, w| {
                for i in 0..m {
                    (0..=i).for_each(|j| block[packed(i, j)] += w * row[i] * row[j]);
                }
            }));
        });
        blocks
    }

    /// Folds each cell's rows into its `each` values of `out`.
    #[inline(always)]
    #[expect(
        clippy::too_many_arguments,
        reason = "the sizes must arrive as constants"
    )]
    fn add_rows(
        &self,
        task: &Task,
        m: usize,
        loadings: &[f64],
        r: &[f64],
        out: &mut [f64],
        each: usize,
        add: impl Fn(&mut [f64], &[f64], f64),
    ) {
        const IN_REGISTERS: usize = packed(4, 0);
        for (cell, out) in task.cells.clone().zip(out.chunks_exact_mut(each)) {
            let rows = self.rows(cell);
            let rows = loadings[rows.start * m..].chunks_exact(m).zip(&r[rows]);
            if m <= 4 {
                let mut sums = [0.0; IN_REGISTERS];
                rows.for_each(|(row, &r)| add(&mut sums, row, r));
                out.copy_from_slice(&sums[..each]);
            } else {
                rows.for_each(|(row, &r)| add(out, row, r));
            }
        }
    }

    /// For a symmetric block C on each cell, and a = Λ'z: each row's a'Ca, and the derivative by
    /// Λ of Σ w a'Ca.
    pub fn quadratic(
        &self,
        z: &[f64],
        a: &[f64],
        weights: &[f64],
        blocks: &[f64],
    ) -> (Vec<f64>, Vec<f64>) {
        let mut forms = vec![0.0; weights.len()];
        let parts = (&self.tasks, self.by_rows(&mut forms)).into_par_iter().map(|(task, forms)| {
            let mut by_loading = vec![0.0; self.width * self.width];
            for_width!(self.width, m => for cell in task.cells.clone() {
                let block = &blocks[cell * packed(m, 0)..][..packed(m, 0)];
                let by_loading = &mut by_loading[..m * m];
                for row in self.rows(cell) {
                    let (z, a, weight) = (&z[row * m..][..m], &a[row * m..][..m], 2.0 * weights[row]);
                    let mut form = 0.0;
                    for j in 0..m {
                        let product: f64 = (0..m).map(|k| unpack(block, j, k) * a[k]).sum();
                        form += a[j] * product;
                        (0..m).for_each(|i| by_loading[i * m + j] += z[i] * (weight * product));
                    }
                    forms[row - task.rows.start] = form;
                }
            });
            by_loading
        });
        let by_loading = add_in_order(parts.collect(), self.width * self.width);
        (forms, by_loading)
    }
}
