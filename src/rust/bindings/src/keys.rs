//! Any column as one 64-bit key for each row.

use std::ffi::{c_char, c_int};

use carenet_core::error::Result;
use extendr_api::prelude::*;
use extendr_api::rtype_to_sxp;

use crate::args::{Args, mistyped};

// Strings are handled by address: R holds each distinct string once, and never moves it.
unsafe extern "C" {
    fn STRING_PTR_RO(vector: usize) -> *const usize;
    fn SET_STRING_ELT(vector: usize, index: isize, string: usize);
    fn R_CHAR(string: usize) -> *const c_char;
    fn LENGTH(string: usize) -> c_int;
}

/// R aligns its objects to eight bytes, so these bits of an address are zero.
pub const ADDRESS_SHIFT: u32 = 3;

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

/// A character vector of the strings at these addresses.
///
/// # Safety
/// Each address must be of a string that R keeps alive.
pub unsafe fn strings(addresses: impl ExactSizeIterator<Item = usize>) -> Robj {
    let text = Robj::alloc_vector(rtype_to_sxp(Rtype::Strings), addresses.len());
    // SAFETY: `text` is a character vector, and each index is inside it.
    unsafe {
        let vector = text.get() as usize;
        for (index, string) in addresses.enumerate() {
            SET_STRING_ELT(vector, index as isize, string);
        }
    }
    text
}

pub fn bytes(text: &Robj) -> Result<impl Iterator<Item = &[u8]>> {
    // SAFETY: each address is of a string that `text` keeps alive.
    let read = |&string| unsafe {
        std::slice::from_raw_parts(R_CHAR(string).cast(), LENGTH(string) as usize)
    };
    Ok(addresses(text)?.iter().map(read))
}

#[derive(Clone, Copy)]
pub enum Column<'a> {
    Integers(&'a [i32]),
    Doubles(&'a [f64]),
    Integers64(&'a [f64]),
    Text(&'a [usize]),
    /// Two columns of codes, and the number of codes in the second.
    Pairs(&'a [i32], &'a [i32], i64),
}

/// Doubles are keyed by value if they are whole, and otherwise by their bits, moved out of the way.
#[inline(always)]
pub fn double_key(x: f64) -> Option<i64> {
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

pub fn double_of(key: i64) -> f64 {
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
                let $key = move |row: usize| {
                    (x[row] != carenet_core::claims::MISSING).then_some(x[row] as i64)
                };
                $body
            }
            Column::Doubles(x) => {
                let $key = move |row: usize| $crate::keys::double_key(x[row]);
                $body
            }
            Column::Integers64(x) => {
                let $key =
                    move |row: usize| Some(x[row].to_bits() as i64).filter(|&k| k != i64::MIN);
                $body
            }
            Column::Text(x) => {
                let $key = move |row: usize| Some((x[row] >> $crate::keys::ADDRESS_SHIFT) as i64);
                $body
            }
            Column::Pairs(a, b, count) => {
                let $key = move |row: usize| {
                    (a[row] != carenet_core::claims::MISSING
                        && b[row] != carenet_core::claims::MISSING)
                        .then(|| (a[row] as i64 - 1) * count + b[row] as i64 - 1)
                };
                $body
            }
        }
    };
}
pub(crate) use with_key;

pub fn column<'a>(args: &'a Args, name: &str) -> Result<(Column<'a>, usize)> {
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

pub fn all_keys(column: Column, rows: usize) -> Vec<i64> {
    with_key!(column, key => (0..rows).filter_map(key).collect())
}
