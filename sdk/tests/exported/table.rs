//! Names, capabilities, planning, logging and the host's structs.

use ferrule_abi::*;
use ferrule_sdk::arrow_array::cast::AsArray;
use ferrule_sdk::arrow_schema::Schema;
use ferrule_sdk::log;

use crate::host::{self, LOG, Planned, SHORTENED};

fn plan_echo() -> Result<Planned, String> {
    let source = host::create("echo", &[("partitions", "2")])?;
    let schema = source.schema()?;
    source.plan(&schema, Some(&[0]))
}

#[test]
fn state_partition_pruned_schema_and_task_reach_the_reader() {
    let plan = plan_echo().unwrap();
    assert_eq!(plan.partitions.len(), 2);
    let batches = plan.read(1).unwrap().collect().unwrap();
    let seen = batches[0]["seen"].as_string::<i32>().value(0);
    assert_eq!(seen, "(1, 2) {(1, 2): NaN} 1 1");
}

#[test]
fn each_name_has_the_operations_of_its_own_type() {
    let scripted = host::create("SCRIPTED", &[]).unwrap();
    assert_eq!(scripted.capabilities, SPARK_DS_BATCH_READ);
    assert_eq!(
        scripted.schema().unwrap_err(),
        "`scripted` cannot infer a schema: give one"
    );

    let inert = host::create("inert", &[]).unwrap();
    assert_eq!(inert.capabilities, 0);
    let error = inert.plan(&Schema::empty(), None).unwrap_err();
    assert_eq!(error, "`inert` does not support batch reads");

    assert_eq!(
        host::create("other", &[]).unwrap_err(),
        r#"the library has no data source `other`, only ["Echo", "scripted", "inert", "picky", "ticker", "ledger"]"#
    );
}

#[test]
fn a_cut_partition_is_an_error() {
    let mut plan = plan_echo().unwrap();
    plan.partitions[0].pop();
    assert!(plan.read(0).unwrap_err().starts_with("cannot deserialize"));
}

#[test]
fn short_structs_are_refused() {
    for name in [
        "SparkDsCreateInfo",
        "SparkDsReaderInfo",
        "SparkDsPartitionsInfo",
        "SparkDsReadInfo",
        "SparkDsTaskContext",
    ] {
        SHORTENED.set(name);
        let error = plan_echo().and_then(|plan| plan.read(0)).unwrap_err();
        assert!(
            error.starts_with(&format!("the host's {name} has")),
            "{error}"
        );
    }
    SHORTENED.set("SparkDsHost");
    assert!(host::init().is_none());
}

#[test]
fn the_host_gets_the_records_that_it_wants() {
    host::init().unwrap();
    log::warn!(target: "source", "a\0b 🦀");
    log::debug!("unwanted");
    assert_eq!(LOG.take(), [(SPARK_DS_LOG_WARN, "source: a\\0b 🦀".into())]);
}
