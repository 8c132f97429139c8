//! Quadrature at every level of a nested design, with the exact gradient of the rule's value.

use rayon::prelude::*;

use super::grid::Grid;
use super::rows::RowPass;
use super::tree::Tree;
use crate::error::Result;
use crate::linalg::small::{SIZE, Small};
use crate::mixed::design::Design;
use crate::mixed::mode::{JointMode, Sensitivity};
use crate::monitor::Monitor;
use crate::simd::{add_scaled, vectorised};

const GROUPS_PER_TASK: usize = 256;
/// A grid is moved when a posterior mean is this many standard deviations from its middle.
const OFF_CENTRE: f64 = 0.3;

pub struct Nested {
    tree: Tree,
    /// For each factor, the points along each of its columns.
    points: Vec<usize>,
    grids: Vec<Grid>,
    /// For each level, each group's weight at each node.
    posteriors: Vec<Vec<f64>>,
    /// Whether grids may still move off the joint mode. Moves make the value jump slightly.
    pub recentres: bool,
}

impl Nested {
    /// `None` if the factors are not nested, or have too many columns in all.
    pub fn new(design: &Design) -> Option<Self> {
        let tree = (1..=SIZE)
            .contains(&design.cells().width)
            .then(|| Tree::new(design))??;
        let posteriors = vec![Vec::new(); tree.levels.len()];
        Some(Self {
            tree,
            points: Vec::new(),
            grids: Vec::new(),
            posteriors,
            recentres: true,
        })
    }

    pub fn points(&self) -> &[usize] {
        &self.points
    }

    pub fn set_points(&mut self, points: &[usize]) {
        self.points = points.to_vec();
        self.grids.clear();
        for level in self.tree.levels.iter().rev() {
            let outer = self.grids.first().cloned().unwrap_or_else(Grid::single);
            self.grids.insert(
                0,
                Grid::within(&outer, level.columns.clone(), points[level.factor]),
            );
        }
    }

    pub fn integrate(
        &mut self,
        design: &Design,
        mode: &JointMode,
        monitor: &Monitor,
    ) -> Result<Sensitivity> {
        let mut moves = 0;
        let value = loop {
            self.tree.adapt(mode);
            self.sum_rows(design, mode, monitor)?;
            let value = self.integrate_upwards();
            self.weigh_downwards();
            moves += 1;
            if !self.recentres || moves > 50 || !self.recentre() {
                break value;
            }
        };
        let mut result = self.differentiate_rows(design, mode, monitor)?;
        result.value = value;
        let (by_blocks, by_mode) = self.tree.pull_back(mode.loading.width, mode.u.len());
        mode.pull_back(design, &by_blocks, by_mode, false, &mut result);
        Ok(result)
    }

    /// Each cell's log-likelihood at each node.
    fn sum_rows(&mut self, design: &Design, mode: &JointMode, monitor: &Monitor) -> Result<()> {
        for ((posterior, level), grid) in self
            .posteriors
            .iter_mut()
            .zip(&self.tree.levels)
            .zip(&self.grids)
        {
            posterior.clear();
            posterior.resize(level.groups.len() * grid.len(), 0.0);
        }
        let (cells, grid, groups) = (design.cells(), &self.grids[0], &self.tree.levels[0].groups);
        let logs = cells.by_cells(&mut self.posteriors[0], grid.len());
        let pass = RowPass {
            design,
            mode,
            grid,
            monitor,
        };
        let tasks = (&cells.tasks, logs).into_par_iter();
        tasks.try_for_each(|(task, logs)| {
            vectorised!(pass.add_logs(task, &groups[task.cells.clone()], logs))
        })
    }

    fn integrate_upwards(&mut self) -> f64 {
        let mut total = [0.0];
        for (depth, (level, grid)) in self.tree.levels.iter().zip(&self.grids).enumerate() {
            let (logs, above) = self.posteriors[depth..]
                .split_first_mut()
                .expect("the level exists");
            let mut integrals = vec![0.0; level.groups.len() * grid.outer_len];
            let tasks = (
                level.groups.par_chunks(GROUPS_PER_TASK),
                logs.par_chunks_mut(GROUPS_PER_TASK * grid.len()),
                integrals.par_chunks_mut(GROUPS_PER_TASK * grid.outer_len),
            );
            tasks.into_par_iter().for_each(|(groups, logs, integrals)| {
                let mut scratch = Vec::new();
                let each = logs
                    .chunks_exact_mut(grid.len())
                    .zip(integrals.chunks_exact_mut(grid.outer_len));
                vectorised!(for (group, (logs, integrals)) in groups.iter().zip(each) {
                    grid.integrate(logs, group.centre, &group.spread, &mut scratch, integrals);
                })
            });
            let parents = above.first_mut().map_or(&mut total[..], |above| above);
            for (group, integrals) in level
                .groups
                .iter()
                .zip(integrals.chunks_exact(grid.outer_len))
            {
                add_scaled(
                    &mut parents[group.parent * grid.outer_len..],
                    1.0,
                    integrals,
                );
            }
        }
        total[0]
    }

    /// Turns weights given the parent's node into joint weights, and differentiates the priors.
    fn weigh_downwards(&mut self) {
        for (depth, (level, grid)) in self
            .tree
            .levels
            .iter_mut()
            .zip(&self.grids)
            .enumerate()
            .rev()
        {
            let (weights, above) = self.posteriors[depth..]
                .split_first_mut()
                .expect("the level exists");
            let parents = above.first().map_or(&[1.0][..], |above| above);
            let tasks = level
                .groups
                .par_chunks_mut(GROUPS_PER_TASK)
                .zip(weights.par_chunks_mut(GROUPS_PER_TASK * grid.len()));
            tasks.for_each(|(groups, weights)| {
                let mut scores = vec![0.0; grid.len()];
                vectorised!(for (group, weights) in
                    groups.iter_mut().zip(weights.chunks_exact_mut(grid.len()))
                {
                    let parent = &parents[group.parent * grid.outer_len..][..grid.outer_len];
                    weights
                        .chunks_exact_mut(grid.outer_len)
                        .for_each(|weights| scale_by(weights, parent));
                    for column in level.columns.clone() {
                        grid.line(
                            -group.centre[column],
                            group.spread.0[column].map(|slope| -slope),
                            &mut scores,
                        );
                        scale_by(&mut scores, weights);
                        (group.by_centre[column], group.by_spread.0[column]) =
                            grid.moments(&scores);
                    }
                })
            });
        }
    }

    /// Above the finest level, a marginal posterior can lie many standard deviations from the
    /// joint mode: it does when a large region holds many small hospitals. True if a grid moved.
    fn recentre(&mut self) -> bool {
        let mut moved = false;
        for depth in 1..self.grids.len() {
            let (level, grid) = (&mut self.tree.levels[depth], &self.grids[depth]);
            for (group, weights) in level
                .groups
                .iter_mut()
                .zip(self.posteriors[depth].chunks_exact(grid.len()))
            {
                let mean = grid.moments(weights).1;
                for column in level
                    .columns
                    .clone()
                    .filter(|&column| mean[column].abs() > OFF_CENTRE)
                {
                    group.shift[column] += mean[column];
                    moved = true;
                }
            }
        }
        moved
    }

    fn differentiate_rows(
        &mut self,
        design: &Design,
        mode: &JointMode,
        monitor: &Monitor,
    ) -> Result<Sensitivity> {
        let (cells, width) = (design.cells(), mode.loading.width);
        let mut by_row = vec![0.0; design.rows()];
        let groups = cells.by_cells(&mut self.tree.levels[0].groups, 1);
        let pass = RowPass {
            design,
            mode,
            grid: &self.grids[0],
            monitor,
        };
        let parts = (&cells.tasks, groups, cells.by_rows(&mut by_row)).into_par_iter();
        let parts: Result<Vec<_>> = parts
            .map(|(task, groups, by_row)| {
                vectorised!(pass.differentiate(task, groups, &self.posteriors[0], by_row))
            })
            .collect();
        let (by_loading, by_dispersion) = parts?
            .into_iter()
            .fold((Small::default(), 0.0), |sum, part| {
                (sum.0 + part.0, sum.1 + part.1)
            });
        let by_loading = by_loading.0[..width]
            .iter()
            .flat_map(|row| &row[..width])
            .copied()
            .collect();
        Ok(Sensitivity {
            value: 0.0,
            by_row,
            by_loading,
            by_dispersion,
        })
    }
}

#[inline(always)]
fn scale_by(values: &mut [f64], factors: &[f64]) {
    values
        .iter_mut()
        .zip(factors)
        .for_each(|(value, factor)| *value *= factor);
}
