//! The native half of Ferrule's jar: the JNI entry points of `dev.ferrule.spark.bridge.Bridge`.
//!
//! This crate joins the registry to the loader and carries values across JNI. It has no rules of
//! its own. Text crosses as UTF-8 bytes. What Java must keep or send to executors crosses as JSON
//! that only Rust reads; what lives in Rust is named by a checked handle.

mod document;
#[allow(unsafe_code, reason = "exporting a symbol is unsafe")]
mod entry;
mod error;
mod facts;
mod guard;
mod handles;
mod host;
mod logger;
mod marshal;
mod network;
mod pool;
mod settings;
mod spark;
