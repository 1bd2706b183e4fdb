//! Write a Spark data source in safe Rust.
