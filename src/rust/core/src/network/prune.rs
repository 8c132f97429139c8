//! Drops edges that lie on no shortest path. With lengths 1 / weight, that is most of them.

use rayon::prelude::*;

use super::graph::Graph;
use super::search::Search;
use crate::error::Result;
use crate::monitor::Monitor;
use crate::tasks::map_with_scratch;

/// Far above rounding, so that an edge that ties with a detour stays.
const MARGIN: f64 = 1e-7;
const LANES: usize = 8;
const MOST_HUBS: usize = 64;
/// A search spends about as long on one node as on this many edges.
const NODE_COST: usize = 30;

/// Removes edges that are longer than a detour through a hub, in rounds of more and more hubs,
/// for as long as that saves time over `searches` searches.
pub fn prune(
    mut graph: Graph,
    symmetric: bool,
    searches: usize,
    monitor: &Monitor,
) -> Result<Graph> {
    let nodes = graph.nodes();
    if graph.targets.len() < 8 * nodes || searches < 8 * LANES {
        return Ok(graph);
    }
    let strength = |node| graph.weights(node).iter().map(|length| 1.0 / length).sum();
    let strengths: Vec<f64> = (0..nodes).into_par_iter().map(strength).collect();
    let mut hubs: Vec<usize> = (0..nodes).collect();
    hubs.sort_by(|&a, &b| strengths[b].total_cmp(&strengths[a]));

    let (mut used, mut count) = (0, LANES);
    while used + count <= searches / 4 {
        let round = &hubs[used..used + count];
        let from_hubs = distances(&graph, round, monitor)?;
        let to_hubs = match symmetric {
            true => None,
            false => Some(distances(&graph.reversed(), round, monitor)?),
        };
        let before = graph.targets.len();
        graph = without_long_edges(&graph, to_hubs.as_ref().unwrap_or(&from_hubs), &from_hubs);
        let cost = count * (graph.targets.len() + NODE_COST * nodes);
        if (before - graph.targets.len()) * searches < 4 * cost {
            break;
        }
        (used, count) = (used + count, (2 * count).min(MOST_HUBS));
    }
    Ok(graph)
}

/// For each node in turn, its distances from the hubs.
fn distances(graph: &Graph, hubs: &[usize], monitor: &Monitor) -> Result<Vec<f64>> {
    let by_hub = map_with_scratch(
        hubs.len(),
        || Search::new(graph.nodes()),
        |search, hub| {
            search.by_length(graph, hubs[hub]);
            monitor.check().map(|()| search.distances.clone())
        },
    )?;
    Ok((0..graph.nodes())
        .flat_map(|node| by_hub.iter().map(move |hub| hub[node]))
        .collect())
}

fn without_long_edges(graph: &Graph, to_hubs: &[f64], from_hubs: &[f64]) -> Graph {
    let hubs = to_hubs.len() / graph.nodes();
    let kept = |node: usize| {
        let first = to_hubs[node * hubs..][..hubs].as_chunks::<LANES>().0;
        let needed = |&(target, length): &(usize, f64)| {
            let second = from_hubs[target * hubs..][..hubs].as_chunks::<LANES>().0;
            let limit = length * (1.0 - MARGIN);
            let shorter = |(a, b): (&[f64; LANES], &[f64; LANES])| {
                (0..LANES).fold(false, |found, hub| found | (a[hub] + b[hub] < limit))
            };
            !first.iter().zip(second).any(shorter)
        };
        graph.edges(node).filter(needed).collect()
    };
    let rows: Vec<Vec<_>> = (0..graph.nodes()).into_par_iter().map(kept).collect();
    let mut pruned = Graph::default();
    rows.into_iter()
        .for_each(|edges| pruned.push(edges.into_iter()));
    pruned
}
