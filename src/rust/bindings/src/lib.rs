//! The bridge between R and `carenet_core`: one thin module for each area.

use extendr_api::prelude::*;

mod args;

mod bridge;

mod pool;

extendr_module! {
    mod carenet;

    use bridge;
}
