//! Attribution and cohorts.

use carenet_core::claims::plurality::plurality;
use carenet_core::claims::tally::{Amount, Codes, join, tally};
use carenet_core::error::Result;
use extendr_api::prelude::*;

use crate::args::Args;
use crate::bridge::{guard, run};
use crate::vectors::{copy, doubles, integers};

/// The column of codes `name`, whose number of codes is `name_count`.
pub fn codes<'a>(args: &'a Args, name: &str) -> Result<Codes<'a>> {
    let count = args.count(&format!("{name}_count"))?;
    Ok(Codes {
        codes: args.integers(name)?,
        count,
    })
}

pub fn amount(args: &Args) -> Result<Amount<'_>> {
    Ok(if args.has("days") {
        Amount::Days(args.integers("days")?)
    } else if args.has("values") {
        Amount::Sum(args.doubles("values")?)
    } else {
        Amount::Rows
    })
}

#[extendr]
fn rs_plurality(args: Robj) -> Robj {
    guard(args, |args| {
        let (from, to, amount) = (codes(args, "from")?, codes(args, "to")?, amount(args)?);
        let (whole, real) = run(args, |monitor| {
            let pieces = tally(from, to, amount, monitor, |tally| Ok(plurality(tally)))?;
            let whole = [
                join(&pieces, |piece| &piece.groups),
                join(&pieces, |piece| &piece.members),
                join(&pieces, |piece| &piece.tied),
            ];
            Ok((
                whole,
                [
                    join(&pieces, |piece| &piece.amounts),
                    join(&pieces, |piece| &piece.shares),
                ],
            ))
        })?;
        let [from, to, tied] = whole.map(|column| copy(integers, &column));
        let [amount, share] = real.map(|column| copy(doubles, &column));
        Ok(list!(
            from = from,
            to = to,
            tied = tied,
            amount = amount,
            share = share
        )
        .into())
    })
}

extendr_module! {
    mod claims;
    fn rs_plurality;
}
