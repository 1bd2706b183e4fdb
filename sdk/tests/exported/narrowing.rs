//! Capabilities that depend on the options.

use ferrule_abi::*;
use ferrule_sdk::arrow_schema::Schema;

use crate::host::{self, Source};
use crate::sources::events;

fn without(name: &str, operation: &str) -> Source {
    host::create(name, &[("without", operation)]).unwrap()
}

#[test]
fn an_operation_that_is_turned_off_loses_its_bits() {
    let (write, truncate) = (SPARK_DS_BATCH_WRITE, SPARK_DS_BATCH_TRUNCATE);
    for (name, operation, expected) in [
        ("scripted", "BatchRead", 0),
        ("scripted", "BatchWrite", SPARK_DS_BATCH_READ),
        ("ticker", "StreamRead", 0),
        ("ledger", "BatchWrite", SPARK_DS_STREAMING_WRITE),
        ("ledger", "BatchOverwrite", write | SPARK_DS_STREAMING_WRITE),
        ("ledger", "StreamWrite", write | truncate),
    ] {
        assert_eq!(
            without(name, operation).capabilities,
            expected,
            "{operation}"
        );
    }
}

#[test]
fn a_host_that_asks_anyway_is_refused() {
    let schema = &Schema::empty();
    let write = |operation, mode, query| without("ledger", operation).writer(schema, mode, query);
    for (error, what) in [
        (
            without("scripted", "BatchRead").reader(schema).err(),
            "batch reads",
        ),
        (
            without("ticker", "StreamRead").stream_reader(schema).err(),
            "streaming reads",
        ),
        (
            write("BatchWrite", SPARK_DS_WRITE_TRUNCATE, None).err(),
            "batch writes",
        ),
        (
            write("BatchOverwrite", SPARK_DS_WRITE_TRUNCATE, None).err(),
            "batch overwrites",
        ),
        (
            write("StreamWrite", SPARK_DS_WRITE_APPEND, Some(c"q")).err(),
            "streaming writes",
        ),
    ] {
        let error = error.unwrap();
        assert!(
            error.ends_with(&format!("does not support {what} with these options")),
            "{error}"
        );
    }
    assert!(events().is_empty());
    write("BatchOverwrite", SPARK_DS_WRITE_APPEND, None).unwrap();
}
