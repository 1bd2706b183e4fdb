//! The harness as a connector's tests use it: linked in, and with no `unsafe`.

#![forbid(unsafe_code)]

mod checks;
mod memory;
mod reads;
mod schemas;
mod writes;

ferrule_sdk::export!("memory" => memory::Memory);
