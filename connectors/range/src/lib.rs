//! The native_range data source.
