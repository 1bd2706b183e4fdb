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
    // Text that a type wants as a `&str` must fit in here, and the default has only 4 KiB.
    let mut scratch = vec![0; bytes.len()];
    ciborium::de::from_reader_with_buffer(bytes, &mut scratch)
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

#[cfg(test)]
mod tests {
    use super::*;

    struct Length(usize);

    /// Asks for a `&str`, as a URL or a regular expression does.
    impl<'de> serde::Deserialize<'de> for Length {
        fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            input.deserialize_str(Self(0))
        }
    }

    impl serde::de::Visitor<'_> for Length {
        type Value = Self;

        fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            out.write_str("text")
        }

        fn visit_str<E>(self, text: &str) -> Result<Self, E> {
            Ok(Self(text.len()))
        }
    }

    #[test]
    fn text_of_any_length_is_lent_to_its_type() {
        let bytes = encode(&"a".repeat(5000), Vec::new()).unwrap();
        assert_eq!(decode::<Length>(&mut &bytes[..]).unwrap().0, 5000);
    }
}
