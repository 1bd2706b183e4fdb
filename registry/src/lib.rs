//! Finds native Spark data sources by name: packages and installed libraries.
