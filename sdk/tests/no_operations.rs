//! A library whose only source has none of the optional traits.

#![allow(unsafe_code)]

use ferrule_abi::{SPARK_DS_ABI_VERSION, SparkDsHost};
use ferrule_sdk::{DataSource, Options, Result};

struct Inert;

impl DataSource for Inert {
    fn new(_: &Options) -> Result<Self> {
        Ok(Self)
    }
}

ferrule_sdk::export!("inert" => Inert);

#[test]
fn the_slots_of_missing_operations_are_null() {
    let host = Box::leak(Box::new(SparkDsHost {
        size: size_of::<SparkDsHost>() as i64,
        abi_version: SPARK_DS_ABI_VERSION,
        spark_version: c"4.3.0".as_ptr(),
        log: None,
        is_log_enabled: None,
    }));
    let mut table = std::ptr::null();
    // SAFETY: the host is never freed, and neither is the table.
    let table = unsafe {
        assert_eq!(spark_ds_init(host, &mut table), 0);
        &*table
    };
    assert!(table.create.is_some() && table.close.is_some());
    assert!(table.schema.is_none() && table.create_reader.is_none() && table.read.is_none());
}
