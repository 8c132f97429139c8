//! The measures of every node, within groups.

use rayon::prelude::*;

use super::clustering::clustering;
use super::components::{add_eigenvector, add_paths};
use super::graph::{Graph, Sparse};
use super::partition::{Block, Partition};
use crate::error::Result;
use crate::monitor::Monitor;

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Degree,
    Strength,
    Closeness,
    ClosenessError,
    Betweenness,
    BetweennessError,
    Eigenvector,
    Clustering,
    ComponentSize,
}

use Measure::*;

pub(super) type Row = [f64; ComponentSize as usize + 1];

pub struct Request {
    pub measures: Vec<Measure>,
    pub normalized: bool,
    /// The most sources to search from in one component.
    pub samples: usize,
    pub seed: u64,
}

impl Request {
    pub(super) fn wants(&self, measures: &[Measure]) -> bool {
        measures
            .iter()
            .any(|measure| self.measures.contains(measure))
    }
}

/// One period.
pub struct Layer<'a> {
    /// The upper triangle, with any directions dropped.
    pub ties: Sparse<'a>,
    /// If directions count: the edge from each row to each column.
    pub arcs: Option<Sparse<'a>>,
    pub groups: Partition,
}

/// A column for each measure asked for, over the nodes of all layers. A node in no group has NaN.
pub fn measure(layers: &[Layer], request: &Request, monitor: &Monitor) -> Result<Vec<Vec<f64>>> {
    let groups = layers.iter().flat_map(|layer| &layer.groups.members);
    monitor.begin(
        "Measuring",
        groups
            .map(|members| members.len().min(request.samples))
            .sum(),
    );
    let measure_layer = |layer: &Layer| {
        let measure = |(group, members): (usize, &Vec<u32>)| {
            if members.len() == layer.ties.nodes() {
                return measure_group(layer.ties, layer.arcs, request, monitor);
            }
            let restrict = |matrix: Sparse| Block::new(matrix, &layer.groups, group);
            let (ties, arcs) = (restrict(layer.ties), layer.arcs.map(restrict));
            measure_group(
                ties.view(),
                arcs.as_ref().map(|arcs| arcs.view()),
                request,
                monitor,
            )
        };
        let groups = layer.groups.members.par_iter().enumerate().with_max_len(1);
        groups.map(measure).collect::<Result<Vec<_>>>()
    };
    let results: Vec<_> = layers
        .par_iter()
        .map(measure_layer)
        .collect::<Result<_>>()?;
    let column = |&measure: &Measure| {
        let values = layers.iter().zip(&results).flat_map(|(layer, rows)| {
            layer.groups.places.iter().map(move |&[group, place]| {
                let rows = rows.get(group as usize);
                rows.map_or(f64::NAN, |rows| rows[place as usize][measure as usize])
            })
        });
        values.collect()
    };
    Ok(request.measures.iter().map(column).collect())
}

fn measure_group(
    ties: Sparse,
    arcs: Option<Sparse>,
    request: &Request,
    monitor: &Monitor,
) -> Result<Vec<Row>> {
    monitor.check()?;
    let mut rows = vec![Row::default(); ties.nodes()];
    if request.wants(&[Degree, Strength]) {
        add_degrees(arcs.unwrap_or(ties), arcs.is_none(), &mut rows);
    }
    if !request.wants(&[
        Closeness,
        Betweenness,
        Eigenvector,
        Clustering,
        ComponentSize,
    ]) {
        return Ok(rows);
    }
    let graph = Graph::undirected(ties);
    if request.wants(&[Clustering]) {
        let values = clustering(&graph, monitor)?;
        rows.iter_mut()
            .zip(values)
            .for_each(|(row, value)| row[Clustering as usize] = value);
    }
    let components = Partition::components(&graph);
    for (row, [component, _]) in rows.iter_mut().zip(&components.places) {
        row[ComponentSize as usize] = components.members[*component as usize].len() as f64;
    }
    if request.wants(&[Eigenvector]) {
        add_eigenvector(&graph, &components, &mut rows, monitor)?;
    }
    if request.wants(&[Closeness, Betweenness]) {
        let inward = arcs.map_or(graph, |arcs| Graph::inward(arcs));
        add_paths(
            &inward,
            arcs.is_none(),
            &components,
            request,
            &mut rows,
            monitor,
        )?;
    }
    Ok(rows)
}

fn add_degrees(matrix: Sparse, symmetric: bool, rows: &mut [Row]) {
    let mut sums = vec![[0.0; 2]; rows.len()];
    for node in 0..rows.len() {
        let (others, weights) = matrix.column(node);
        let mut strength = 0.0;
        for (&other, &weight) in others.iter().zip(weights) {
            let sums = &mut sums[other as usize];
            *sums = [sums[0] + 1.0, sums[1] + weight];
            strength += weight;
        }
        if symmetric {
            sums[node] = [
                sums[node][0] + others.len() as f64,
                sums[node][1] + strength,
            ];
        }
    }
    for (row, sums) in rows.iter_mut().zip(sums) {
        [row[Degree as usize], row[Strength as usize]] = sums;
    }
}
