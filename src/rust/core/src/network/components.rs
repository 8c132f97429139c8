//! Eigenvector, closeness and betweenness when a graph has several components.

use std::borrow::Cow;

use rayon::prelude::*;

use super::centrality::{Estimate, centrality};
use super::eigenvector::leading;
use super::graph::Graph;
use super::measures::{Measure::*, Request, Row};
use super::partition::Partition;
use crate::error::Result;
use crate::monitor::Monitor;
use crate::random::stream;

fn component<'a>(graph: &'a Graph, components: &Partition, index: usize) -> Cow<'a, Graph> {
    if components.members.len() == 1 {
        return Cow::Borrowed(graph);
    }
    let mut part = Graph::default();
    for &node in &components.members[index] {
        let edges = graph.edges(node as usize);
        part.push(edges.map(|(other, weight)| (components.places[other][1] as usize, weight)));
    }
    Cow::Owned(part)
}

/// The eigenvector of the component with most nodes, and 0 elsewhere. Among components of that
/// size, those with the largest eigenvalue have one.
pub fn add_eigenvector(
    graph: &Graph,
    components: &Partition,
    rows: &mut [Row],
    monitor: &Monitor,
) -> Result<()> {
    let size = components.largest().max(2);
    let members = components.members.iter().enumerate();
    let solve = |(index, members)| {
        Ok((
            members,
            leading(&component(graph, components, index), monitor)?,
        ))
    };
    let largest = members.filter(|(_, members)| members.len() == size);
    let solved: Vec<(&Vec<u32>, _)> = largest.map(solve).collect::<Result<_>>()?;
    let top = solved
        .iter()
        .fold(0.0, |top: f64, (_, (value, _))| top.max(*value));
    for (members, (value, vector)) in solved {
        if value >= top * (1.0 - 1e-10) {
            for (&node, entry) in members.iter().zip(vector) {
                rows[node as usize][Eigenvector as usize] = entry;
            }
        }
    }
    Ok(())
}

/// Closeness is the usual one in the largest component, and is scaled down in the others.
pub fn add_paths(
    inward: &Graph,
    symmetric: bool,
    components: &Partition,
    request: &Request,
    rows: &mut [Row],
    monitor: &Monitor,
) -> Result<()> {
    let search = |(index, members): (usize, &Vec<u32>)| {
        let nodes = members.len();
        if nodes == 1 {
            return monitor.advance(1).map(|()| vec![Default::default()]);
        }
        let sources = if nodes <= request.samples {
            (0..nodes).collect()
        } else {
            let mut stream = stream(request.seed, members[0].into());
            rand::seq::index::sample(&mut stream, nodes, request.samples).into_vec()
        };
        let graph = component(inward, components, index).into_owned();
        centrality(
            graph,
            symmetric,
            &sources,
            request.wants(&[Betweenness]),
            monitor,
        )
    };
    let parts = components.members.par_iter().enumerate().map(search);
    let parts: Vec<Vec<[Estimate; 2]>> = parts.collect::<Result<_>>()?;

    let highest = |part: &Vec<[Estimate; 2]>| part.iter().fold(0.0, |top, x| x[0].value.max(top));
    let size = components.largest();
    let top = parts
        .iter()
        .filter(|part| part.len() == size)
        .map(highest)
        .fold(0.0, f64::max);
    let others = (rows.len() as f64 - 1.0).max(1.0);
    let per_pair = match (request.normalized, symmetric) {
        (true, _) => 1.0 / (others * (others - 1.0)).max(1.0),
        (false, true) => 0.5,
        (false, false) => 1.0,
    };
    for (part, members) in parts
        .iter()
        .zip(&components.members)
        .filter(|(part, _)| part.len() > 1)
    {
        // However strong its ties, a component's top closeness is held to its share of the nodes.
        let ceiling = top * (part.len() - 1) as f64 / (size - 1) as f64;
        let shrink = if part.len() < size {
            (ceiling / highest(part)).min(1.0)
        } else {
            1.0
        };
        for ([closeness, betweenness], &node) in part.iter().zip(members) {
            let (close, between) = (
                closeness.scaled(shrink / (size - 1) as f64),
                betweenness.scaled(per_pair),
            );
            let values = [close.value, close.error, between.value, between.error];
            rows[node as usize][Closeness as usize..=BetweennessError as usize]
                .copy_from_slice(&values);
        }
    }
    Ok(())
}
