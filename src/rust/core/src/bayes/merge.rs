//! A copy of a model with its rows in one order, whatever the caller's, and equal rows merged.

use faer::{ColRef, Mat, MatRef};
use rayon::prelude::*;

use crate::family::Family;
use crate::mixed::{Distribution, Grouping, Model};

/// Lends `body` the copy. Rows of weight zero are left out.
pub fn with_merged<T>(model: &Model, body: impl FnOnce(&Model) -> T) -> T {
    let order = sort_rows(model);
    let predictors = predictors(model);
    let can_merge = |a: usize, b: usize| match model.distribution {
        Distribution::Gaussian { .. } => false,
        Distribution::NegativeBinomial | Distribution::Known(Family::NegativeBinomial(_)) => {
            model.outcome[a] == model.outcome[b]
        }
        Distribution::Known(_) => true,
    };
    let runs = order.chunk_by(|&a, &b| {
        can_merge(a, b)
            && model
                .groupings
                .iter()
                .all(|grouping| grouping.levels[a] == grouping.levels[b])
            && predictors.iter().all(|column| column[a] == column[b])
    });
    let (mut rows, mut outcome, mut weights) = (Vec::new(), Vec::new(), Vec::new());
    for run in runs {
        let weight: f64 = run.iter().map(|&row| model.weights[row]).sum();
        let total: f64 = run
            .iter()
            .map(|&row| model.weights[row] * model.outcome[row])
            .sum();
        rows.push(run[0]);
        outcome.push(total / weight);
        weights.push(weight);
    }

    let pick = |matrix: &MatRef<f64>| {
        Mat::from_fn(rows.len(), matrix.ncols(), |i, j| matrix[(rows[i], j)])
    };
    let copy = |grouping: &Grouping| -> (Vec<i32>, Vec<Mat<f64>>) {
        (
            rows.iter().map(|&row| grouping.levels[row]).collect(),
            grouping.terms.iter().map(pick).collect(),
        )
    };
    let copies: Vec<_> = model.groupings.iter().map(copy).collect();
    let groupings = copies
        .iter()
        .zip(model.groupings)
        .map(|((levels, terms), grouping)| Grouping {
            levels,
            count: grouping.count,
            terms: terms.iter().map(Mat::as_ref).collect(),
        });
    body(&Model {
        x: pick(&model.x).as_ref(),
        outcome: &outcome,
        weights: &weights,
        offset: &rows
            .iter()
            .map(|&row| model.offset[row])
            .collect::<Vec<f64>>(),
        groupings: &groupings.collect::<Vec<Grouping>>(),
        distribution: model.distribution,
    })
}

/// Z comes first, so that a cell's rows with equal loadings end up side by side.
fn predictors<'a>(model: &Model<'a>) -> Vec<ColRef<'a, f64>> {
    let terms = model.groupings.iter().flat_map(|grouping| &grouping.terms);
    let columns = terms.chain([&model.x]).flat_map(|matrix| matrix.col_iter());
    columns.chain([ColRef::from_slice(model.offset)]).collect()
}

fn sort_rows(model: &Model) -> Vec<usize> {
    let mut keys = predictors(model);
    keys.extend([model.outcome, model.weights].map(ColRef::from_slice));
    let mut order: Vec<usize> = (0..model.weights.len())
        .filter(|&row| model.weights[row] > 0.0)
        .collect();
    order.par_sort_unstable_by(|&a, &b| {
        let by_level = model
            .groupings
            .iter()
            .map(|grouping| grouping.levels[a].cmp(&grouping.levels[b]));
        let by_value = keys.iter().map(|key| key[a].total_cmp(&key[b]));
        by_level
            .chain(by_value)
            .find(|order| order.is_ne())
            .unwrap_or(std::cmp::Ordering::Equal)
    });
    order
}
