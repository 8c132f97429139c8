//! Matrices of at most four rows and columns, padded with zeros and kept in registers.

use std::ops::{Add, AddAssign, Mul, Range, Sub};

pub const SIZE: usize = 4;
pub type Vector = [f64; SIZE];

#[derive(Clone, Copy, Default)]
pub struct Small(pub [Vector; SIZE]);

impl Small {
    #[inline(always)]
    pub fn from_fn(entry: impl Fn(usize, usize) -> f64) -> Self {
        Self(each(
            #[inline(always)]
            |i| {
                each(
                    #[inline(always)]
                    |j| entry(i, j),
                )
            },
        ))
    }

    #[inline(always)]
    pub fn outer(left: Vector, right: Vector) -> Self {
        Self::from_fn(|i, j| left[i] * right[j])
    }

    /// Ones on the diagonal at `indices`. Multiplying by it keeps those rows or columns.
    #[inline(always)]
    pub fn selector(indices: Range<usize>) -> Self {
        Self::from_fn(|i, j| f64::from(i == j && indices.contains(&i)))
    }

    #[inline(always)]
    pub fn transpose(self) -> Self {
        Self::from_fn(|i, j| self.0[j][i])
    }

    #[inline(always)]
    pub fn scaled(self, factor: f64) -> Self {
        Self::from_fn(|i, j| self.0[i][j] * factor)
    }

    #[inline(always)]
    pub fn symmetrised(self) -> Self {
        (self + self.transpose()).scaled(0.5)
    }

    #[inline(always)]
    pub fn times(self, vector: Vector) -> Vector {
        each(
            #[inline(always)]
            |i| dot(self.0[i], vector),
        )
    }

    /// For the positive definite block P at `block`: the upper triangular S with S S' = P⁻¹.
    #[inline(always)]
    pub fn inverse_root(self, block: Range<usize>) -> Self {
        // Gram-Schmidt on the unit vectors, in the inner product of P.
        let mut columns = [[0.0; SIZE]; SIZE];
        for j in block.clone() {
            let mut norm = self.0[j][j];
            columns[j][j] = 1.0;
            for earlier in block.start..j {
                let overlap = dot(columns[earlier], self.0[j]);
                columns[j] = add_scaled(columns[j], -overlap, columns[earlier]);
                norm -= overlap * overlap;
            }
            let scale = norm.sqrt().recip();
            columns[j] = add_scaled([0.0; SIZE], scale, columns[j]);
        }
        Self(columns).transpose()
    }
}

/// `array::from_fn`, but certain to be inlined.
#[inline(always)]
fn each<T>(entry: impl Fn(usize) -> T) -> [T; SIZE] {
    [entry(0), entry(1), entry(2), entry(3)]
}

#[inline(always)]
pub fn pad(values: &[f64]) -> Vector {
    each(|i| values.get(i).copied().unwrap_or(0.0))
}

#[inline(always)]
pub fn dot(a: Vector, b: Vector) -> f64 {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}

#[inline(always)]
pub fn add_scaled(base: Vector, scale: f64, other: Vector) -> Vector {
    each(|i| base[i] + scale * other[i])
}

impl Add for Small {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::from_fn(|i, j| self.0[i][j] + other.0[i][j])
    }
}

impl AddAssign for Small {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Small {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::from_fn(|i, j| self.0[i][j] - other.0[i][j])
    }
}

impl Mul for Small {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let [a, b, c, d] = other.0;
        Self::from_fn(|i, j| dot(self.0[i], [a[j], b[j], c[j], d[j]]))
    }
}
