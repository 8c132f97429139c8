//! A model's terms, and the statistics that they take from a graph.

use super::graph::Graph;
use crate::error::{Error, Result};

pub type Tie = (u32, u32);

/// Sampling keeps a few numbers for every pair of nodes, and fitting for every pair of columns.
const MOST_SAMPLED_NODES: usize = 5000;
const MOST_COLUMNS: usize = 6000;

/// A level is a position among the term's columns; a negative one counts towards none.
pub enum Term<'a> {
    Edges,
    /// Ties within a level: `width` columns, or their sum if `width` is 1.
    Match {
        level: &'a [i32],
        width: usize,
    },
    /// Ends of ties at each level.
    Factor {
        level: &'a [i32],
        width: usize,
    },
    /// The sum of a value over the ends of ties.
    Sum(&'a [f64]),
    /// The sum over ties of the absolute difference of a value, raised to a power.
    Difference {
        value: &'a [f64],
        power: f64,
    },
    /// The sum over nodes of a table's entry at the node's degree.
    Degree(&'a [f64]),
    /// The sum over ties of a table's entry at the tie's number of shared partners.
    Partners(&'a [f64]),
}

impl Term<'_> {
    fn width(&self) -> usize {
        match self {
            Self::Match { width, .. } | Self::Factor { width, .. } => *width,
            _ => 1,
        }
    }

    /// What a dyad-independent term sees of a node.
    pub(super) fn key(&self, node: usize) -> u64 {
        match self {
            Self::Match { level, .. } | Self::Factor { level, .. } => level[node] as u64,
            Self::Sum(value) | Self::Difference { value, .. } => value[node].to_bits(),
            _ => 0,
        }
    }
}

#[derive(Clone)]
pub struct Parameters {
    pub finite: Vec<f64>,
    /// A direction in which the coefficients are infinite. It decides the dyads that it touches.
    pub unbounded: Vec<f64>,
}

pub struct Model<'a> {
    pub nodes: usize,
    pub columns: usize,
    /// Each term with its first column.
    pub terms: Vec<(usize, Term<'a>)>,
}

impl<'a> Model<'a> {
    pub fn new(nodes: usize, terms: Vec<Term<'a>>) -> Self {
        let mut columns = 0;
        let place = |term: Term<'a>| {
            columns += term.width();
            (columns - term.width(), term)
        };
        let terms = terms.into_iter().map(place).collect();
        Self {
            nodes,
            columns,
            terms,
        }
    }

    pub fn dyads(&self) -> usize {
        self.nodes * self.nodes.saturating_sub(1) / 2
    }

    pub fn dependent_columns(&self) -> Vec<usize> {
        let dependent = |term: &Term| matches!(term, Term::Degree(_) | Term::Partners(_));
        let terms = self.terms.iter().filter(|(_, term)| dependent(term));
        terms.map(|(column, _)| *column).collect()
    }

    pub fn is_independent(&self) -> bool {
        self.dependent_columns().is_empty()
    }

    pub(super) fn has_partners(&self) -> bool {
        self.terms
            .iter()
            .any(|(_, term)| matches!(term, Term::Partners(_)))
    }

    pub(super) fn check_size(&self, sampled: bool) -> Result<()> {
        if sampled && self.nodes > MOST_SAMPLED_NODES {
            return Err(Error::Limit(format!(
                "Simulation and dyad-dependent terms take at most {MOST_SAMPLED_NODES} nodes, not \
                 {}. Fit parts of the network with `within`.",
                self.nodes
            )));
        }
        if self.columns > MOST_COLUMNS {
            return Err(Error::Limit(format!(
                "A model takes at most {MOST_COLUMNS} coefficients, not {}. Fit parts of the \
                 network with `within`.",
                self.columns
            )));
        }
        Ok(())
    }

    /// Visits what a tie adds to the dyad-independent columns, in increasing order of column.
    #[inline(always)]
    pub(super) fn for_each_entry(&self, i: usize, j: usize, mut visit: impl FnMut(usize, f64)) {
        for (first, term) in &self.terms {
            match *term {
                Term::Edges => visit(*first, 1.0),
                Term::Match { level, width } if level[i] == level[j] && level[i] >= 0 => {
                    visit(first + (level[i] as usize).min(width - 1), 1.0);
                }
                Term::Factor { level, .. } => {
                    let (low, high) = (level[i].min(level[j]), level[i].max(level[j]));
                    if low >= 0 && low < high {
                        visit(first + low as usize, 1.0);
                    }
                    if high >= 0 {
                        visit(first + high as usize, if low == high { 2.0 } else { 1.0 });
                    }
                }
                Term::Sum(value) => visit(*first, value[i] + value[j]),
                Term::Difference { value, power } => {
                    let gap = (value[i] - value[j]).abs();
                    visit(*first, if power == 1.0 { gap } else { gap.powf(power) });
                }
                _ => {}
            }
        }
    }

    /// The dyad-independent part of a tie's log-odds.
    #[inline(always)]
    pub(super) fn log_odds(&self, parameters: &Parameters, i: usize, j: usize) -> f64 {
        let (mut finite, mut unbounded) = (0.0, 0.0);
        self.for_each_entry(i, j, |column, x| {
            finite += x * parameters.finite[column];
            unbounded += x * parameters.unbounded[column];
        });
        if unbounded.abs() > 0.01 {
            f64::INFINITY.copysign(unbounded)
        } else {
            finite
        }
    }

    /// The statistics, with zero in the dyad-dependent columns.
    pub(super) fn independent_statistics(&self, ties: &[Tie]) -> Vec<f64> {
        let mut statistics = vec![0.0; self.columns];
        for &(i, j) in ties {
            self.for_each_entry(i as usize, j as usize, |column, x| statistics[column] += x);
        }
        statistics
    }

    /// Summed afresh each time: running totals would lose the tables' tiny entries to rounding.
    pub(super) fn statistics(&self, graph: &Graph) -> Vec<f64> {
        let ties = graph.ties();
        let mut statistics = self.independent_statistics(&ties);
        for (column, term) in &self.terms {
            statistics[*column] += match term {
                Term::Degree(table) => graph.degree.iter().map(|&d| table[d as usize]).sum(),
                Term::Partners(table) => {
                    let shared = |&(i, j): &Tie| graph.partners(j as usize)[i as usize];
                    ties.iter().map(|tie| table[shared(tie) as usize]).sum()
                }
                _ => 0.0,
            };
        }
        statistics
    }
}
