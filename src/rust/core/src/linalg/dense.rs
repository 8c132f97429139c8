//! Small dense symmetric matrices.

use faer::{ColRef, Mat, MatRef, Side};

pub fn times(matrix: MatRef<f64>, vector: &[f64]) -> Vec<f64> {
    (matrix * ColRef::from_slice(vector))
        .iter()
        .copied()
        .collect()
}

/// A symmetric matrix, scaled to a unit diagonal and split into eigenvalues and eigenvectors,
/// so that "flat" and "negative" mean the same whatever the units.
pub struct Spectrum {
    pub values: Vec<f64>,
    /// The eigenvectors, mapped back to the matrix's units.
    vectors: Mat<f64>,
}

impl Spectrum {
    /// `None` if the matrix is not finite. Diagonal entries below `floor` are scaled as if equal to it.
    pub fn new(matrix: MatRef<f64>, floor: f64) -> Option<Self> {
        let n = matrix.nrows();
        if n == 0 {
            return Some(Self {
                values: Vec::new(),
                vectors: Mat::new(),
            });
        }
        let scale: Vec<f64> = (0..n)
            .map(|i| matrix[(i, i)].abs().max(floor).sqrt().recip())
            .collect();
        let scaled = Mat::from_fn(n, n, |i, j| matrix[(i, j)] * scale[i] * scale[j]);
        let eigen = scaled
            .is_all_finite()
            .then(|| scaled.self_adjoint_eigen(Side::Lower))?
            .ok()?;
        Some(Self {
            values: eigen.S().column_vector().iter().copied().collect(),
            vectors: Mat::from_fn(n, n, |i, j| eigen.U()[(i, j)] * scale[i]),
        })
    }

    /// The direction of the lowest eigenvalue, with a largest entry of one.
    pub fn lowest_direction(&self) -> Vec<f64> {
        let direction = self.vectors.col_as_slice(0);
        let largest = crate::simd::max_abs(direction);
        direction.iter().map(|value| value / largest).collect()
    }

    /// The inverse, with each eigenvalue's reciprocal given by `reciprocal`.
    pub fn inverse(&self, reciprocal: impl Fn(f64) -> f64) -> Mat<f64> {
        let n = self.values.len();
        let weighted = Mat::from_fn(n, n, |i, j| {
            self.vectors[(i, j)] * reciprocal(self.values[j])
        });
        weighted * self.vectors.transpose()
    }
}
