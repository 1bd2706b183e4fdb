//! The read benchmark's source, on the JNI interface.
