//! How an author's values travel between the driver, the executors and the checkpoint.
//!
//! Offsets must be JSON. The rest is CBOR, because JSON loses NaN and the infinities, and refuses
//! most map keys.

use std::any::type_name;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Context, Result, ensure};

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

/// One line of JSON, the same for equal offsets, since Spark compares the text.
pub(crate) fn encode_offset<T: Serialize + DeserializeOwned>(offset: &T) -> Result<String> {
    let encode = || {
        let mut json = serde_json::to_value(offset)?;
        ensure!(!json.is_null(), "it is null");
        json.sort_all_objects();
        // An offset that cannot be read back, such as one with a NaN, would ruin the checkpoint.
        T::deserialize(&json)?;
        Ok(json.to_string())
    };
    encode().with_context(|| format!("cannot keep the offset `{}` as JSON", type_name::<T>()))
}

pub(crate) fn decode_offset<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).with_context(|| {
        format!("cannot read the offset {json}; is the checkpoint another source's?")
    })
}
