//! Attribution by plurality.

use super::tally::Tally;
use crate::network::accumulator::{Accumulator, Grid};

/// Amounts this close, relative to their size, are equal but for rounding.
const TIE: f64 = 1e-12;

/// A row for each group. Groups and members count from 1.
#[derive(Default)]
pub struct Winners {
    pub groups: Vec<i32>,
    pub members: Vec<i32>,
    pub amounts: Vec<f64>,
    pub shares: Vec<f64>,
    pub tied: Vec<i32>,
}

/// Each group's member with the largest amount. A tie goes to the lowest member.
pub fn plurality(tally: &Tally) -> Winners {
    let mut winners = Winners::default();
    for run in tally.runs() {
        let amounts = &tally.amounts[run.clone()];
        let (most, total) = amounts.iter().fold((0f64, 0.0), |(most, total), &amount| {
            (most.max(amount), total + amount)
        });
        let (mut first, mut leaders) = (0, 0);
        for (entry, &amount) in amounts.iter().enumerate().rev() {
            let leads = amount >= most * (1.0 - TIE);
            first = if leads { entry } else { first };
            leaders += i32::from(leads);
        }
        winners.groups.push(tally.groups[run.start] as i32 + 1);
        winners
            .members
            .push(tally.members[run.start + first] as i32 + 1);
        winners.amounts.push(amounts[first]);
        winners.shares.push(amounts[first] / total);
        winners.tied.push(i32::from(leaders > 1));
    }
    winners
}

/// Gives each group the member that is tied to most of its contacts: for a physician, the hospital
/// that admitted most of their patients. `contacts` tallies physicians and patients, and `admitted`
/// patients and hospitals; `starts` says where each patient's entries begin in it.
pub fn plurality_through(
    contacts: &Tally,
    (admitted, starts): (&Tally, &[u32]),
    hospitals: usize,
) -> Winners {
    let (mut counts, mut tally) = (Accumulator::new(hospitals), Tally::default());
    for run in contacts.runs() {
        let (group, grid) = (
            contacts.groups[run.start],
            Grid::new(run.len() as f64, run.len()),
        );
        for &patient in &contacts.members[run] {
            let stays = starts[patient as usize] as usize..starts[patient as usize + 1] as usize;
            admitted.members[stays]
                .iter()
                .for_each(|&member| counts.add(member as usize, 1.0, grid));
        }
        counts.drain(|member, patients, _| tally.push(group, member as u32, patients));
    }
    plurality(&tally)
}
