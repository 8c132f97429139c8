//! Closeness and betweenness of one component, from one search for each source.

use super::graph::Graph;
use super::prune::prune;
use super::search::Search;
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::tasks::map_with_scratch;

/// Sources in one task, whatever the number of threads.
const TASK_SOURCES: usize = 32;

/// A value, and its standard error from the sampling of sources.
#[derive(Clone, Copy, Default)]
pub struct Estimate {
    pub value: f64,
    pub error: f64,
}

impl Estimate {
    pub fn scaled(self, factor: f64) -> Self {
        Self {
            value: self.value * factor,
            error: self.error * factor,
        }
    }
}

/// One node's sums over the sources, other than itself, that reach it.
#[derive(Clone, Copy, Default)]
struct Sums {
    sources: f64,
    distance: [f64; 2],
    dependency: [f64; 2],
}

fn add(sums: &mut [f64; 2], terms: [f64; 2]) {
    *sums = [sums[0] + terms[0], sums[1] + terms[1]];
}

/// For each node: r² over its summed distance to the r nodes that it reaches, and its betweenness
/// over ordered pairs. `inward` lists the edges into each node, with their weights.
pub fn centrality(
    mut inward: Graph,
    symmetric: bool,
    sources: &[usize],
    betweenness: bool,
    monitor: &Monitor,
) -> Result<Vec<[Estimate; 2]>> {
    let nodes = inward.nodes();
    // Lengths in units of the shortest edge neither overflow nor vanish.
    let strongest = inward.values.iter().copied().fold(0.0, f64::max);
    inward
        .values
        .iter_mut()
        .for_each(|weight| *weight = (strongest / *weight).min(1e140));
    let equal = inward.values.iter().all(|&length| length == 1.0);
    let graph = if equal {
        inward
    } else {
        prune(inward, symmetric, sources.len(), monitor)?
    };

    let search_from = |search: &mut Search, sources: &[usize]| {
        let mut sums = vec![Sums::default(); nodes];
        for &source in sources {
            match equal {
                true => search.by_steps(&graph, source, symmetric),
                false => search.by_length(&graph, source),
            }
            if betweenness {
                search.share_paths();
            }
            let found = search.distances.iter().zip(&search.dependencies);
            for (sums, (&distance, &dependency)) in sums.iter_mut().zip(found) {
                if distance > 0.0 && distance < f64::INFINITY {
                    sums.sources += 1.0;
                    add(&mut sums.distance, [distance, distance * distance]);
                    add(&mut sums.dependency, [dependency, dependency * dependency]);
                }
            }
            monitor.advance(1)?;
        }
        Ok(sums)
    };
    // Tasks run in waves, which bounds the memory, and their sums are added in order.
    let mut totals = vec![Sums::default(); nodes];
    for wave in sources.chunks(TASK_SOURCES * 8 * rayon::current_num_threads()) {
        let tasks: Vec<_> = wave.chunks(TASK_SOURCES).collect();
        let run = |search: &mut Search, task: usize| search_from(search, tasks[task]);
        for part in map_with_scratch(tasks.len(), || Search::new(nodes), run)? {
            for (sums, part) in totals.iter_mut().zip(part) {
                sums.sources += part.sources;
                add(&mut sums.distance, part.distance);
                add(&mut sums.dependency, part.dependency);
            }
        }
    }

    let mut drawn = vec![sources.len() as f64; nodes];
    sources.iter().for_each(|&source| drawn[source] -= 1.0);
    let estimate = |node: usize| {
        let sums = totals[node];
        if !sums.dependency[0].is_finite() {
            return Err(Error::Numerical(
                "There are too many shortest paths to count.".into(),
            ));
        }
        let [closeness, betweenness] = sums.estimates(drawn[node], nodes as f64 - 1.0);
        Ok([closeness.scaled(strongest), betweenness])
    };
    (0..nodes).map(estimate).collect()
}

impl Sums {
    /// From `drawn` of the node's `others`, drawn without replacement.
    fn estimates(self, drawn: f64, others: f64) -> [Estimate; 2] {
        if self.sources == 0.0 {
            return Default::default();
        }
        let error_of_mean = |sum: f64, squares: f64| {
            let variance = (squares - sum * sum / drawn).max(0.0) / (drawn - 1.0).max(1.0);
            (variance / drawn * (1.0 - drawn / others)).sqrt()
        };
        let (reach, distance) = (self.sources / drawn, self.distance[0] / drawn);
        // The delta method: a source that reaches the node moves log closeness by
        // 2 / reach - its distance / the mean. In the sum of squares, all but one term cancel.
        let squares = self.distance[1] / (distance * distance);
        let closeness = Estimate {
            value: 1.0,
            error: error_of_mean(drawn, squares),
        };
        let [sum, squares] = self.dependency;
        let betweenness = Estimate {
            value: sum,
            error: drawn * error_of_mean(sum, squares),
        };
        [
            closeness.scaled(others * reach * reach / distance),
            betweenness.scaled(others / drawn),
        ]
    }
}
