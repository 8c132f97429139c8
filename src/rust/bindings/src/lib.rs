//! The bridge between R and `carenet_core`: one thin module for each area.

use extendr_api::prelude::*;

mod args;

mod bridge;

mod ergm;

mod claims;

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

mod vectors;

extendr_module! {
    mod carenet;

    use bridge;

    use ergm;

    use claims;

    use ids;

    use mixed;

    use measures;

    use network;

    use peer;

    use rows;

    use suppression;
}
