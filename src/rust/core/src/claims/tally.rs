//! The one reduction of the claims: to a row for each group (a patient) and member (a provider).
//!
//! Rows that were reduced elsewhere, in any number of pieces, give the same tally when their
//! counts are passed as `Amount::Sum`.

use super::MISSING;
use super::buckets::{Buckets, Record, accumulate, bits_for};
use crate::error::Result;
use crate::memory::{concatenate, zeroed};
use crate::monitor::Monitor;

/// A column of codes from 1 to `count`.
#[derive(Clone, Copy)]
pub struct Codes<'a> {
    pub codes: &'a [i32],
    pub count: usize,
}

/// What is kept of the rows of one group and member.
#[derive(Clone, Copy)]
pub enum Amount<'a> {
    /// Their number.
    Rows,
    /// The sum of a column. NaN leaves a row out, and a sum of zero leaves the member out.
    Sum(&'a [f64]),
    /// Each distinct day, as an entry of its own.
    Days(&'a [i32]),
}

/// Entries sorted by group, member and amount. Groups and members count from 0.
#[derive(Clone, Default)]
pub struct Tally {
    pub groups: Vec<u32>,
    pub members: Vec<u32>,
    pub amounts: Vec<f64>,
}

impl Tally {
    pub fn push(&mut self, group: u32, member: u32, amount: f64) {
        self.groups.push(group);
        self.members.push(member);
        self.amounts.push(amount);
    }

    /// Where the entries of each of `count` groups start, and where the last ends.
    pub fn starts(&self, count: usize) -> Vec<u32> {
        let mut starts = vec![0; count + 1];
        self.groups
            .iter()
            .for_each(|&group| starts[group as usize + 1] += 1);
        accumulate(&mut starts);
        starts
    }

    /// The range of entries of each group.
    pub fn runs(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let mut end = 0;
        self.groups.chunk_by(|a, b| a == b).map(move |run| {
            end += run.len();
            end - run.len()..end
        })
    }

    pub fn join(pieces: &[Tally]) -> Tally {
        Tally {
            groups: join(pieces, |piece| &piece.groups),
            members: join(pieces, |piece| &piece.members),
            amounts: join(pieces, |piece| &piece.amounts),
        }
    }
}

/// One field of all the pieces, end to end.
pub fn join<P, T: Copy + Send + Sync + bytemuck::Zeroable>(
    pieces: &[P],
    field: impl Fn(&P) -> &Vec<T>,
) -> Vec<T> {
    let pieces: Vec<&[T]> = pieces.iter().map(|piece| &field(piece)[..]).collect();
    let mut joined = zeroed(pieces.iter().map(|piece| piece.len()).sum());
    concatenate(&pieces, &mut joined);
    joined
}

/// Applies `rule` to the tally in pieces, each of whole groups, in the groups' order.
pub fn tally<T: Send>(
    group: Codes,
    member: Codes,
    amount: Amount,
    monitor: &Monitor,
    rule: impl Fn(&Tally) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let bits = (bits_for(group.count), bits_for(member.count));
    let key = move |row: usize| {
        let (group, member) = (group.codes[row], member.codes[row]);
        (group != MISSING && member != MISSING)
            .then(|| ((group - 1) as u64) << bits.1 | (member - 1) as u64)
    };
    let push = |tally: &mut Tally, key: u64, amount: f64| {
        tally.push(
            (key >> bits.1) as u32,
            (key & ((1 << bits.1) - 1)) as u32,
            amount,
        );
    };
    let rows = group.codes.len();
    monitor.begin("Reading the claims", 0);
    match amount {
        Amount::Rows => {
            let buckets = Buckets::new(rows, bits, key, monitor)?;
            reduce(buckets, monitor, rule, |keys, tally| {
                count_runs(keys, bits.1, tally)
            })
        }
        Amount::Sum(values) => {
            let record = |row: usize| key(row).zip(Some(values[row]).filter(|x| !x.is_nan()));
            let buckets = Buckets::new(rows, bits, record, monitor)?;
            reduce(buckets, monitor, rule, |records, tally| {
                for run in records.chunk_by_mut(|a, b| a.0 == b.0) {
                    // A sum in rising order is the same for any order of the rows.
                    run.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
                    let sum: f64 = run.iter().map(|record| record.1).sum();
                    if sum != 0.0 {
                        push(tally, run[0].0, sum);
                    }
                }
            })
        }
        Amount::Days(days) => {
            let record = |row: usize| key(row).zip(Some(days[row]).filter(|&day| day != MISSING));
            let buckets = Buckets::new(rows, bits, record, monitor)?;
            reduce(buckets, monitor, rule, |records, tally| {
                records
                    .chunk_by_mut(|a, b| a.0 == b.0)
                    .for_each(<[_]>::sort_unstable);
                for run in records.chunk_by(|a, b| a == b) {
                    push(tally, run[0].0, run[0].1 as f64);
                }
            })
        }
    }
}

fn reduce<R: Record, T: Send>(
    buckets: Buckets<R>,
    monitor: &Monitor,
    rule: impl Fn(&Tally) -> Result<T> + Sync,
    fill: impl Fn(&mut [R], &mut Tally) + Sync,
) -> Result<Vec<T>> {
    buckets.map(
        ("Counting visits", monitor),
        Tally::default,
        |tally, records| {
            tally.groups.clear();
            tally.members.clear();
            tally.amounts.clear();
            fill(records, tally);
            rule(tally)
        },
    )
}

/// Counts equal keys without a branch, because the runs are short and their lengths random.
fn count_runs(keys: &mut [u64], member_bits: u32, tally: &mut Tally) {
    let Some(&first) = keys.first() else { return };
    let ends = &mut tally.members;
    ends.resize(keys.len(), 0);
    let (mut run, mut previous) = (0, first);
    for row in 0..keys.len() {
        let key = keys[row];
        run += usize::from(key != previous);
        (keys[run], ends[run], previous) = (key, row as u32 + 1, key);
    }
    let keys = &keys[..=run];
    tally.amounts.push(ends[0] as f64);
    tally.amounts.extend(
        ends[..=run]
            .windows(2)
            .map(|ends| (ends[1] - ends[0]) as f64),
    );
    tally.members.clear();
    tally.members.extend(
        keys.iter()
            .map(|key| (key & ((1 << member_bits) - 1)) as u32),
    );
    tally
        .groups
        .extend(keys.iter().map(|key| (key >> member_bits) as u32));
}
