//! Drives the exported table as a host would.

mod batches;
mod failures;
#[allow(unsafe_code)]
mod host;
mod pushdown;
mod slots;
mod sources;
mod streams;
mod table;
mod tasks;
mod writes;

use proptest::test_runner::{Config, RngSeed};

ferrule_sdk::export!(
    "Echo" => sources::Echo,
    "scripted" => sources::Scripted,
    "inert" => sources::Inert,
    "picky" => pushdown::Picky,
    "ticker" => streams::Ticker,
    "ledger" => writes::Ledger,
);

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
