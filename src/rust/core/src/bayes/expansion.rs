//! A normal approximation to the posterior of β and the random effects, given Λ, and the change of
//! variables that follows from it.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, MatMut, Side};
use rustc_hash::FxHashMap;

use super::globals::Covariance;
use super::level::for_size;
use super::posterior::{Posterior, State};
use super::transform::{Link, Stage, Transform};
use crate::error::{Error, Result};
use crate::linalg::cliques::{CliqueSystem, packed, unpack};
use crate::mixed::design::{Design, Factor};
use crate::mixed::loading::Loading;

pub struct Expansion {
    /// Each row's curvature.
    weights: Vec<f64>,
    pub covariance: Covariance,
    /// The likelihood's curvature in β with the effects integrated out, and its slope at zero.
    pub information: Mat<f64>,
    pub slope: Vec<f64>,
    /// The mean of u: its slopes by β, and in the last column its value at zero.
    pub means: Mat<f64>,
    /// The likelihood's curvature in the log of a factor that multiplies η less its offset.
    pub stiffness: f64,
}

/// The curvature that some rows give to the effects that they share.
struct Clique {
    effects: Vec<u32>,
    block: Mat<f64>,
}

impl Expansion {
    /// Averages the likelihood's curvature over `states`, which suits a skewed posterior better
    /// than its curvature at any one place. Λ is that of `globals`.
    pub fn new(
        posterior: &Posterior,
        system: &mut CliqueSystem,
        globals: &[f64],
        states: &[State],
    ) -> Result<Self> {
        let (design, share) = (&posterior.design, (states.len() as f64).recip());
        let [mut weights, mut working, mut scores] =
            [1e-100, 0.0, 0.0].map(|start| vec![start; design.rows()]);
        let mut stiffness = 0.0;
        for state in states {
            let eta = posterior.predictor(state);
            let terms = posterior.row_terms(&eta, posterior.dispersion(&state.globals));
            let rows = terms.curvature.iter().zip(eta.iter().zip(&design.offset));
            stiffness += share
                * rows
                    .map(|(curvature, (eta, offset))| curvature * (eta - offset).powi(2))
                    .sum::<f64>();
            for (sums, values) in [
                (&mut weights, &terms.curvature),
                (&mut working, &eta),
                (&mut scores, &terms.score),
            ] {
                crate::simd::add_scaled(sums, share, values);
            }
        }
        for (row, working) in working.iter_mut().enumerate() {
            *working += scores[row] / weights[row] - design.offset[row];
        }

        let (covariance, width, p) = (
            posterior.globals.covariance(globals),
            design.cells().width,
            design.x.ncols(),
        );
        let values =
            (0..width * width).map(|entry| covariance.loading(entry / width, entry % width));
        let mut a = Vec::new();
        Loading {
            width,
            values: values.collect(),
        }
        .apply(&design.z, &mut a);
        system.factorise(&design.cells().curvature(&a, &weights))?;
        let columns = [design.fixed_columns(), vec![&working]].concat();
        let (projected, mut means) = design.project(&columns, &a, &weights, system);
        means
            .subcols_mut(0, p)
            .col_iter_mut()
            .flat_map(|column| column.iter_mut())
            .for_each(|slope| *slope = -*slope);
        Ok(Self {
            information: projected.submatrix(0, 0, p, p).to_owned(),
            slope: projected.col_as_slice(p)[..p].to_vec(),
            weights,
            covariance,
            means,
            stiffness,
        })
    }

    /// Integrates the factors out, from the one with the most levels. That is exact for nested
    /// factors. For crossed ones it drops the ties that it makes between levels of one factor.
    pub fn transform(&self, design: &Design) -> Result<Transform> {
        let (cells, mut factors) = (
            design.cells(),
            design.layout.factors.iter().collect::<Vec<&Factor>>(),
        );
        factors.retain(|factor| !factor.columns.is_empty());
        factors.sort_by_key(|factor| factor.levels);
        let blocks = cells.curvature(&design.z, &self.weights);
        let clique = |cell: usize| Clique {
            effects: cells.effects(cell).to_vec(),
            block: Mat::from_fn(cells.width, cells.width, |i, j| {
                unpack(&blocks[cell * packed(cells.width, 0)..], i, j)
            }),
        };
        let mut cliques: Vec<Clique> = (0..cells.count()).map(clique).collect();
        let mut effects = self.means.clone();
        (0..effects.ncols())
            .for_each(|j| apply_loading(design, &self.covariance, effects.col_as_slice_mut(j)));
        let stages = factors
            .iter()
            .rev()
            .map(|factor| self.eliminate(factor, &effects, &mut cliques));
        let mut stages: Vec<Stage> = stages.collect::<Result<_>>()?;
        stages.reverse();
        Ok(Transform(stages))
    }

    /// `effects` is `means` for b. Leaves the cliques of the remaining factors.
    fn eliminate(
        &self,
        factor: &Factor,
        effects: &Mat<f64>,
        cliques: &mut Vec<Clique>,
    ) -> Result<Stage> {
        let (width, loading) = (factor.columns.len(), self.covariance.block(&factor.columns));
        let first = cliques[0]
            .effects
            .partition_point(|&effect| (effect as usize) < factor.effects.start);
        let rest: Vec<usize> = (0..first)
            .chain(first + width..cliques[0].effects.len())
            .collect();
        let level_of =
            |clique: &Clique| (clique.effects[first] as usize - factor.effects.start) / width;

        let mut information = vec![Mat::<f64>::zeros(width, width); factor.levels];
        for clique in cliques.iter() {
            information[level_of(clique)] += clique.block.submatrix(first, first, width, width);
        }
        let variances = information.iter().map(|information| {
            let precision =
                Mat::<f64>::identity(width, width) + loading.transpose() * information * &loading;
            Ok(&loading
                * precision
                    .llt(Side::Lower)
                    .map_err(|_| indefinite())?
                    .inverse()
                * loading.transpose())
        });
        let variances: Vec<Mat<f64>> = variances.collect::<Result<_>>()?;

        let (mut links, mut places) = (Vec::new(), FxHashMap::default());
        for clique in std::mem::take(cliques) {
            let cross = Mat::from_fn(width, rest.len(), |i, j| clique.block[(first + i, rest[j])]);
            for (i, j) in (0..width).flat_map(|i| (0..rest.len()).map(move |j| (i, j))) {
                links.push(Link {
                    own: clique.effects[first + i],
                    other: clique.effects[rest[j]],
                    weight: cross[(i, j)],
                });
            }
            let effects: Vec<u32> = rest.iter().map(|&j| clique.effects[j]).collect();
            let place = *places.entry(effects.clone()).or_insert_with(|| {
                cliques.push(Clique {
                    effects,
                    block: Mat::zeros(rest.len(), rest.len()),
                });
                cliques.len() - 1
            });
            let own = Mat::from_fn(rest.len(), rest.len(), |i, j| {
                clique.block[(rest[i], rest[j])]
            });
            cliques[place].block +=
                own - cross.transpose() * &variances[level_of(&clique)] * &cross;
        }

        // The pulls that give the exact means at this Λ: Λ⁻ᵀu + Wb, plus what the links take off.
        let mut pulls = self
            .means
            .subrows(factor.effects.start, factor.effects.len())
            .to_owned();
        for j in 0..pulls.ncols() {
            let (pulls, effects) = (pulls.col_as_slice_mut(j), effects.col_as_slice(j));
            loading.transpose().solve_upper_triangular_in_place(
                MatMut::from_column_major_slice_mut(pulls, width, factor.levels),
            );
            for (index, pull) in pulls.iter_mut().enumerate() {
                let (level, i) = (index / width, index % width);
                *pull += crate::simd::dot(
                    information[level].col_as_slice(i),
                    &effects[factor.effects.start + level * width..][..width],
                );
            }
            for link in &links {
                pulls[link.own as usize - factor.effects.start] +=
                    link.weight * effects[link.other as usize];
            }
        }
        let size = for_size!(width, N => N);
        let mut padded = vec![0.0; factor.levels * size * size];
        for (padded, information) in padded.chunks_exact_mut(size * size).zip(&information) {
            (0..width).for_each(|j| {
                padded[j * size..][..width].copy_from_slice(information.col_as_slice(j))
            });
        }
        Ok(Stage {
            columns: factor.columns.clone(),
            effects: factor.effects.clone(),
            information: padded,
            pulls,
            links,
        })
    }
}

/// Replaces u by b.
pub fn apply_loading(design: &Design, covariance: &Covariance, values: &mut [f64]) {
    for factor in design
        .layout
        .factors
        .iter()
        .filter(|factor| !factor.columns.is_empty())
    {
        let first = factor.columns.start;
        for level in values[factor.effects.clone()].chunks_exact_mut(factor.columns.len()) {
            for i in (0..level.len()).rev() {
                level[i] = (0..=i)
                    .map(|j| covariance.loading(first + i, first + j) * level[j])
                    .sum();
            }
        }
    }
}

pub fn indefinite() -> Error {
    Error::Numerical("The posterior's curvature could not be computed. Check the predictors, the offset and the priors for extreme values.".into())
}
