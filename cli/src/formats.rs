//! The short names that a native data source cannot have.

/// The formats of Spark and its optional modules, and Ferrule's own.
#[rustfmt::skip]
pub const TAKEN: &[&str] = &[
    "avro", "binaryfile", "console", "csv", "ferrule", "ferrule_sources", "hive", "image", "jdbc",
    "json", "kafka", "libsvm", "memory", "noop", "orc", "parquet", "rate", "rate-micro-batch",
    "socket", "state-metadata", "statestore", "text", "xml",
];
