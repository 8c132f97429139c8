//! The exact estimate of the dyad-independent terms: a logistic regression over kinds of dyad.

use std::collections::HashMap;

use faer::Mat;

use super::information::Information;
use super::model::{Model, Parameters, Term, Tie};
use super::{Fit, dot, moved};
use crate::error::{Error, Result};
use crate::monitor::Monitor;

const MOST_KINDS: usize = 30_000;
const MOST_ITERATIONS: usize = 200;
/// Newton's method stops when its step is this short, in squared standard errors.
const TOLERANCE: f64 = 1e-10;
/// Dyads of a kind that expects fewer ties or gaps than this may be certain in the limit.
const CERTAIN: f64 = 1e-6;

/// Nodes that no term tells apart are one kind, so the cost follows the kinds, not the nodes.
struct Regression<'a> {
    model: &'a Model<'a>,
    /// One node of each kind, and the number of them.
    kinds: Vec<(usize, f64)>,
    observed: Vec<f64>,
    monitor: &'a Monitor,
}

struct Point {
    parameters: Parameters,
    log_likelihood: f64,
    score: Vec<f64>,
    /// Lower triangle.
    information: Mat<f64>,
    /// The fewest ties or gaps that any kind of dyad expects.
    least_expected: f64,
}

impl Regression<'_> {
    /// The information leaves out the kinds of dyad that expect less than `certain`.
    fn evaluate(&self, parameters: Parameters, certain: f64) -> Result<Point> {
        let size = self.model.columns;
        let mut point = Point {
            log_likelihood: dot(&parameters.finite, &self.observed),
            parameters,
            score: self.observed.clone(),
            information: Mat::zeros(size, size),
            least_expected: f64::INFINITY,
        };
        let mut entries = Vec::new();
        for (position, &(i, count_i)) in self.kinds.iter().enumerate() {
            self.monitor.check()?;
            let mut log_normaliser = 0.0;
            for &(j, count_j) in &self.kinds[position..] {
                let dyads = count_i
                    * if i == j {
                        (count_i - 1.0) / 2.0
                    } else {
                        count_j
                    };
                if dyads == 0.0 {
                    continue;
                }
                entries.clear();
                self.model
                    .for_each_entry(i, j, |column, x| entries.push((column, x)));
                let finite = entries
                    .iter()
                    .map(|&(c, x)| x * point.parameters.finite[c])
                    .sum();
                let log_odds = self.model.log_odds(&point.parameters, i, j);
                let odds = (-log_odds.abs()).exp();
                let rarer = odds / (1.0 + odds);
                let (chance, level) = if log_odds > 0.0 {
                    (1.0 - rarer, finite)
                } else {
                    (rarer, 0.0)
                };
                log_normaliser += dyads * (level + odds.ln_1p());
                point.least_expected = point.least_expected.min(dyads * rarer);
                let weight = if dyads * rarer < certain {
                    0.0
                } else {
                    dyads * rarer * (1.0 - rarer)
                };
                for (k, &(column, x)) in entries.iter().enumerate() {
                    point.score[column] -= dyads * chance * x;
                    let below = point.information.col_as_slice_mut(column);
                    entries[k..]
                        .iter()
                        .for_each(|&(row, y)| below[row] += weight * x * y);
                }
            }
            point.log_likelihood -= log_normaliser;
        }
        Ok(point)
    }

    fn maximise(&self, mut point: Point) -> Result<Point> {
        for _ in 0..MOST_ITERATIONS {
            let step = Information::new(&point.information)?.solve(&point.score);
            let done = dot(&step, &point.score) < TOLERANCE;
            let floor = point.log_likelihood - 1e-10 * (1.0 + point.log_likelihood.abs());
            for halvings in 0..50 {
                let parameters = Parameters {
                    finite: moved(&point.parameters.finite, 0.5f64.powi(halvings), &step),
                    unbounded: point.parameters.unbounded.clone(),
                };
                let next = self.evaluate(parameters, 0.0)?;
                // Landing far out on a flat tail would leave no information to come back by.
                let overshot = dot(&step, &next.score) < -dot(&step, &point.score);
                if done || (next.log_likelihood >= floor && !overshot) {
                    point = next;
                    break;
                }
            }
            if done {
                return Ok(point);
            }
        }
        Err(Error::Numerical(
            "The dyad-independent terms did not converge.".into(),
        ))
    }
}

pub fn fit(model: &Model, ties: &[Tie], monitor: &Monitor) -> Result<Fit> {
    model.check_size(!model.is_independent())?;
    let observed = model.independent_statistics(ties);
    let regression = Regression {
        model,
        kinds: node_kinds(model)?,
        observed,
        monitor,
    };
    let mut start = Parameters {
        finite: vec![0.0; model.columns],
        unbounded: vec![0.0; model.columns],
    };
    if let Some((edges, _)) = model
        .terms
        .iter()
        .find(|(_, term)| matches!(term, Term::Edges))
    {
        let gaps = model.dyads() - ties.len();
        start.finite[*edges] = ((ties.len() as f64 + 0.5) / (gaps as f64 + 0.5)).ln();
    }
    let start = regression.evaluate(start, 0.0)?;
    let unidentified = null_directions(&start.information)?;
    let mut point = regression.maximise(start)?;

    // Where estimates are infinite, the dyads left uncertain say nothing about some directions.
    // Those directions go to their limit, and the rest are fitted to the uncertain dyads.
    let mut unknown = vec![false; model.columns];
    if point.least_expected < CERTAIN {
        let uncertain = regression.evaluate(point.parameters, CERTAIN)?;
        let Parameters {
            finite,
            mut unbounded,
        } = uncertain.parameters;
        for (column, direction) in null_directions(&uncertain.information)? {
            unbounded = moved(&unbounded, finite[column], &direction);
            unknown
                .iter_mut()
                .zip(&direction)
                .for_each(|(flag, x)| *flag |= *x != 0.0);
        }
        let finite = moved(&finite, -1.0, &unbounded);
        point = regression.maximise(regression.evaluate(Parameters { finite, unbounded }, 0.0)?)?;
    }
    let report = |column: usize| {
        if unidentified
            .iter()
            .any(|(_, direction)| direction[column] != 0.0)
        {
            f64::NAN
        } else if unknown[column] {
            f64::INFINITY * point.parameters.unbounded[column]
        } else {
            point.parameters.finite[column]
        }
    };
    let information = Information::new(&point.information)?;
    Ok(Fit {
        coefficients: (0..model.columns).map(report).collect(),
        covariance: information.inverse(),
        estimated: (0..model.columns)
            .filter(|c| !information.redundant.contains(c))
            .collect(),
        observed: regression.observed,
        log_likelihood: point.log_likelihood,
        parameters: point.parameters,
        record: None,
    })
}

fn null_directions(matrix: &Mat<f64>) -> Result<Vec<(usize, Vec<f64>)>> {
    let information = Information::new(matrix)?;
    let direction = |&column: &usize| (column, information.null_direction(matrix, column));
    Ok(information.redundant.iter().map(direction).collect())
}

fn node_kinds(model: &Model) -> Result<Vec<(usize, f64)>> {
    let mut kinds = Vec::new();
    let mut positions = HashMap::new();
    for node in 0..model.nodes {
        let key: Vec<u64> = model.terms.iter().map(|(_, term)| term.key(node)).collect();
        let position = *positions.entry(key).or_insert(kinds.len());
        if position == kinds.len() {
            kinds.push((node, 0.0));
        }
        kinds[position].1 += 1.0;
    }
    if kinds.len() > MOST_KINDS {
        return Err(Error::Limit(format!(
            "A model takes at most {MOST_KINDS} distinct combinations of node attributes, not {}. \
             Round continuous attributes, or use `within`.",
            kinds.len()
        )));
    }
    Ok(kinds)
}
