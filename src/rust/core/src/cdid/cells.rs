//! From patient rows to the sufficient statistics of each clinic and period.

/// An empty cell has a count of zero and nothing else of meaning.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub count: f64,
    pub mean: f64,
    /// The sum of squares about the mean: exactly zero if the values are all equal.
    pub squares: f64,
}

/// `codes` count from one. A row with any other code, such as R's NA, is left out.
pub fn summarise(codes: &[i32], values: &[f64], cell_count: usize) -> Vec<Cell> {
    let mut cells = vec![Cell::default(); cell_count];
    // Sums are taken about each cell's first value, so a large mean costs no digits.
    let mut origins = vec![0.0; cell_count];
    for (&code, &value) in codes.iter().zip(values) {
        let index = (code as usize).wrapping_sub(1);
        let Some(cell) = cells.get_mut(index) else {
            continue;
        };
        if cell.count == 0.0 {
            origins[index] = value;
        }
        let offset = value - origins[index];
        cell.count += 1.0;
        cell.mean += offset;
        cell.squares += offset * offset;
    }
    for (cell, origin) in cells.iter_mut().zip(origins) {
        let offset = cell.mean / cell.count.max(1.0);
        cell.squares = (cell.squares - cell.mean * offset).max(0.0);
        cell.mean = origin + offset;
    }
    cells
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_large_mean_costs_no_digits_and_equal_values_have_no_spread() {
        let values = [1e12 + 1.0, 0.1, 1e12 + 3.0, 0.1, 5.0, 0.1];
        let cells = super::summarise(&[1, 2, 1, 2, i32::MIN, 2], &values, 3);
        let found: Vec<_> = cells.iter().map(|c| (c.count, c.mean, c.squares)).collect();
        assert_eq!(
            found,
            [(2.0, 1e12 + 2.0, 2.0), (3.0, 0.1, 0.0), (0.0, 0.0, 0.0)]
        );
    }
}
