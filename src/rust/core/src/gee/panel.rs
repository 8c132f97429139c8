//! The fitted rows, by cluster and then by wave, in blocks that fit in the cache.

use std::ops::Range;

use faer::Mat;
use rayon::prelude::*;

use crate::family::{Family, Outcomes};
use crate::mixed::Design;
use crate::simd::{add_scaled, dot, max, vectorised};

const BLOCK_ROWS: usize = 1024;

/// Some whole clusters.
pub struct Block {
    /// The caller's rows.
    pub rows: Vec<u32>,
    pub clusters: Vec<Range<usize>>,
    /// Empty if the rows have no order.
    pub waves: Vec<f64>,
    pub weights: Vec<f64>,
    x: Mat<f64>,
    totals: Vec<f64>,
    offset: Vec<f64>,
}

/// What blocks are cut from.
pub struct Source<'a> {
    design: &'a Design,
    ids: &'a [i32],
    waves: &'a [f64],
    /// The design's rows of positive weight, by cluster and then by wave.
    places: Vec<u32>,
}

/// A block's rows at some coefficients.
pub struct Residuals {
    /// Times the root of the weight, as is `slopes`.
    pub pearson: Vec<f64>,
    /// The mean's derivative by the linear predictor, over the standard deviation.
    slopes: Vec<f64>,
    /// The squared length of the predictor on this scale, which sets the rounding error.
    pub size: f64,
}

impl<'a> Source<'a> {
    /// `design` is sorted by `ids`. Both slices are in the caller's order.
    pub fn new(design: &'a Design, ids: &'a [i32], waves: &'a [f64]) -> Self {
        let row = |place: u32| design.layout.order[place as usize] as usize;
        let mut places: Vec<u32> = (0..design.rows() as u32)
            .filter(|&place| design.weights[place as usize] > 0.0)
            .collect();
        if !waves.is_empty() {
            places
                .par_chunk_by_mut(|&a, &b| ids[row(a)] == ids[row(b)])
                .for_each(|cluster| {
                    cluster.sort_unstable_by(|&a, &b| waves[row(a)].total_cmp(&waves[row(b)]))
                });
        }
        Self {
            design,
            ids,
            waves,
            places,
        }
    }

    fn row(&self, place: u32) -> usize {
        self.design.layout.order[place as usize] as usize
    }

    /// Blocks of the caller's rows that `keep` accepts.
    pub fn blocks(&self, keep: impl Fn(usize) -> bool) -> Vec<Block> {
        let places: Vec<u32> = self
            .places
            .iter()
            .copied()
            .filter(|&place| keep(self.row(place)))
            .collect();
        let mut cuts: Vec<(usize, Vec<Range<usize>>)> = Vec::new();
        let mut end = 0;
        for cluster in places.chunk_by(|&a, &b| self.ids[self.row(a)] == self.ids[self.row(b)]) {
            match cuts.last_mut() {
                Some((first, clusters)) if end - *first < BLOCK_ROWS => {
                    clusters.push(end - *first..end - *first + cluster.len())
                }
                _ => cuts.push((end, std::iter::once(0..cluster.len()).collect())),
            }
            end += cluster.len();
        }
        let block = |(first, clusters): (usize, Vec<Range<usize>>)| {
            self.block(
                &places[first..][..clusters[clusters.len() - 1].end],
                clusters,
            )
        };
        cuts.into_par_iter().map(block).collect()
    }

    fn block(&self, places: &[u32], clusters: Vec<Range<usize>>) -> Block {
        let design = self.design;
        let gather = |values: &[f64]| places.iter().map(|&place| values[place as usize]).collect();
        Block {
            rows: places.iter().map(|&place| self.row(place) as u32).collect(),
            clusters,
            waves: places
                .iter()
                .filter_map(|&place| self.waves.get(self.row(place)).copied())
                .collect(),
            weights: gather(&design.weights),
            x: Mat::from_fn(places.len(), design.x.ncols(), |i, j| {
                design.x[(places[i] as usize, j)]
            }),
            totals: gather(&design.totals),
            offset: gather(&design.offset),
        }
    }
}

impl Block {
    pub fn columns(&self) -> usize {
        self.x.ncols()
    }

    /// No family means the Gaussian.
    pub fn residuals(&self, family: Option<Family>, beta: &[f64]) -> Residuals {
        let mut eta = self.offset.clone();
        vectorised!(for (j, &beta) in beta.iter().enumerate() {
            add_scaled(&mut eta, beta, self.x.col_as_slice(j));
        });
        let (mut pearson, mut slopes) = (eta.clone(), self.weights.clone());
        match family {
            Some(family) => {
                let outcomes = Outcomes {
                    totals: &self.totals,
                    weights: &self.weights,
                };
                family.score_and_information(outcomes, &eta, &mut pearson, &mut slopes);
            }
            None => {
                for (value, (total, weight)) in pearson
                    .iter_mut()
                    .zip(self.totals.iter().zip(&self.weights))
                {
                    *value = total - weight * *value;
                }
            }
        }
        vectorised!(for ((score, information), eta) in
            pearson.iter_mut().zip(&mut slopes).zip(&mut eta)
        {
            *information = max(*information, 1e-200).sqrt();
            *score /= *information;
            *eta *= *information;
        });
        Residuals {
            pearson,
            slopes,
            size: dot(&eta, &eta),
        }
    }

    /// D
    pub fn derivative(&self, residuals: &Residuals) -> Mat<f64> {
        let mut derivative = self.x.clone();
        vectorised!(for j in 0..derivative.ncols() {
            derivative
                .col_as_slice_mut(j)
                .iter_mut()
                .zip(&residuals.slopes)
                .for_each(|(x, slope)| *x *= slope);
        });
        derivative
    }
}
