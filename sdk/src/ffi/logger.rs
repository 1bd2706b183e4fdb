//! Sends the `log` facade to the host.

use std::ffi::c_char;
use std::sync::OnceLock;

use ferrule_abi::*;
use log::{Level, LevelFilter, Log, Metadata, Record};

use super::guard::c_string;

struct HostLogger {
    log: unsafe extern "C" fn(i32, *const c_char),
    is_enabled: Option<unsafe extern "C" fn(i32) -> bool>,
}

/// Does nothing if the library already has a logger.
pub(super) unsafe fn install(host: &SparkDsHost) {
    static LOGGER: OnceLock<HostLogger> = OnceLock::new();

    let Some(log) = host.log else { return };
    let is_enabled = host.is_log_enabled;
    if log::set_logger(LOGGER.get_or_init(|| HostLogger { log, is_enabled })).is_ok() {
        // Spark's level can change at any time, so the host decides for each record.
        log::set_max_level(LevelFilter::Trace);
    }
}

fn host_level(level: Level) -> i32 {
    match level {
        Level::Error => SPARK_DS_LOG_ERROR,
        Level::Warn => SPARK_DS_LOG_WARN,
        Level::Info => SPARK_DS_LOG_INFO,
        Level::Debug => SPARK_DS_LOG_DEBUG,
        Level::Trace => SPARK_DS_LOG_TRACE,
    }
}

impl Log for HostLogger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        // SAFETY: the host's callbacks work on any thread, until the process exits.
        let ask = |is_enabled: unsafe extern "C" fn(i32) -> bool| unsafe {
            is_enabled(host_level(metadata.level()))
        };
        self.is_enabled.is_none_or(ask)
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            let message = c_string(&format!("{}: {}", record.target(), record.args()));
            // SAFETY: as in `enabled`, and the message outlives the call.
            unsafe { (self.log)(host_level(record.level()), message.as_ptr()) }
        }
    }

    fn flush(&self) {}
}
