//! The read benchmark's source, on the C interface.
