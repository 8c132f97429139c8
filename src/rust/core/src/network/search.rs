//! All shortest paths from one source, and each node's share of them (Brandes, 2001).

use super::graph::Graph;
use super::heap::Heap;
use super::queue::{Queue, Ring};

/// Path lengths this close, relative to their size, are equal: 1/10 + 1/15 ties with 1/6.
const TIE: f64 = 1e-10;
const UNSEEN: u32 = u32::MAX;

/// The graph's values are lengths of at least 1. Results are valid for the nodes in `reached`.
pub struct Search {
    pub distances: Vec<f64>,
    /// The source first.
    pub reached: Vec<u32>,
    /// For each node, the sum over targets of the share of shortest paths through it.
    pub dependencies: Vec<f64>,
    /// The first `arc_count` are the steps of the shortest paths, each after all that lead to it.
    arcs: Vec<[u32; 2]>,
    arc_count: usize,
    /// The length of the path that each candidate arc ends.
    arc_distances: Vec<f64>,
    paths: Vec<f64>,
    levels: Vec<u32>,
    queue: Option<Queues>,
}

enum Queues {
    Ring(Ring),
    Heap(Heap),
}

impl Search {
    pub fn new(nodes: usize) -> Self {
        Self {
            distances: vec![f64::INFINITY; nodes],
            reached: Vec::new(),
            dependencies: vec![0.0; nodes],
            arcs: Vec::new(),
            arc_count: 0,
            arc_distances: Vec::new(),
            paths: vec![0.0; nodes],
            levels: vec![UNSEEN; nodes],
            queue: None,
        }
    }

    fn restart(&mut self, source: usize) {
        self.distances.fill(f64::INFINITY);
        self.distances[source] = 0.0;
        self.reached.clear();
    }

    /// Dijkstra's search. Every call must be on the same graph.
    pub fn by_length(&mut self, graph: &Graph, source: usize) {
        let heap = || Queues::Heap(Heap::new(graph.nodes()));
        let choose = || Ring::new(graph).map_or_else(heap, Queues::Ring);
        let mut queue = self.queue.take().unwrap_or_else(choose);
        match &mut queue {
            Queues::Ring(ring) => self.settle(graph, source, ring),
            Queues::Heap(heap) => self.settle(graph, source, heap),
        }
        self.queue = Some(queue);
    }

    fn settle(&mut self, graph: &Graph, source: usize, queue: &mut impl Queue) {
        self.restart(source);
        self.arcs.clear();
        self.arc_distances.clear();
        let distances = self.distances.as_mut_slice();
        queue.lower(source, 0.0);
        while let Some(node) = queue.pop() {
            self.reached.push(node as u32);
            let start = distances[node];
            for (target, length) in graph.edges(node) {
                let distance = start + length;
                if distance * (1.0 - TIE) <= distances[target] {
                    if distance < distances[target] {
                        distances[target] = distance;
                        queue.lower(target, distance);
                    } else if !queue.holds(target) {
                        continue;
                    }
                    self.arcs.push([node as u32, target as u32]);
                    self.arc_distances.push(distance);
                }
            }
        }
        let mut kept = 0;
        for (candidate, distance) in self.arc_distances.iter().enumerate() {
            let arc = self.arcs[candidate];
            self.arcs[kept] = arc;
            kept += usize::from(distance * (1.0 - TIE) <= distances[arc[1] as usize]);
        }
        self.arc_count = kept;
    }

    /// A breadth-first search, for a graph whose edges all have length 1. In a `symmetric`
    /// graph, a level is found from the unseen nodes whenever they have fewer edges.
    pub fn by_steps(&mut self, graph: &Graph, source: usize, symmetric: bool) {
        let nodes = graph.nodes();
        self.restart(source);
        self.levels.fill(UNSEEN);
        self.levels[source] = 0;
        // One spare place each, because entries are written first and counted only if wanted.
        self.reached.resize(nodes + 1, source as u32);
        self.arcs.resize(
            graph.targets.len() / (1 + usize::from(symmetric)) + 1,
            [0; 2],
        );
        let (levels, queue, arcs) = (
            &mut self.levels[..],
            &mut self.reached[..],
            &mut self.arcs[..],
        );
        let (mut front, mut arc_count, mut unseen_edges) = (0..1, 0, graph.targets.len());
        for level in 1.. {
            let mut front_edges = 0;
            for &node in &queue[front.clone()] {
                self.distances[node as usize] = (level - 1) as f64;
                front_edges += graph.neighbours(node as usize).len();
            }
            unseen_edges -= front_edges;
            let mut end = front.end;
            if front.is_empty() || end == nodes {
                break;
            } else if symmetric && unseen_edges + nodes < front_edges {
                for node in 0..nodes {
                    if levels[node] != UNSEEN {
                        continue;
                    }
                    let before = arc_count;
                    for &from in graph.neighbours(node) {
                        arcs[arc_count] = [from, node as u32];
                        arc_count += usize::from(levels[from as usize] == level - 1);
                    }
                    if arc_count > before {
                        (levels[node], queue[end]) = (level, node as u32);
                        end += 1;
                    }
                }
            } else {
                for place in front.clone() {
                    let node = queue[place];
                    for &target in graph.neighbours(node as usize) {
                        let seen = levels[target as usize];
                        levels[target as usize] = seen.min(level);
                        (queue[end], arcs[arc_count]) = (target, [node, target]);
                        end += usize::from(seen == UNSEEN);
                        arc_count += usize::from(seen >= level);
                    }
                }
            }
            front = front.end..end;
        }
        self.reached.truncate(front.end);
        self.arc_count = arc_count;
    }

    /// Fills `dependencies` from the last search.
    pub fn share_paths(&mut self) {
        let (paths, sums) = (&mut self.paths[..], &mut self.dependencies[..]);
        let (arcs, source) = (&self.arcs[..self.arc_count], self.reached[0] as usize);
        paths.fill(0.0);
        paths[source] = 1.0;
        for &[from, to] in arcs {
            paths[to as usize] += paths[from as usize];
        }
        // A node's dependency is its number of paths times the sum, over the next nodes, of
        // (1 + dependency) / paths. The arcs then need only additions.
        paths.iter_mut().for_each(|count| *count = 1.0 / *count);
        sums.fill(0.0);
        for &[from, to] in arcs.iter().rev() {
            sums[from as usize] += sums[to as usize] + paths[to as usize];
        }
        sums.iter_mut()
            .zip(paths)
            .for_each(|(sum, inverse)| *sum /= *inverse);
        sums[source] = 0.0;
    }
}
