//! How an author's values travel from the driver to the executors.
//!
//! The format is CBOR because JSON loses NaN and the infinities, and refuses most map keys.

use std::any::type_name;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Context, Result};

/// Appends `value` to `bytes`.
pub(crate) fn encode<T: Serialize>(value: &T, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    ciborium::into_writer(value, &mut bytes)
        .with_context(|| format!("cannot serialize `{}`", type_name::<T>()))?;
    Ok(bytes)
}

/// Takes one value from the front of `bytes`.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T> {
    ciborium::from_reader(bytes)
        .with_context(|| format!("cannot deserialize `{}`", type_name::<T>()))
}
