//! `bench_jni`: the benchmark's data through the JNI interface. Ferrule and the peer that follows
//! Spark's proposal both load this library.

#[path = "../../../tests/libraries/minimal-jni/src/exports.rs"]
mod exports;
#[path = "../../source/src/in_memory.rs"]
mod in_memory;
mod sink;

use in_memory::open;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
