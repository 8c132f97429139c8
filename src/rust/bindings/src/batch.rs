//! Many models at once, each a task of the pool.

use carenet_core::error::Result;
use carenet_core::monitor::Monitor;
use carenet_core::{gee, mixed};
use extendr_api::prelude::*;
use rayon::prelude::*;

use crate::args::Args;
use crate::bridge::{failure, guard, run};
use crate::model::with_models;

enum Request<'a> {
    Gee(gee::Request<'a>),
    Mixed(mixed::Request),
}

/// Turns a fit into R's list, which only R's thread may do.
type Describe = Box<dyn FnOnce() -> Robj + Send>;

impl Request<'_> {
    fn fit(&self, model: &mixed::Model, monitor: &Monitor) -> Result<Describe> {
        Ok(match self {
            Self::Gee(request) => {
                let fit = gee::fit(model, request, monitor)?;
                Box::new(|| crate::gee::describe_fit(fit))
            }
            Self::Mixed(request) => {
                let fit = mixed::fit(model, *request, monitor)?;
                Box::new(|| crate::mixed::describe_fit(fit))
            }
        })
    }
}

// Each job holds the arguments of `rs_fit_gee` or `rs_fit_mixed`, and gets its result or failure.
#[extendr]
fn rs_fit_batch(args: Robj) -> Robj {
    guard(args, |args| {
        let jobs = args.lists("jobs")?;
        let clusterings = jobs.iter().map(|job| {
            job.has("corstr")
                .then(|| job.lists("clusterings"))
                .transpose()
        });
        let clusterings: Vec<Option<Vec<Args>>> = clusterings.collect::<Result<_>>()?;
        let requests = jobs
            .iter()
            .zip(&clusterings)
            .map(|(job, clusterings)| match clusterings {
                Some(clusterings) => crate::gee::request(job, clusterings).map(Request::Gee),
                None => crate::mixed::request(job).map(Request::Mixed),
            });
        let requests: Vec<Request> = requests.collect::<Result<_>>()?;
        let fits: Vec<Result<Describe>> = with_models(&jobs, |models| {
            run(args, |monitor| {
                monitor.begin("Fitting the models", 0);
                let jobs = requests.par_iter().zip(models).with_max_len(1);
                Ok(jobs
                    .map(|(request, model)| request.fit(model, monitor))
                    .collect())
            })
        })?;
        Ok(List::from_values(
            fits.into_iter()
                .map(|fit| fit.map_or_else(failure, |describe| describe())),
        )
        .into())
    })
}

extendr_module! {
    mod batch;
    fn rs_fit_batch;
}
