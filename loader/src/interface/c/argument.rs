//! Arguments in the form that C expects.

use std::ffi::{CString, c_char};

use crate::Fault;

/// Boxes one of the interface's argument structs, with its size set and its padding zeroed.
macro_rules! argument {
    ($ty:ty { $($field:ident: $value:expr),* $(,)? }) => {{
        // SAFETY: these structs hold only integers, pointers and optional functions, for all of
        // which zero is valid.
        let mut argument = unsafe { Box::<$ty>::new_zeroed().assume_init() };
        argument.size = size_of::<$ty>() as i64;
        $(argument.$field = $value;)*
        argument
    }};
}
pub(super) use argument;

/// A C array of C strings. Even an empty one has a non-NULL pointer.
pub(super) struct CStrings {
    pub pointers: Vec<*const c_char>,
    _owners: Vec<CString>,
}

impl CStrings {
    pub fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Result<Self, Fault> {
        let owners = texts.map(c_string).collect::<Result<Vec<_>, _>>()?;
        Ok(Self {
            pointers: owners.iter().map(|text| text.as_ptr()).collect(),
            _owners: owners,
        })
    }
}

pub(super) fn c_string(text: &str) -> Result<CString, Fault> {
    CString::new(text).map_err(|error| Fault::new(error.to_string()))
}
