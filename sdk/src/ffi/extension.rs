//! The second entry point and its table, which only Ferrule calls.

use std::ffi::{c_char, c_int, c_void};

use ferrule_abi::*;

use super::arguments::{padded, text, texts};
use super::call::{send, status};
use super::host;
use super::planning;
use super::source::{complete_schema, create_with};
use crate::export::{Export, Library};
use crate::{Options, Result};

/// The body of `ferrule_init`.
///
/// # Safety
/// The caller follows the C interface.
pub unsafe fn extend<L: Library>(
    host: *const FerruleHost,
    out: *mut *const FerruleLibrary,
) -> c_int {
    let table: &'static FerruleLibrary = &const {
        let mut table = FerruleLibrary {
            size: size_of::<FerruleLibrary>() as i64,
            create_with: Some(create_with::<L>),
            wanted_settings: Some(wanted_settings::<L>),
            complete_schema: None,
            scan_features: Some(planning::scan_features::<L>),
            prune_fields: Some(planning::prune_fields),
            advise: Some(planning::advise),
            partition_hosts: Some(planning::partition_hosts),
            stream_partition_hosts: Some(planning::stream_partition_hosts),
            counters: Some(host::counters::<L>),
        };
        // A slot that is set costs a call, so it stays NULL unless a source has its trait.
        let mut exports = L::EXPORTS;
        while let [export, rest @ ..] = exports {
            if export.complete_schema.is_some() {
                table.complete_schema = Some(complete_schema);
            }
            exports = rest;
        }
        table
    };
    // SAFETY: the host is the caller's, and `out` is writable.
    unsafe {
        host::remember(host);
        out.write(table);
    }
    0
}

unsafe extern "C" fn wanted_settings<L: Library>(
    name: *const c_char,
    add_key: SparkDsSink,
    context: *mut c_void,
) -> c_int {
    status(|| {
        // SAFETY: the name lives for the call.
        let name = unsafe { text(name) }?;
        for key in Export::find(L::EXPORTS, name)?.settings {
            // SAFETY: both are arguments of this call.
            unsafe { send(add_key, context, key.as_bytes()) };
        }
        Ok(())
    })
}

/// Adds whatever the host has put in `more`, which may be NULL.
pub(super) unsafe fn with_settings(
    options: Options,
    more: *const FerruleCreateInfo,
) -> Result<Options> {
    // SAFETY: the pointers are the host's, and both structs hold only integers and pointers.
    unsafe {
        let pairs = |settings| -> Result<_> {
            let list: FerruleSettings = padded(settings);
            let keys = texts(list.keys, list.count)?;
            Ok(keys.into_iter().zip(texts(list.values, list.count)?))
        };
        let more = padded(more);
        Ok(options
            .with_session(pairs(more.session)?)
            .with_hadoop(pairs(more.hadoop)?)
            .with_parallelism(more.parallelism.try_into().unwrap_or(0)))
    }
}

#[cfg(test)]
mod tests {
    use std::ptr;

    use super::*;

    #[test]
    fn an_older_or_newer_host_is_read_as_far_as_both_know() {
        #[repr(C)]
        struct Newer(FerruleCreateInfo, i64);

        let (keys, values) = ([c"a.B".as_ptr()], [c"c".as_ptr()]);
        let list = FerruleSettings {
            size: size_of::<FerruleSettings>() as i64,
            keys: keys.as_ptr(),
            values: values.as_ptr(),
            count: 1,
        };
        for (size, known) in [(8, 0), (16, 1), (20, 1), (24, 2), (32, 3), (40, 3)] {
            let info = FerruleCreateInfo {
                size,
                session: &list,
                hadoop: &list,
                parallelism: 7,
            };
            let newer = Newer(info, -1);
            // SAFETY: the struct has at least `size` bytes.
            let options =
                unsafe { with_settings(Options::default(), ptr::from_ref(&newer).cast()) };
            let options = options.unwrap();
            let seen = [
                options.session().text("a.B") == Some("c"),
                options.hadoop().text("a.B") == Some("c"),
                options.parallelism().is_some_and(|it| it.get() == 7),
            ];
            assert_eq!(seen, [known > 0, known > 1, known > 2], "{size}");
        }
    }
}
