//! A library whose init hook fails. A program can export only one, so this test stands alone.

use ferrule_sdk::prelude::*;

export!(init = || bail!("no licence"), "unlicensed" => Unlicensed);

struct Unlicensed;

impl DataSource for Unlicensed {
    fn new(_: &Options) -> Result<Self> {
        panic!("a source was made after the hook had failed")
    }
}

#[test]
fn the_library_loads_and_each_use_gets_the_message() {
    let source = ferrule_harness::source!("unlicensed").unwrap();
    for _ in 0..2 {
        let error = source.capabilities().unwrap_err().to_string();
        assert!(
            error.contains("the library failed to initialize: no licence"),
            "{error}"
        );
    }
}
