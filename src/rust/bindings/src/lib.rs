//! The bridge between R and `carenet_core`: one thin module for each area.

use extendr_api::prelude::*;

mod args;

mod bayes;

mod bridge;

mod ergm;

mod batch;

mod cdid;

mod claims;

mod gee;

mod ids;

mod mixed;

mod model;

mod keys;

mod measures;

mod network;

mod peer;

mod pool;

mod rows;

mod suppression;

mod profiling;

mod vectors;

mod volume;

extendr_module! {
    mod carenet;

    use bayes;

    use bridge;

    use ergm;

    use batch;

    use cdid;

    use claims;

    use gee;

    use volume;

    use ids;

    use mixed;

    use measures;

    use network;

    use profiling;

    use peer;

    use rows;

    use suppression;
}
