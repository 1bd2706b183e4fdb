//! Drives the exported table as a host would.

mod batches;
mod failures;
#[allow(unsafe_code)]
mod host;
mod sources;
mod table;

ferrule_sdk::export!(
    "Echo" => sources::Echo,
    "scripted" => sources::Scripted,
    "inert" => sources::Inert,
);
