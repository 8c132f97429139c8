//! Exponential random graph models.

use carenet_core::ergm::{
    self, CHAINS, Cause, Effort, Fit, Model, Outcome, Parameters, Problem, Schedule, Simulated,
    Term,
};
use carenet_core::error::Result;
use extendr_api::prelude::*;

use crate::args::{Args, mistyped};
use crate::bridge::{guard, run};

fn read_term(term: &Args) -> Result<Term<'_>> {
    Ok(match term.text("kind")? {
        "edges" => Term::Edges,
        "match" => Term::Match {
            level: term.integers("level")?,
            width: term.count("width")?,
        },
        "factor" => Term::Factor {
            level: term.integers("level")?,
            width: term.count("width")?,
        },
        "sum" => Term::Sum(term.doubles("value")?),
        "difference" => Term::Difference {
            value: term.doubles("value")?,
            power: term.number("power")?,
        },
        "degree" => Term::Degree(term.doubles("value")?),
        "partners" => Term::Partners(term.doubles("value")?),
        _ => return Err(mistyped("kind", "a kind of term")),
    })
}

fn read_problem<'a>(problem: &Args, terms: &'a [Args]) -> Result<Problem<'a>> {
    let terms = terms.iter().map(read_term).collect::<Result<_>>()?;
    let ends = problem
        .integers("from")?
        .iter()
        .zip(problem.integers("to")?);
    Ok(Problem {
        model: Model::new(problem.count("nodes")?, terms),
        ties: ends.map(|(&i, &j)| (i as u32 - 1, j as u32 - 1)).collect(),
        effort: Effort {
            effective_size: problem.count("effective_size")?,
            most_sweeps: problem.count("max_sweeps")?,
        },
    })
}

/// Drops the draws, and keeps the covariances of the first `kept` columns only.
fn lighten(mut outcome: Result<Outcome>, kept: usize) -> Result<Outcome> {
    if let Ok(Ok(fit)) = &mut outcome {
        let columns = fit.coefficients.len();
        let kept = kept.min(columns);
        let block = fit.covariance.chunks(columns.max(1)).take(kept);
        fit.covariance = block.flat_map(|column| &column[..kept]).copied().collect();
        if let Some(record) = &mut fit.record {
            (record.draws, record.weights) = (Vec::new(), Vec::new());
        }
    }
    outcome
}

fn write_fit(fit: Fit) -> List {
    let record = fit.record.map_or(Robj::from(()), |record| {
        list!(
            draws = record.draws,
            weights = record.weights,
            chains = CHAINS as i32,
            effective_size = record.effective_size,
            autocorrelation_time = record.autocorrelation_time,
            log_likelihood_error = record.log_likelihood_error,
            iterations = record.iterations as i32,
            sweeps = record.sweeps as f64
        )
        .into()
    });
    list!(
        coefficients = fit.coefficients,
        covariance = fit.covariance,
        finite = fit.parameters.finite,
        unbounded = fit.parameters.unbounded,
        observed = fit.observed,
        estimated = fit
            .estimated
            .iter()
            .map(|&column| column as i32 + 1)
            .collect::<Vec<_>>(),
        log_likelihood = fit.log_likelihood,
        record = record
    )
}

fn write_outcome(outcome: Result<Outcome>) -> List {
    match outcome {
        Ok(Ok(fit)) => write_fit(fit),
        Ok(Err(failure)) => {
            let cause = match failure.cause {
                Cause::Infinite => "infinite",
                Cause::Redundant => "redundant",
                Cause::Empty => "empty",
                Cause::Complete => "complete",
                Cause::Unstable => "unstable",
                Cause::Slow => "slow",
            };
            list!(cause = cause, column = failure.column as i32 + 1)
        }
        Err(error) => list!(cause = "error", message = error.to_string()),
    }
}

#[extendr]
fn rs_fit_ergm(args: Robj) -> Robj {
    guard(args, |args| {
        let problem = Args::new(args.get("problem")?)?;
        let terms = problem.lists("terms")?;
        let (problem, seed) = (read_problem(&problem, &terms)?, args.count("seed")? as u64);
        let outcome = run(args, |monitor| {
            monitor.begin("Fitting the network model", 0);
            ergm::fit(&problem, seed, monitor)
        })?;
        Ok(write_outcome(Ok(outcome)).into())
    })
}

#[extendr]
fn rs_fit_ergms(args: Robj) -> Robj {
    guard(args, |args| {
        let lists = args.lists("problems")?;
        let terms = lists.iter().map(|problem| problem.lists("terms"));
        let terms = terms.collect::<Result<Vec<_>>>()?;
        let problems = lists
            .iter()
            .zip(&terms)
            .map(|(problem, terms)| read_problem(problem, terms));
        let problems = problems.collect::<Result<Vec<_>>>()?;
        let (seed, kept) = (args.count("seed")? as u64, args.count("kept")?);
        let outcomes = run(args, |monitor| {
            ergm::fit_each(&problems, seed, monitor, |outcome| lighten(outcome, kept))
        })?;
        Ok(List::from_values(outcomes.into_iter().map(write_outcome)).into())
    })
}

fn write_simulated(graph: Simulated) -> List {
    let (from, to): (Vec<i32>, Vec<i32>) = graph
        .ties
        .iter()
        .map(|&(i, j)| (i as i32 + 1, j as i32 + 1))
        .unzip();
    let [degree, partners, distance] = graph
        .distributions
        .map(|counts| counts.into_iter().map(f64::from).collect::<Vec<_>>());
    list!(
        statistics = graph.statistics,
        from = from,
        to = to,
        degree = degree,
        partners = partners,
        distance = distance
    )
}

#[extendr]
fn rs_simulate_ergm(args: Robj) -> Robj {
    guard(args, |args| {
        let problem = Args::new(args.get("problem")?)?;
        let terms = problem.lists("terms")?;
        let Problem { model, ties, .. } = read_problem(&problem, &terms)?;
        let parameters = Parameters {
            finite: args.doubles("finite")?.to_vec(),
            unbounded: args.doubles("unbounded")?.to_vec(),
        };
        let schedule = Schedule {
            graphs: args.count("graphs")?,
            burn_in: args.count("burn_in")?,
            interval: args.count("interval")?,
            keep_ties: args.flag("keep_ties")?,
            keep_distributions: args.flag("keep_distributions")?,
        };
        let seed = args.count("seed")? as u64;
        let graphs = run(args, |monitor| {
            ergm::simulate(&model, &ties, &parameters, &schedule, seed, monitor)
        })?;
        Ok(List::from_values(graphs.into_iter().map(write_simulated)).into())
    })
}

extendr_module! {
    mod ergm;
    fn rs_fit_ergm;
    fn rs_fit_ergms;
    fn rs_simulate_ergm;
}
