//! Nodes in groups: hospitals, regions or connected components.

use super::graph::{Columns, Graph, Sparse};

const NO_GROUP: u32 = u32::MAX;

pub struct Partition {
    /// Each group's nodes, rising.
    pub members: Vec<Vec<u32>>,
    /// Each node's group, which is past the last if it has none, and its place in that group.
    pub places: Vec<[u32; 2]>,
}

impl Partition {
    /// From each node's group, counted from 1. Anything lower is no group.
    pub fn new(groups: &[i32]) -> Self {
        let count = groups.iter().copied().fold(0, i32::max);
        let mut members = vec![Vec::new(); count as usize];
        let place = |(node, &group): (usize, &i32)| {
            if group < 1 {
                return [NO_GROUP, 0];
            }
            let members = &mut members[group as usize - 1];
            members.push(node as u32);
            [group as u32 - 1, members.len() as u32 - 1]
        };
        let places = groups.iter().enumerate().map(place).collect();
        Self { members, places }
    }

    /// The connected components of an undirected graph.
    pub fn components(graph: &Graph) -> Self {
        let mut groups = vec![0; graph.nodes()];
        let (mut count, mut unseen, mut stack) = (0, graph.nodes(), Vec::new());
        for first in 0..graph.nodes() {
            if groups[first] != 0 {
                continue;
            }
            (count, unseen) = (count + 1, unseen - 1);
            groups[first] = count;
            stack.push(first as u32);
            while let Some(node) = stack.pop().filter(|_| unseen > 0) {
                for &other in graph.neighbours(node as usize) {
                    if groups[other as usize] == 0 {
                        groups[other as usize] = count;
                        unseen -= 1;
                        stack.push(other);
                    }
                }
            }
        }
        Self::new(&groups)
    }

    /// The number of nodes in the largest group.
    pub fn largest(&self) -> usize {
        self.members.iter().map(Vec::len).max().unwrap_or(0)
    }
}

/// The rows and columns of one group.
pub struct Block {
    starts: Vec<i32>,
    columns: Columns,
}

impl Block {
    pub fn new(matrix: Sparse, groups: &Partition, group: usize) -> Self {
        let (mut starts, mut columns) = (vec![0], Columns::default());
        for &node in &groups.members[group] {
            let (rows, weights) = matrix.column(node as usize);
            for (&row, &weight) in rows.iter().zip(weights) {
                let [other, place] = groups.places[row as usize];
                if other as usize == group {
                    columns.push(place, weight);
                }
            }
            starts.push(columns.rows.len() as i32);
        }
        Self { starts, columns }
    }

    pub fn view(&self) -> Sparse<'_> {
        Sparse {
            starts: &self.starts,
            rows: &self.columns.rows,
            weights: &self.columns.weights,
        }
    }
}
