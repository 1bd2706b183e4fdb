//! The optional second table: `ferrule_init` and what it adds.

use std::ffi::c_void;
use std::ptr;

use ferrule_abi as abi;

use super::argument::{CStrings, argument, c_string};
use super::sink::{self, Sinks};
use super::{CLibrary, accounting, copy_table, table_size};
use crate::{Fault, HostSettings, LoadError, WantedSettings};

/// The host's copy of the table, with NULL in the slots that the library does not know.
pub(super) fn initialise(init: abi::FerruleInit) -> Result<abi::FerruleLibrary, LoadError> {
    let host = Box::into_raw(argument!(abi::FerruleHost {
        count: Some(accounting::count),
        reserve: Some(accounting::reserve),
        release: Some(accounting::release),
        set_input_file: Some(super::host::set_input_file),
    }));
    let mut table = ptr::null();
    // SAFETY: the interface contract, with a host that lives until exit.
    unsafe {
        let status = init(host, &raw mut table);
        let size = table_size("ferrule_init", status, table, size_of::<i64>())?;
        Ok(copy_table(table, size))
    }
}

impl CLibrary {
    /// `None` if the library takes no settings.
    pub(super) fn ask_for_settings(&self, name: &str) -> Result<Option<WantedSettings>, Fault> {
        if self.extension.create_with.is_none() {
            return Ok(None);
        }
        let mut sinks = Sinks::default();
        if let Some(ask) = self.extension.wanted_settings {
            let name = c_string(name)?;
            // SAFETY: the interface contract. The sink expects this context.
            let status = unsafe { ask(name.as_ptr(), sink::add_item, sinks.as_context()) };
            self.check("wanted_settings", status)?;
        }
        WantedSettings::new(sinks.items("add_key")?).map(Some)
    }

    /// Calls `create_with` if the library has it, and otherwise `create`.
    ///
    /// # Safety
    ///
    /// `info` is that of the source `name`, all that it points to is alive, and `out` is writable.
    pub(super) unsafe fn create_source(
        &self,
        name: &str,
        info: &abi::SparkDsCreateInfo,
        settings: &HostSettings,
        capabilities: &mut u64,
        out: *mut *mut c_void,
    ) -> Result<(), Fault> {
        let wanted = self.ask_for_settings(name)?;
        let Some((create_with, wanted)) = self.extension.create_with.zip(wanted) else {
            // SAFETY: the interface contract, and the caller's promise.
            return unsafe { super::call!(self, create(info, capabilities, out)) };
        };
        let session = CSettings::new(&wanted.select(&settings.session)?)?;
        let hadoop = CSettings::new(&wanted.select(&settings.hadoop)?)?;
        let more = argument!(abi::FerruleCreateInfo {
            session: &raw const *session.list,
            hadoop: &raw const *hadoop.list,
            parallelism: settings.parallelism.into(),
        });
        // SAFETY: as above, and the settings outlive the call.
        let status = unsafe { create_with(info, &*more, capabilities, out) };
        self.check("create_with", status)
    }
}

struct CSettings {
    list: Box<abi::FerruleSettings>,
    _texts: [CStrings; 2],
}

impl CSettings {
    fn new(pairs: &[(&str, &str)]) -> Result<Self, Fault> {
        let keys = CStrings::new(pairs.iter().map(|pair| pair.0))?;
        let values = CStrings::new(pairs.iter().map(|pair| pair.1))?;
        Ok(Self {
            list: argument!(abi::FerruleSettings {
                keys: keys.pointers.as_ptr(),
                values: values.pointers.as_ptr(),
                count: pairs.len() as i64,
            }),
            _texts: [keys, values],
        })
    }
}
