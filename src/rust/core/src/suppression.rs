//! Which figures of a table to hide, so that its totals reveal no small count.
//!
//! A small cell is safe once some other table agrees with every figure shown, and has that cell at
//! the threshold. Such a table is reached by moves that add and subtract at alternate corners of
//! a box (the hypercube method). Every figure that a move changes is hidden.

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::monitor::Monitor;

/// Partners are sought this far along a line: first nearby, and further before anything is hidden.
const REACH: [usize; 2] = [32, 1024];

/// The cells that are not zero. All numbers of figures count from 0.
pub struct Table<'a> {
    /// For each cell, its place in each dimension. Related places are close.
    pub places: Vec<&'a [i32]>,
    /// For each cell, its own figure and then the totals that include it.
    pub figures: Vec<&'a [i32]>,
    pub values: &'a [f64],
    /// What it costs to hide each figure.
    pub costs: &'a [f64],
    pub threshold: f64,
    /// The least that a reader knows a hidden cell to be.
    pub floor: f64,
}

/// Cells, and whether each rises or falls.
type Corners = Vec<(usize, i32)>;

struct Search<'a> {
    table: &'a Table<'a>,
    cell_at: FxHashMap<&'a [i32], usize>,
    /// For each dimension: the cells in order of their lines, and each cell's position there.
    lines: Vec<(Vec<usize>, Vec<usize>)>,
    hidden: Vec<bool>,
    /// What the moves for the current cell have taken from other figures.
    taken: FxHashMap<i32, f64>,
    /// All zero between uses.
    changes: Vec<i32>,
}

/// Whether each figure is hidden.
pub fn suppress(table: &Table, monitor: &Monitor) -> Result<Vec<bool>> {
    let cells = table.places.len();
    let lines = |dimension: usize| {
        let mut order: Vec<usize> = (0..cells).collect();
        order.sort_by_key(|&cell| (table.line(cell, dimension), table.places[cell][dimension]));
        let mut positions = vec![0; cells];
        order
            .iter()
            .enumerate()
            .for_each(|(position, &cell)| positions[cell] = position);
        (order, positions)
    };
    let mut search = Search {
        table,
        cell_at: table.places.iter().copied().zip(0..).collect(),
        lines: (0..table.places.first().map_or(0, |place| place.len()))
            .map(lines)
            .collect(),
        hidden: table
            .values
            .iter()
            .map(|&value| value > 0.0 && value < table.threshold)
            .collect(),
        taken: FxHashMap::default(),
        changes: vec![0; table.values.len()],
    };
    let mut small: Vec<usize> = (0..cells)
        .filter(|&cell| table.value(cell) < table.threshold)
        .collect();
    // The smallest need most, and what is hidden for them often serves the rest.
    small.sort_by_key(|&cell| (table.value(cell) as u64, table.places[cell]));
    let mut safe = vec![false; table.values.len()];
    monitor.begin("Protecting small cells", small.len());
    for cell in small {
        if !std::mem::replace(&mut safe[table.figures[cell][0] as usize], true) {
            search.protect(cell);
        }
        monitor.advance(1)?;
    }
    Ok(search.hidden)
}

impl Table<'_> {
    fn value(&self, cell: usize) -> f64 {
        self.values[self.figures[cell][0] as usize]
    }

    /// A cell's place in the other dimensions.
    fn line(&self, cell: usize, dimension: usize) -> (&[i32], &[i32]) {
        (
            &self.places[cell][..dimension],
            &self.places[cell][dimension + 1..],
        )
    }
}

impl Search<'_> {
    fn protect(&mut self, cell: usize) {
        self.taken.clear();
        let mut need = self.table.threshold - self.table.value(cell);
        let mut priced = Vec::new();
        for reach in REACH {
            let partners: Vec<_> = (0..self.lines.len())
                .map(|d| self.partners(cell, d, reach, need))
                .collect();
            priced.clear();
            for choice in 0..partners.iter().map(|found| found.len() + 1).product() {
                let Some(corners) = self.corners(cell, &partners, choice) else {
                    continue;
                };
                if self.cost(&corners) > 0.0 {
                    priced.push(corners);
                    continue;
                }
                need -= self.apply(&corners, need);
                if need <= 0.0 {
                    return;
                }
            }
        }
        // The move with no partner raises the cell and all its totals, so it never runs out.
        while need > 0.0 {
            let mut best = (f64::INFINITY, &priced[0]);
            for corners in &priced {
                let price = self.cost(corners) / self.room(corners, need);
                best = if price < best.0 {
                    (price, corners)
                } else {
                    best
                };
            }
            need -= self.apply(best.1, need);
        }
    }

    /// The places of the most promising cells on one line: some hidden, and some shown.
    fn partners(&self, cell: usize, dimension: usize, reach: usize, need: f64) -> Vec<i32> {
        let (table, (order, positions)) = (self.table, &self.lines[dimension]);
        let (at, line) = (positions[cell], table.line(cell, dimension));
        let on_line = |other: &&usize| table.line(**other, dimension) == line;
        let before = order[..at].iter().rev().take(reach).take_while(on_line);
        let after = order[at + 1..].iter().take(reach).take_while(on_line);
        let mut ranked = [Vec::new(), Vec::new()];
        for &other in before.chain(after) {
            let (figures, value) = (table.figures[other], table.value(other));
            let apart = figures
                .iter()
                .zip(table.figures[cell])
                .filter(|(a, b)| a != b)
                .count();
            let lacking = (need + table.floor - value).max(0.0);
            if value > table.floor {
                let rank = (
                    apart,
                    lacking as u64,
                    value as u64,
                    table.places[other][dimension],
                );
                ranked[usize::from(!self.hidden[figures[0] as usize])].push(rank);
            }
        }
        let count = [32, 12, 4, 2]
            .get(self.lines.len() - 1)
            .copied()
            .unwrap_or(1);
        for ranked in &mut ranked {
            if ranked.len() > count {
                ranked.select_nth_unstable(count);
                ranked.truncate(count);
            }
            ranked.sort_unstable();
        }
        ranked.iter().flatten().map(|rank| rank.3).collect()
    }

    /// The box that `choice` numbers: in each dimension, a partner or none. Its corners must exist.
    fn corners(&self, cell: usize, partners: &[Vec<i32>], mut choice: usize) -> Option<Corners> {
        let (mut corners, mut place) = (vec![(cell, 1)], Vec::new());
        for (dimension, partners) in partners.iter().enumerate() {
            if let Some(&partner) = partners.get(choice % (partners.len() + 1)) {
                for corner in 0..corners.len() {
                    let (cell, sign) = corners[corner];
                    self.table.places[cell].clone_into(&mut place);
                    place[dimension] = partner;
                    corners.push((*self.cell_at.get(&place[..])?, -sign));
                }
            }
            choice /= partners.len() + 1;
        }
        Some(corners)
    }

    /// How far the move can go, up to `need`.
    fn room(&self, corners: &Corners, need: f64) -> f64 {
        let left = |cell: usize| {
            let taken = self.taken.get(&self.table.figures[cell][0]).unwrap_or(&0.0);
            self.table.value(cell) - self.table.floor - taken
        };
        corners
            .iter()
            .filter(|corner| corner.1 < 0)
            .map(|corner| left(corner.0))
            .fold(need, f64::min)
    }

    fn for_each_changed(&mut self, corners: &Corners, mut visit: impl FnMut(usize, &mut bool)) {
        let figures = |cell: usize| {
            self.table.figures[cell]
                .iter()
                .map(|&figure| figure as usize)
        };
        for &(cell, sign) in corners {
            figures(cell).for_each(|figure| self.changes[figure] += sign);
        }
        for figure in corners.iter().flat_map(|corner| figures(corner.0)) {
            if std::mem::take(&mut self.changes[figure]) != 0 {
                visit(figure, &mut self.hidden[figure]);
            }
        }
    }

    fn cost(&mut self, corners: &Corners) -> f64 {
        let (costs, mut cost) = (self.table.costs, 0.0);
        self.for_each_changed(corners, |figure, hidden| {
            cost += if *hidden { 0.0 } else { costs[figure] }
        });
        cost
    }

    /// Makes the move, and says how far it went.
    fn apply(&mut self, corners: &Corners, need: f64) -> f64 {
        let step = self.room(corners, need);
        self.for_each_changed(corners, |_, hidden| *hidden = true);
        for &(cell, _) in corners.iter().filter(|corner| corner.1 < 0) {
            *self.taken.entry(self.table.figures[cell][0]).or_default() += step;
        }
        step
    }
}
