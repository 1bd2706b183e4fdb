//! Drives the exported table directly, to see its raw structs and to call it as the loader never would.

#[allow(unsafe_code)]
mod allocations;
mod batches;
mod failures;
#[allow(unsafe_code)]
mod host;
mod narrowing;
mod pushdown;
mod repeats;
mod slots;
mod sources;
mod streams;
mod table;
mod tasks;
mod writes;

use proptest::test_runner::{Config, RngSeed};

ferrule_sdk::export!(
    init = sources::set_up,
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
