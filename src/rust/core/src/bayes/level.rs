//! The change of variables for the effects of one level, and its derivatives.
//!
//! If the level's log-likelihood were h'b − ½ b'Wb, its u would be normal with precision
//! P = I + Λ'WΛ. With K the inverse of P's Cholesky factor, u = K'(KΛ'h + ε) then makes ε standard
//! normal whatever Λ is: centred where the data are strong, and non-centred where they are weak.

use std::array::from_fn;

/// The most effects for one level.
pub const MAX_WIDTH: usize = 16;

/// Padded with zeros up to `N`.
pub type Square<const N: usize> = [[f64; N]; N];

/// Expands `$body` with `$n` the smallest compiled size that holds `$width` effects.
macro_rules! for_size {
    ($width:expr, $n:ident => $body:expr) => {
        for_size!($width, $n => $body; 1 2 3 4 8)
    };
    ($width:expr, $n:ident => $body:expr; $($size:literal)*) => {
        $(if $width <= $size {
            const $n: usize = $size;
            $body
        } else)* {
            const $n: usize = super::level::MAX_WIDTH;
            $body
        }
    };
}
pub(super) use for_size;

#[inline(always)]
pub fn square<const N: usize>(entry: impl Fn(usize, usize) -> f64) -> Square<N> {
    from_fn(|i| from_fn(|j| entry(i, j)))
}

/// Unlike `Iterator::sum`, this spends no addition on a zero.
#[inline(always)]
fn add_up<const N: usize>(term: impl Fn(usize) -> f64) -> f64 {
    (1..N).fold(term(0), |total, k| total + term(k))
}

#[inline(always)]
fn product<const N: usize>(a: &Square<N>, b: &Square<N>) -> Square<N> {
    square(|i, j| add_up::<N>(|k| a[i][k] * b[k][j]))
}

/// A'B
#[inline(always)]
fn cross<const N: usize>(a: &Square<N>, b: &Square<N>) -> Square<N> {
    square(|i, j| add_up::<N>(|k| a[k][i] * b[k][j]))
}

#[inline(always)]
pub fn apply<const N: usize>(a: &Square<N>, v: [f64; N]) -> [f64; N] {
    from_fn(|i| add_up::<N>(|k| a[i][k] * v[k]))
}

#[inline(always)]
fn apply_transposed<const N: usize>(a: &Square<N>, v: [f64; N]) -> [f64; N] {
    from_fn(|i| add_up::<N>(|k| a[k][i] * v[k]))
}

/// K, by Gram-Schmidt on the unit vectors in the inner product of P.
#[inline(always)]
pub fn whitener<const N: usize>(loading: &Square<N>, information: &Square<N>) -> Square<N> {
    let data = cross(loading, &product(information, loading));
    let mut rows = [[0.0; N]; N];
    for i in 0..N {
        let mut norm = 1.0 + data[i][i];
        rows[i][i] = 1.0;
        for earlier in 0..i {
            let overlap = add_up::<N>(|k| rows[earlier][k] * data[i][k]);
            rows[i] = from_fn(|k| rows[i][k] - overlap * rows[earlier][k]);
            norm -= overlap * overlap;
        }
        let scale = norm.sqrt().recip();
        rows[i] = rows[i].map(|value| value * scale);
    }
    rows
}

pub struct Level<'a, const N: usize> {
    pub loading: &'a Square<N>,
    pub whitener: &'a Square<N>,
    /// h
    pub pull: [f64; N],
}

impl<const N: usize> Level<'_, N> {
    #[inline(always)]
    fn centre(&self) -> [f64; N] {
        apply(self.whitener, apply_transposed(self.loading, self.pull))
    }

    #[inline(always)]
    pub fn u(&self, epsilon: [f64; N]) -> [f64; N] {
        let centre = self.centre();
        apply_transposed(self.whitener, from_fn(|i| centre[i] + epsilon[i]))
    }

    #[inline(always)]
    pub fn epsilon(&self, mut u: [f64; N]) -> [f64; N] {
        for i in (0..N).rev() {
            u[i] /= self.whitener[i][i];
            (0..i).for_each(|k| u[k] -= self.whitener[i][k] * u[i]);
        }
        let centre = self.centre();
        from_fn(|i| u[i] - centre[i])
    }

    /// For a function of b, plus u's log prior and the log Jacobian: the derivatives by ε and by h,
    /// from the function's by b. Adds that by Λ to `by_loading`.
    #[inline(always)]
    pub fn pull_back(
        &self,
        information: &Square<N>,
        epsilon: [f64; N],
        by_effects: [f64; N],
        by_loading: &mut Square<N>,
    ) -> ([f64; N], [f64; N]) {
        let (centre, u) = (self.centre(), self.u(epsilon));
        let through = apply_transposed(self.loading, by_effects);
        let by_epsilon = apply(self.whitener, from_fn(|i| through[i] - u[i]));
        let solved = apply_transposed(self.whitener, by_epsilon);
        // Minus twice the derivative by K P K'.
        let inner = square(|i, j| {
            f64::from(i == j)
                + epsilon[i.max(j)] * by_epsilon[i.min(j)]
                + by_epsilon[i] * centre[j]
                + centre[i] * by_epsilon[j]
        });
        let by_precision = cross(self.whitener, &product(&inner, self.whitener));
        let bend = product(&product(information, self.loading), &by_precision);
        *by_loading = square(|i, j| {
            by_loading[i][j] + (by_effects[i] * u[j] + self.pull[i] * solved[j] - bend[i][j])
        });
        (by_epsilon, apply(self.loading, solved))
    }
}
