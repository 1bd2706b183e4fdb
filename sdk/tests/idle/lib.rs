//! Two sources that can do nothing.

#![forbid(unsafe_code)]

pub use ferrule_sdk::export;
use ferrule_sdk::{DataSource, Options, Result};

/// Has no trait but the one that all need.
pub struct Idle;

impl DataSource for Idle {
    fn new(_: &Options) -> Result<Self> {
        Ok(Self)
    }
}

export!(init = || Ok(()), "first" => Idle, "second" => Idle);
