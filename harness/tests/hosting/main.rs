//! The harness as a connector's tests use it: linked in, and with no `unsafe`.

#![forbid(unsafe_code)]

mod checks;
mod memory;
mod reads;
mod schemas;
mod writes;

use proptest::test_runner::{Config, RngSeed};

ferrule_sdk::export!("memory" => memory::Memory);

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
