//! The distinct values of a column, and its codes.

use std::ffi::{c_char, c_int};

use carenet_core::claims::{MISSING, ids};
use carenet_core::error::Result;
use extendr_api::prelude::*;

use crate::args::{Args, mistyped};
use crate::bridge::{guard, run};
use crate::vectors::{copy, doubles, integers};

// Strings are handled by address: R holds each distinct string once, and never moves it.
unsafe extern "C" {
    fn STRING_PTR_RO(vector: usize) -> *const usize;
    fn SET_STRING_ELT(vector: usize, index: isize, string: usize);
    fn R_CHAR(string: usize) -> *const c_char;
    fn LENGTH(string: usize) -> c_int;
}

/// R aligns its objects to eight bytes, so these bits of an address are zero.
const ADDRESS_SHIFT: u32 = 3;

pub fn addresses(text: &Robj) -> Result<&[usize]> {
    if !text.is_string() {
        return Err(mistyped("x", "text"));
    }
    if text.is_empty() {
        return Ok(&[]);
    }
    // SAFETY: this is a character vector, and the slice lives no longer than it.
    Ok(unsafe { std::slice::from_raw_parts(STRING_PTR_RO(text.get() as usize), text.len()) })
}

fn bytes(text: &Robj) -> Result<impl Iterator<Item = &[u8]>> {
    // SAFETY: each address is of a string that `text` keeps alive.
    let read = |&string| unsafe {
        std::slice::from_raw_parts(R_CHAR(string).cast(), LENGTH(string) as usize)
    };
    Ok(addresses(text)?.iter().map(read))
}

#[derive(Clone, Copy)]
enum Column<'a> {
    Integers(&'a [i32]),
    Doubles(&'a [f64]),
    Integers64(&'a [f64]),
    Text(&'a [usize]),
    /// Two columns of codes, and the number of codes in the second.
    Pairs(&'a [i32], &'a [i32], i64),
}

/// Doubles are keyed by value if they are whole, and otherwise by their bits, moved out of the way.
#[inline(always)]
fn double_key(x: f64) -> Option<i64> {
    let whole = x as i64;
    if whole as f64 == x && whole.unsigned_abs() < 1 << 52 {
        Some(whole)
    } else if x.is_nan() {
        None
    } else {
        let key = x.abs().to_bits() as i64 + ((1 << 52) - 1);
        Some(if x < 0.0 { -key } else { key })
    }
}

fn double_of(key: i64) -> f64 {
    match key.unsigned_abs() {
        size if size < 1 << 52 => key as f64,
        size => f64::from_bits(size - ((1 << 52) - 1)).copysign(key as f64),
    }
}

/// Evaluates `$body` with `$key` as the function from a row to its key, once for each type.
macro_rules! with_key {
    ($column:expr, $key:ident => $body:expr) => {
        match $column {
            Column::Integers(x) => {
                let $key = move |row: usize| (x[row] != MISSING).then_some(x[row] as i64);
                $body
            }
            Column::Doubles(x) => {
                let $key = move |row: usize| double_key(x[row]);
                $body
            }
            Column::Integers64(x) => {
                let $key =
                    move |row: usize| Some(x[row].to_bits() as i64).filter(|&k| k != i64::MIN);
                $body
            }
            Column::Text(x) => {
                let $key = move |row: usize| Some((x[row] >> ADDRESS_SHIFT) as i64);
                $body
            }
            Column::Pairs(a, b, count) => {
                let $key = move |row: usize| {
                    (a[row] != MISSING && b[row] != MISSING)
                        .then(|| (a[row] as i64 - 1) * count + b[row] as i64 - 1)
                };
                $body
            }
        }
    };
}

fn column<'a>(args: &'a Args, name: &str) -> Result<(Column<'a>, usize)> {
    let x = args.get(name)?;
    let column = if x.is_string() {
        Column::Text(addresses(x)?)
    } else if x.inherits("integer64") {
        Column::Integers64(args.doubles(name)?)
    } else if x.is_real() {
        Column::Doubles(args.doubles(name)?)
    } else {
        Column::Integers(args.integers(name)?)
    };
    Ok((column, x.len()))
}

// The distinct values that are not missing: numbers rising, and strings, NA too, in no set order.
#[extendr]
fn rs_distinct(args: Robj) -> Robj {
    guard(args, |args| {
        let (column, rows) = column(args, "x")?;
        let keys = run(args, |_| {
            Ok(with_key!(column, key => ids::distinct(rows, key)))
        })?;
        let as_doubles = |value: fn(i64) -> f64| {
            copy(
                doubles,
                &keys.iter().map(|&key| value(key)).collect::<Vec<_>>(),
            )
        };
        Ok(match column {
            Column::Doubles(_) => as_doubles(double_of),
            Column::Integers64(_) => as_doubles(|key| f64::from_bits(key as u64)),
            Column::Text(_) => {
                let text = Robj::from(Strings::new(keys.len()));
                for (index, &key) in keys.iter().enumerate() {
                    let string = (key as usize) << ADDRESS_SHIFT;
                    // SAFETY: the string is one of the column's, and the index is inside `text`.
                    unsafe { SET_STRING_ELT(text.get() as usize, index as isize, string) }
                }
                text
            }
            _ => copy(
                integers,
                &keys.iter().map(|&key| key as i32).collect::<Vec<_>>(),
            ),
        })
    })
}

// `codes[match(x, values)]`, where `values` are from `rs_distinct`.
#[extendr]
fn rs_recode(args: Robj) -> Robj {
    guard(args, |args| {
        let ((values, count), codes) = (column(args, "values")?, args.integers("codes")?);
        let (column, rows) = column(args, "x")?;
        let mut output = integers(rows);
        let target = output.elements();
        run(args, |_| {
            let keys: Vec<i64> = with_key!(values, key => (0..count).filter_map(key).collect());
            with_key!(column, key => ids::recode(key, &keys, codes, target));
            Ok(())
        })?;
        Ok(output.vector)
    })
}

// Codes for the distinct pairs of two columns of codes, ordered by the first and then the second.
#[extendr]
fn rs_pair_codes(args: Robj) -> Robj {
    guard(args, |args| {
        let (first, second) = (args.integers("first")?, args.integers("second")?);
        let count = args.count("second_count")? as i64;
        let column = Column::Pairs(first, second, count);
        let mut output = integers(first.len());
        let target = output.elements();
        let keys = run(args, |_| {
            with_key!(column, key => {
                let keys = ids::distinct(first.len(), key);
                ids::recode(key, &keys, &(1..=keys.len() as i32).collect::<Vec<_>>(), target);
                Ok(keys)
            })
        })?;
        let part = |part: fn(i64, i64) -> i64| {
            let codes = keys.iter().map(|&key| part(key, count) as i32 + 1);
            copy(integers, &codes.collect::<Vec<_>>())
        };
        let (first, second) = (part(|key, n| key / n), part(|key, n| key % n));
        Ok(list!(codes = output.vector, first = first, second = second).into())
    })
}

// The positions of the strings that may not be canonical labels.
#[extendr]
fn rs_untidy_labels(args: Robj) -> Robj {
    guard(args, |args| {
        let labels = bytes(args.get("x")?)?.zip(1..);
        let untidy = labels.filter(|(label, _)| !ids::is_canonical(label));
        Ok(copy(
            integers,
            &untidy.map(|(_, position)| position).collect::<Vec<_>>(),
        ))
    })
}

#[extendr]
fn rs_label_order(args: Robj) -> Robj {
    guard(args, |args| {
        let labels: Vec<&[u8]> = bytes(args.get("x")?)?.collect();
        let order = run(args, |_| Ok(ids::label_order(&labels)))?;
        Ok(copy(
            integers,
            &order
                .iter()
                .map(|&index| index as i32 + 1)
                .collect::<Vec<_>>(),
        ))
    })
}

// The digits of bit64's integers, which must not depend on whether that package is loaded.
#[extendr]
fn rs_integer64_text(args: Robj) -> Robj {
    guard(args, |args| {
        let text = |x: &f64| match x.to_bits() as i64 {
            i64::MIN => Rstr::na(),
            whole => whole.to_string().into(),
        };
        Ok(Strings::from_values(args.doubles("x")?.iter().map(text)).into())
    })
}

extendr_module! {
    mod ids;
    fn rs_distinct;
    fn rs_recode;
    fn rs_pair_codes;
    fn rs_untidy_labels;
    fn rs_label_order;
    fn rs_integer64_text;
}
