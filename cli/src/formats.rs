//! The short names that a native data source cannot have.

/// Ferrule's own, and those of every Spark. Avro and Kafka are modules that a Spark may lack.
#[rustfmt::skip]
pub const TAKEN: &[&str] = &[
    "binaryfile", "console", "csv", "ferrule", "ferrule_sources", "hive", "image", "jdbc", "json",
    "libsvm", "memory", "noop", "orc", "parquet", "rate", "rate-micro-batch", "socket",
    "state-metadata", "statestore", "text", "xml",
];
