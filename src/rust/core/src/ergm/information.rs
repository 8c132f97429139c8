//! Solves with an information matrix that may be singular, whatever its columns' units.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::ldlt::factor::{
    LdltRegularization, cholesky_in_place, cholesky_in_place_scratch,
};
use faer::linalg::triangular_solve::{
    solve_unit_lower_triangular_in_place, solve_unit_upper_triangular_in_place,
};
use faer::{Mat, MatMut, Par};

use crate::error::{Error, Result};

/// A column is redundant if the earlier ones leave less than this share of its variance.
const REDUNDANT: f64 = 1e-11;
/// Stands in for a redundant column's pivot, which makes that part of every solution zero.
const HUGE_PIVOT: f64 = 1e120;

pub struct Information {
    /// L and D of the LDLᵀ factors of the matrix scaled to a unit diagonal.
    factor: Mat<f64>,
    scale: Vec<f64>,
    pub redundant: Vec<usize>,
}

impl Information {
    /// Reads the lower triangle.
    pub fn new(matrix: &Mat<f64>) -> Result<Self> {
        let size = matrix.nrows();
        let unit = |variance: f64| {
            if variance > 0.0 {
                variance.sqrt().recip()
            } else {
                1.0
            }
        };
        let scale: Vec<f64> = (0..size).map(|i| unit(matrix[(i, i)])).collect();
        let mut factor = Mat::from_fn(size, size, |i, j| matrix[(i, j)] * scale[i] * scale[j]);
        let signs = vec![1; size];
        let regularization = LdltRegularization {
            dynamic_regularization_signs: Some(&signs),
            dynamic_regularization_delta: HUGE_PIVOT,
            dynamic_regularization_epsilon: REDUNDANT,
        };
        let scratch = cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default());
        let mut memory = MemBuffer::new(scratch);
        let stack = MemStack::new(&mut memory);
        cholesky_in_place(
            factor.as_mut(),
            regularization,
            Par::Seq,
            stack,
            Default::default(),
        )
        .map_err(|_| Error::Numerical("The model's statistics are too large to hold.".into()))?;
        let redundant = (0..size)
            .filter(|&i| factor[(i, i)] == HUGE_PIVOT)
            .collect();
        Ok(Self {
            factor,
            scale,
            redundant,
        })
    }

    pub fn solve_columns(&self, mut columns: MatMut<f64>) {
        let rescale = |mut columns: MatMut<f64>| {
            for column in columns.as_mut().col_iter_mut() {
                column
                    .iter_mut()
                    .zip(&self.scale)
                    .for_each(|(x, scale)| *x *= scale);
            }
        };
        rescale(columns.as_mut());
        solve_unit_lower_triangular_in_place(self.factor.as_ref(), columns.as_mut(), Par::Seq);
        for column in columns.as_mut().col_iter_mut() {
            let pivots = self.factor.diagonal().column_vector().iter();
            column
                .iter_mut()
                .zip(pivots)
                .for_each(|(x, pivot)| *x /= pivot);
        }
        solve_unit_upper_triangular_in_place(self.factor.transpose(), columns.as_mut(), Par::Seq);
        for &row in &self.redundant {
            columns.as_mut().row_mut(row).fill(0.0);
        }
        rescale(columns);
    }

    pub fn solve(&self, vector: &[f64]) -> Vec<f64> {
        let mut solution = vector.to_vec();
        self.solve_columns(MatMut::from_column_major_slice_mut(
            &mut solution,
            vector.len(),
            1,
        ));
        solution
    }

    /// Column-major, with zeros for the redundant columns.
    pub fn inverse(&self) -> Vec<f64> {
        let size = self.scale.len();
        let mut inverse = vec![0.0; size * size];
        inverse.iter_mut().step_by(size + 1).for_each(|x| *x = 1.0);
        self.solve_columns(MatMut::from_column_major_slice_mut(
            &mut inverse,
            size,
            size,
        ));
        inverse
    }

    /// The direction of no information that has a 1 at this redundant column of `matrix`.
    pub fn null_direction(&self, matrix: &Mat<f64>, column: usize) -> Vec<f64> {
        let entry = |row: usize| -matrix[(row.max(column), row.min(column))];
        let mut direction = self.solve(&(0..self.scale.len()).map(entry).collect::<Vec<_>>());
        for (x, scale) in direction.iter_mut().zip(&self.scale) {
            if x.abs() * self.scale[column] < 1e-7 * scale {
                *x = 0.0;
            }
        }
        direction[column] = 1.0;
        direction
    }
}
