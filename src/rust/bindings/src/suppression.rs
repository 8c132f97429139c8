//! Small cells.

use carenet_core::suppression::{Table, suppress};
use extendr_api::prelude::*;

use crate::bridge::{guard, run};
use crate::vectors::{copy, integers};

// `places` and `figures` are matrices with a column for each cell.
#[extendr]
fn rs_suppress(args: Robj) -> Robj {
    guard(args, |args| {
        let cells = args.count("cells")?;
        let columns = |name| {
            let matrix = args.integers(name)?;
            let rows = matrix.len() / cells.max(1);
            Ok((0..cells)
                .map(|cell| &matrix[cell * rows..][..rows])
                .collect())
        };
        let table = Table {
            places: columns("places")?,
            figures: columns("figures")?,
            values: args.doubles("values")?,
            costs: args.doubles("costs")?,
            threshold: args.number("threshold")?,
            floor: args.number("floor")?,
        };
        let hidden = run(args, |monitor| suppress(&table, monitor))?;
        Ok(copy(
            integers,
            &hidden.into_iter().map(i32::from).collect::<Vec<_>>(),
        ))
    })
}

extendr_module! {
    mod suppression;
    fn rs_suppress;
}
