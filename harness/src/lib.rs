//! Runs a native Spark data source through the real loader, without Spark or a JVM.
