//! Each measure of volume, from a provider's operations in order of time.

use rayon::prelude::*;

const TASK_ROWS: usize = 16_384;

/// Providers count from one. A row with no provider (below one) or no time (NaN) is not counted.
#[derive(Clone, Copy)]
pub struct Operations<'a> {
    pub providers: &'a [i32],
    pub times: &'a [f64],
    /// Consecutive years have consecutive numbers.
    pub years: &'a [i32],
}

#[derive(Clone, Copy)]
pub enum Measure {
    Cumulative,
    Recent,
    YearEndTotal,
    LaggedYearEndTotal,
    YearlyTotal,
    LaggedYearlyTotal,
    RunningAverage,
    TotalAverage,
    YearlyAverage,
    YearToDate,
}

/// How many of the other operations at the same time count as done.
#[derive(Clone, Copy)]
pub enum Ties {
    All,
    Half,
    None,
}

pub struct Rules<'a> {
    pub window: f64,
    pub ties: Ties,
    pub study_years: f64,
    /// Each provider's operations before the data begin.
    pub prior: &'a [f64],
}

#[derive(Clone, Copy, Default)]
struct Entry {
    time: f64,
    year: i32,
}

/// The operations by provider, and then by time.
pub struct Ledger {
    starts: Vec<usize>,
    entries: Vec<Entry>,
}

impl Operations<'_> {
    fn get(&self, row: usize) -> Option<(usize, Entry)> {
        let (provider, time, year) = (self.providers[row], self.times[row], self.years[row]);
        (provider > 0 && !time.is_nan()).then(|| (provider as usize - 1, Entry { time, year }))
    }
}

impl Ledger {
    pub fn new(operations: Operations, providers: usize) -> Self {
        let complete = || (0..operations.times.len()).filter_map(|row| operations.get(row));
        let mut starts = vec![0; providers + 1];
        complete().for_each(|(provider, _)| starts[provider + 1] += 1);
        (0..providers).for_each(|provider| starts[provider + 1] += starts[provider]);
        let (mut next, mut entries) = (starts.clone(), vec![Entry::default(); starts[providers]]);
        for (provider, entry) in complete() {
            entries[next[provider]] = entry;
            next[provider] += 1;
        }
        let mut rest = &mut entries[..];
        let careers: Vec<_> = starts
            .windows(2)
            .filter_map(|ends| rest.split_off_mut(..ends[1] - ends[0]))
            .collect();
        careers
            .into_par_iter()
            .for_each(|career| career.sort_unstable_by(|a, b| a.time.total_cmp(&b.time)));
        Self { starts, entries }
    }

    fn career(&self, provider: usize) -> &[Entry] {
        &self.entries[self.starts[provider]..self.starts[provider + 1]]
    }

    /// The first of `rows` that has a provider and a time, but is not in the ledger.
    pub fn first_absent(&self, rows: Operations) -> Option<usize> {
        let is_absent = |(provider, entry): (usize, Entry)| {
            let career = self.career(provider);
            let place = career.partition_point(|other| other.time < entry.time);
            career
                .get(place)
                .is_none_or(|other| other.time != entry.time)
        };
        (0..rows.times.len())
            .into_par_iter()
            .with_min_len(TASK_ROWS)
            .find_first(|&row| rows.get(row).is_some_and(is_absent))
    }

    /// Writes the measure at each of `rows`, or `missing`.
    pub fn measure(
        &self,
        measure: Measure,
        rules: &Rules,
        rows: Operations,
        missing: f64,
        out: &mut [f64],
    ) {
        out.par_iter_mut()
            .enumerate()
            .with_min_len(TASK_ROWS)
            .for_each(|(row, out)| {
                let value = rows.get(row).map(|(provider, at)| {
                    evaluate(
                        measure,
                        rules,
                        self.career(provider),
                        rules.prior[provider],
                        at,
                    )
                });
                *out = value.filter(|value| !value.is_nan()).unwrap_or(missing);
            });
    }
}

fn evaluate(measure: Measure, rules: &Rules, career: &[Entry], prior: f64, at: Entry) -> f64 {
    let before = |time: f64| career.partition_point(|other| other.time < time) as f64;
    let through = || career.partition_point(|other| other.time <= at.time) as f64;
    let year_end = |back: i32| career.partition_point(|other| other.year <= at.year - back) as f64;
    let so_far = || match rules.ties {
        Ties::All => through(),
        Ties::Half => (before(at.time) + 1.0 + through()) / 2.0,
        Ties::None => before(at.time) + 1.0,
    };
    // Rounding must not push an operation at the window's far end out of it.
    let slack = 4.0 * f64::EPSILON * (at.time.abs() + rules.window);
    match measure {
        Measure::Cumulative => prior + so_far(),
        Measure::Recent => so_far() - before(at.time - rules.window - slack),
        Measure::YearEndTotal => prior + year_end(0),
        Measure::LaggedYearEndTotal => prior + year_end(1),
        Measure::YearlyTotal => year_end(0) - year_end(1),
        Measure::LaggedYearlyTotal => year_end(1) - year_end(2),
        Measure::RunningAverage => prior + (year_end(0) + year_end(1)) / 2.0,
        Measure::TotalAverage => prior + career.len() as f64 / 2.0,
        Measure::YearlyAverage => career.len() as f64 / rules.study_years,
        Measure::YearToDate => so_far() - year_end(1),
    }
}
