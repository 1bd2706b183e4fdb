//! The native_parquet data source.
