//! The smallest JNI data source.
