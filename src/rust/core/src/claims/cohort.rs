//! Who enters a cohort, and when.

use super::MISSING;
use super::tally::Tally;

/// A row for each patient with a listed claim. Patients and days count from 1.
#[derive(Default)]
pub struct Entries {
    pub patients: Vec<i32>,
    pub claims: Vec<i32>,
    /// The day of the claim that completed the rule, or `MISSING`.
    pub days: Vec<i32>,
}

/// Reads a tally of patients and days. Taking each claim as early as the gap allows finds the
/// longest chain there is.
pub fn entries(tally: &Tally, min_claims: usize, min_gap: u32) -> Entries {
    let mut entries = Entries::default();
    for run in tally.runs() {
        let (days, claims) = (&tally.members[run.clone()], &tally.amounts[run.clone()]);
        let (mut counted, mut earliest) = (0, 0);
        let entry = days.iter().zip(claims).find(|&(&day, &claims)| {
            if day >= earliest {
                counted += if min_gap == 0 { claims as usize } else { 1 };
                earliest = day + min_gap;
            }
            counted >= min_claims
        });
        entries.patients.push(tally.groups[run.start] as i32 + 1);
        entries.claims.push(claims.iter().sum::<f64>() as i32);
        entries
            .days
            .push(entry.map_or(MISSING, |(&day, _)| day as i32 + 1));
    }
    entries
}
