//! The entries of a matrix's inverse that lie on its Cholesky factor's pattern (Takahashi).

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use faer::sparse::linalg::cholesky::{SymbolicCholesky, SymbolicCholeskyRaw};
use faer::{Accum, Mat, MatMut, MatRef, Par};

use crate::error::Result;
use crate::monitor::Monitor;

/// Adjacent columns with the same rows below them, stored as one dense column-major panel.
struct Panel {
    columns: Range<usize>,
    /// The rows below the columns, as a range of `FactorLayout::rows`.
    below: Range<usize>,
    first_value: usize,
}

/// One description of both of faer's layouts: a simplicial column is a panel of width one.
pub struct FactorLayout {
    panels: Vec<Panel>,
    rows: Vec<u32>,
    panel_of: Vec<u32>,
}

impl Panel {
    fn height(&self) -> usize {
        self.columns.len() + self.below.len()
    }

    fn column_start(&self, column: usize) -> usize {
        self.first_value + (column - self.columns.start) * self.height()
    }
}

impl FactorLayout {
    pub fn new(symbolic: &SymbolicCholesky<u32>) -> Self {
        let (mut panels, mut rows, mut panel_of) = (Vec::new(), Vec::new(), Vec::new());
        let mut add = |columns: Range<usize>, below: &[u32], first_value: u32| {
            panel_of.resize(columns.end, panels.len() as u32);
            rows.extend_from_slice(below);
            let below = rows.len() - below.len()..rows.len();
            panels.push(Panel {
                columns,
                below,
                first_value: first_value as usize,
            });
        };
        match symbolic.raw() {
            SymbolicCholeskyRaw::Simplicial(factor) => {
                for (column, ends) in factor.col_ptr().windows(2).enumerate() {
                    add(
                        column..column + 1,
                        &factor.row_idx()[ends[0] as usize + 1..ends[1] as usize],
                        ends[0],
                    );
                }
            }
            SymbolicCholeskyRaw::Supernodal(factor) => {
                for index in 0..factor.n_supernodes() {
                    let node = factor.supernode(index);
                    let end = factor.supernode_end()[index] as usize;
                    add(
                        node.start()..end,
                        node.pattern(),
                        factor.col_ptr_for_val()[index],
                    );
                }
            }
        }
        Self {
            panels,
            rows,
            panel_of,
        }
    }

    /// Where the factor stores entry (i, j), or its mirror image.
    pub fn place(&self, i: usize, j: usize) -> usize {
        let (row, column) = (i.max(j), i.min(j));
        let panel = &self.panels[self.panel_of[column] as usize];
        panel.column_start(column) + self.row_in(panel, row)
    }

    fn row_in(&self, panel: &Panel, row: usize) -> usize {
        if row < panel.columns.end {
            row - panel.columns.start
        } else {
            let below = &self.rows[panel.below.clone()];
            panel.columns.len() + below.partition_point(|&other| (other as usize) < row)
        }
    }

    /// The inverse's entries, in the factor's layout.
    pub fn selected_inverse(&self, factor: &[f64], monitor: &Monitor) -> Result<Vec<f64>> {
        let mut inverse = vec![0.0; factor.len()];
        let (mut known, mut offsets) = (Vec::new(), Vec::new());
        for panel in self.panels.iter().rev() {
            monitor.check()?;
            self.gather(
                &self.rows[panel.below.clone()],
                &inverse,
                &mut known,
                &mut offsets,
            );
            let (width, depth) = (panel.columns.len(), panel.below.len());
            let values = panel.first_value..panel.first_value + width * panel.height();
            let (factor, inverse) = (&factor[values.clone()], &mut inverse[values]);
            if width == 1 {
                invert_column(factor, &known, inverse);
            } else {
                invert_panel(
                    MatRef::from_column_major_slice(factor, panel.height(), width),
                    MatRef::from_column_major_slice(&known, depth, depth),
                    MatMut::from_column_major_slice_mut(inverse, panel.height(), width),
                );
            }
        }
        Ok(inverse)
    }

    /// Copies the lower triangle of the finished inverse at `rows` into the square `known`.
    fn gather(
        &self,
        rows: &[u32],
        inverse: &[f64],
        known: &mut Vec<f64>,
        offsets: &mut Vec<usize>,
    ) {
        let depth = rows.len();
        known.resize(depth * depth, 0.0);
        offsets.resize(depth, 0);
        let mut current = u32::MAX;
        for (j, &column) in rows.iter().enumerate() {
            let index = self.panel_of[column as usize];
            let panel = &self.panels[index as usize];
            if index != current {
                current = index;
                for (offset, &row) in offsets[j..].iter_mut().zip(&rows[j..]) {
                    *offset = self.row_in(panel, row as usize);
                }
            }
            let source = &inverse[panel.column_start(column as usize)..];
            for (target, &offset) in known[j * depth + j..(j + 1) * depth]
                .iter_mut()
                .zip(&offsets[j..])
            {
                *target = source[offset];
            }
        }
    }
}

fn invert_column(factor: &[f64], known: &[f64], inverse: &mut [f64]) {
    use crate::simd::{add_scaled, dot};
    let (scale, below) = (factor[0].recip(), &factor[1..]);
    let (diagonal, out) = inverse.split_first_mut().expect("a column has a diagonal");
    let depth = below.len();
    for j in 0..depth {
        let column = &known[j * depth + j..(j + 1) * depth];
        out[j] -= scale * dot(column, &below[j..]);
        add_scaled(&mut out[j + 1..], -scale * below[j], &column[1..]);
    }
    *diagonal = scale * (scale - dot(below, out));
}

fn invert_panel(factor: MatRef<f64>, known: MatRef<f64>, inverse: MatMut<f64>) {
    use BlockStructure::{Rectangular, StrictTriangularUpper, TriangularLower, TriangularUpper};
    let width = factor.ncols();
    let (triangle, below) = factor.split_at_row(width);
    let (mut top, mut bottom) = inverse.split_at_row_mut(width);

    let mut root = Mat::zeros(width, width);
    invert_lower_triangular(root.as_mut(), triangle, Par::Seq);
    triangular::matmul(
        &mut top,
        TriangularLower,
        Accum::Replace,
        root.transpose(),
        TriangularUpper,
        &root,
        TriangularLower,
        1.0,
        Par::Seq,
    );
    if below.nrows() == 0 {
        return;
    }
    let mut regression = below.to_owned();
    solve_upper_triangular_in_place(
        triangle.transpose(),
        regression.as_mut().transpose_mut(),
        Par::Seq,
    );
    for (half, shape) in [
        (known, TriangularLower),
        (known.transpose(), StrictTriangularUpper),
    ] {
        triangular::matmul(
            &mut bottom,
            Rectangular,
            Accum::Add,
            half,
            shape,
            &regression,
            Rectangular,
            -1.0,
            Par::Seq,
        );
    }
    matmul(
        top,
        Accum::Add,
        regression.transpose(),
        &bottom,
        -1.0,
        Par::Seq,
    );
}
