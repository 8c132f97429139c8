//! Sorts rows by key in pieces that fit the cache, and hands each piece to a task.

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::CHUNK;
use crate::error::Result;
use crate::memory::zeroed;
use crate::monitor::Monitor;

const BUCKET_ROWS: usize = 1 << 14;
const MOST_BUCKET_BITS: u32 = 11;
const MOST_DIGIT_BITS: u32 = 11;

pub trait Record: Copy + Zeroable + Send + Sync {
    fn key(&self) -> u64;
}

impl Record for u64 {
    fn key(&self) -> u64 {
        *self
    }
}

impl<T: Copy + Zeroable + Send + Sync> Record for (u64, T) {
    fn key(&self) -> u64 {
        self.0
    }
}

/// The bits needed for the numbers below `count`.
pub fn bits_for(count: usize) -> u32 {
    count.next_power_of_two().trailing_zeros()
}

/// Records split by the leading bits of their keys. Each chunk of rows is split on its own, so
/// rows can arrive in any order and in any number of pieces.
pub struct Buckets<R> {
    records: Vec<R>,
    /// For each chunk, where each of its buckets starts.
    starts: Vec<Vec<u32>>,
    count: usize,
    shift: u32,
}

impl<R: Record> Buckets<R> {
    /// A key is `major_bits` followed by `minor_bits`. Equal major parts share a bucket.
    pub fn new(
        rows: usize,
        (major_bits, minor_bits): (u32, u32),
        record: impl Fn(usize) -> Option<R> + Sync,
        monitor: &Monitor,
    ) -> Result<Self> {
        let bucket_bits = bits_for(rows / BUCKET_ROWS).min(MOST_BUCKET_BITS);
        let bucket_bits = bucket_bits.min(major_bits);
        let (count, shift) = (1 << bucket_bits, major_bits + minor_bits - bucket_bits);
        let mut records = zeroed(rows);
        let split = |(chunk, target): (usize, &mut [R])| {
            let rows = chunk * CHUNK..chunk * CHUNK + target.len();
            let records = || rows.clone().filter_map(&record);
            let mut starts = vec![0; count + 1];
            records().for_each(|record| starts[(record.key() >> shift) as usize + 1] += 1);
            accumulate(&mut starts);
            let mut next = starts.clone();
            records().for_each(|record| {
                let next = &mut next[(record.key() >> shift) as usize];
                target[*next as usize] = record;
                *next += 1;
            });
            monitor.check().map(|()| starts)
        };
        let chunks = records.par_chunks_mut(CHUNK).enumerate();
        let starts = chunks.map(split).collect::<Result<_>>()?;
        Ok(Self {
            records,
            starts,
            count,
            shift,
        })
    }

    /// The results of `work` on each bucket's sorted records, in the order of the keys.
    pub fn map<S: Send, T: Send>(
        &self,
        (stage, monitor): (&'static str, &Monitor),
        scratch: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, &mut [R]) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        monitor.begin(stage, self.count);
        let scratch = || (scratch(), Vec::new(), Vec::new());
        crate::tasks::map_with_scratch(self.count, scratch, |(scratch, records, spare), bucket| {
            records.clear();
            for (chunk, starts) in self.records.chunks(CHUNK).zip(&self.starts) {
                let range = starts[bucket] as usize..starts[bucket + 1] as usize;
                records.extend_from_slice(&chunk[range]);
            }
            radix_sort(records, spare, self.shift);
            let result = work(scratch, records)?;
            monitor.advance(1).map(|()| result)
        })
    }
}

/// Turns counts into running totals.
pub fn accumulate<T: Copy + Default + std::ops::AddAssign>(counts: &mut [T]) {
    let mut total = T::default();
    for count in counts {
        total += *count;
        *count = total;
    }
}

/// Sorts by the lowest `bits` of the keys.
fn radix_sort<R: Record>(records: &mut Vec<R>, spare: &mut Vec<R>, bits: u32) {
    let passes = bits.div_ceil(MOST_DIGIT_BITS);
    spare.resize(records.len(), R::zeroed());
    for pass in 0..passes {
        let width = bits.div_ceil(passes);
        let mask = ((1 << width) - 1) & ((1 << MOST_DIGIT_BITS) - 1);
        let digit = |record: &R| (record.key() >> (pass * width)) as usize & mask;
        let mut next = [0u32; (1 << MOST_DIGIT_BITS) + 1];
        records
            .iter()
            .for_each(|record| next[digit(record) + 1] += 1);
        accumulate(&mut next[..=mask]);
        let target = spare.as_mut_slice();
        for record in records.iter() {
            let next = &mut next[digit(record)];
            target[*next as usize] = *record;
            *next += 1;
        }
        std::mem::swap(records, spare);
    }
}
