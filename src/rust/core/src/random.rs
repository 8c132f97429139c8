//! Random streams that do not depend on which thread draws from them.

use rand::SeedableRng;

pub type Stream = rand_chacha::ChaCha8Rng;

/// The stream of task number `task` (a chain, a replicate, a hospital) under `seed`.
pub fn stream(seed: u64, task: u64) -> Stream {
    let mut stream = Stream::seed_from_u64(seed);
    stream.set_stream(task);
    stream
}
