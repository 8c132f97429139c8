//! The AR(1) working correlation, with any gaps in time. Its inverse is tridiagonal, and sums over
//! all pairs of rows follow a recursion.

use faer::Mat;
use rayon::prelude::*;

use super::moments::Weighted;
use super::panel::Block;
use crate::simd::{exp, vectorised};

/// The search runs from a correlation of e⁻²⁰ at the shortest gap to one of e^(−10⁻⁵) at the longest.
const FASTEST: f64 = 20.0;
const SLOWEST: f64 = 1e-5;
/// The spacing of the search's grid, in the logarithm of the rate.
const SPACING: f64 = 1.0;

/// The correlation at a distance d is e^(−rate × d), times (−1)ᵈ if it alternates.
#[derive(Clone, Copy)]
pub struct Decay {
    log_rate: f64,
    alternates: bool,
}

impl Decay {
    const NONE: Self = Self {
        log_rate: f64::INFINITY,
        alternates: false,
    };

    pub fn correlation(self) -> f64 {
        (-self.log_rate.exp()).exp() * if self.alternates { -1.0 } else { 1.0 }
    }

    /// Each row's distance from the row before and its correlation with it; zeros at a cluster's start.
    fn links(self, block: &Block) -> (Vec<f64>, Vec<f64>) {
        let (rate, waves) = (self.log_rate.exp(), &block.waves);
        let (mut gaps, mut links) = (vec![0.0; waves.len()], vec![0.0; waves.len()]);
        vectorised!(for ((gap, link), (early, late)) in gaps[1..]
            .iter_mut()
            .zip(&mut links[1..])
            .zip(waves.iter().zip(&waves[1..]))
        {
            *gap = late - early;
            let odd = (*gap * 0.5).floor() != *gap * 0.5;
            // Exact zeros spare later products from slow, subnormal numbers.
            let size = if rate * *gap < 50.0 {
                exp(-rate * *gap)
            } else {
                0.0
            };
            *link = if self.alternates && odd { -size } else { size };
        });
        for cluster in &block.clusters {
            (gaps[cluster.start], links[cluster.start]) = (0.0, 0.0);
        }
        (gaps, links)
    }

    pub(super) fn solve(self, block: &Block, columns: &mut Mat<f64>) {
        let links = self.links(block).1;
        let precisions: Vec<f64> = links
            .iter()
            .map(|link| (1.0 - link * link).recip())
            .collect();
        let (links, precisions) = (&links[1..], &precisions[1..]);
        let mut news = vec![0.0; links.len()];
        vectorised!(for j in 0..columns.ncols() {
            let values = columns.col_as_slice_mut(j);
            for ((new, (link, precision)), (early, late)) in news
                .iter_mut()
                .zip(links.iter().zip(precisions))
                .zip(values.iter().zip(&values[1..]))
            {
                *new = precision * (late - link * early);
            }
            values[1..].copy_from_slice(&news);
            values
                .iter_mut()
                .zip(links.iter().zip(&news))
                .for_each(|(value, (link, new))| *value -= link * new);
        })
    }

    /// The squared error of the pairs' products, less a constant, and its two derivatives by `log_rate`.
    fn loss(self, parts: &[Weighted]) -> [f64; 3] {
        let part = |part: &Weighted| {
            let (gaps, links) = self.links(part.block);
            let (mut cross, mut square) = (PairSums::default(), PairSums::default());
            for ((&gap, &link), (&residual, &weight)) in gaps
                .iter()
                .zip(&links)
                .zip(part.residuals.iter().zip(&part.block.weights))
            {
                cross.push(residual, gap, link);
                square.push(weight, 2.0 * gap, link * link);
            }
            std::array::from_fn(|k| square.totals[k] - 2.0 * cross.totals[k])
        };
        let sums: Vec<[f64; 3]> = parts.par_iter().map(part).collect();
        let [value, first, second] =
            std::array::from_fn(|k| sums.iter().map(|sum| sum[k]).sum::<f64>());
        let rate = self.log_rate.exp();
        [value, -rate * first, rate * (rate * second - first)]
    }

    /// The minimum within one grid space, by Newton's method inside a bracket.
    fn refine(mut self, parts: &[Weighted]) -> Option<Self> {
        let (centre, mut low, mut high) = (
            self.log_rate,
            self.log_rate - SPACING,
            self.log_rate + SPACING,
        );
        while high - low > 1e-9 {
            let [_, slope, curvature] = self.loss(parts);
            *(if slope > 0.0 { &mut high } else { &mut low }) = self.log_rate;
            let next = self.log_rate - slope / curvature;
            if curvature > 0.0 && (next - self.log_rate).abs() < 1e-6 {
                return Some(Self {
                    log_rate: next,
                    ..self
                });
            }
            self.log_rate = if low < next && next < high {
                next
            } else {
                (low + high) / 2.0
            };
        }
        ((self.log_rate - centre).abs() < 0.999 * SPACING).then_some(self)
    }

    /// `None` if the best correlation is one, or minus one.
    pub(super) fn estimate(parts: &[Weighted], last: Option<Self>) -> Option<Self> {
        if let Some(decay) = last
            .filter(|last| last.log_rate.is_finite())
            .and_then(|last| last.refine(parts))
        {
            return Some(decay);
        }
        let series = parts.iter().flat_map(|part| {
            part.block
                .clusters
                .iter()
                .map(|cluster| &part.block.waves[cluster.clone()])
        });
        let gaps = series.flat_map(|waves| waves.windows(2).map(|pair| pair[1] - pair[0]));
        let (shortest, longest, whole) = gaps
            .fold((f64::INFINITY, 0.0f64, true), |(low, high, whole), gap| {
                (low.min(gap), high.max(gap), whole && gap.fract() == 0.0)
            });
        if longest == 0.0 {
            return Some(Self::NONE);
        }
        let fastest = (FASTEST / shortest).ln();
        let last_point = ((fastest - (SLOWEST / longest).ln()) / SPACING)
            .ceil()
            .min(100.0) as usize;
        let at = |point: usize, alternates| Self {
            log_rate: fastest - point as f64 * SPACING,
            alternates,
        };
        let signs = &[false, true][..1 + usize::from(whole)];
        let grid = signs
            .iter()
            .flat_map(|&alternates| (0..=last_point).map(move |point| (point, alternates)));
        let losses = grid
            .map(|(point, alternates)| (at(point, alternates).loss(parts)[0], point, alternates));
        match losses.min_by(|a, b| a.0.total_cmp(&b.0))? {
            (loss, point, _) if loss.is_nan() || point == last_point => None,
            (_, 0, _) => Some(Self::NONE),
            (_, point, alternates) => at(point, alternates)
                .refine(parts)
                .or(Some(at(point, alternates))),
        }
    }
}

/// Sums, over pairs of rows, of their product times their correlation times their distance to the
/// powers 0, 1 and 2.
#[derive(Default)]
struct PairSums {
    /// The same sums for the latest row alone, without its own factor.
    carried: [f64; 3],
    totals: [f64; 3],
}

impl PairSums {
    #[inline(always)]
    fn push(&mut self, value: f64, gap: f64, link: f64) {
        let [zeroth, first, second] = self.carried;
        self.carried = [
            link * zeroth,
            link * (first + gap * zeroth),
            link * (second + gap * (2.0 * first + gap * zeroth)),
        ];
        for k in 0..3 {
            self.totals[k] += value * self.carried[k];
        }
        self.carried[0] += value;
    }
}
