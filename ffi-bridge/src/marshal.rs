//! Java's byte arrays, as text, options and documents.

use jni::Env;
use jni::objects::{JByteArray, JObjectArray};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// Java's `byte[][]`.
pub type JByteArrays<'local> = JObjectArray<'local, JByteArray<'local>>;

pub fn text(env: &Env<'_>, array: &JByteArray<'_>) -> Result<String> {
    String::from_utf8(env.convert_byte_array(array)?)
        .map_err(|error| Error::Internal(error.to_string()))
}

pub fn nullable(env: &Env<'_>, array: &JByteArray<'_>) -> Result<Option<Vec<u8>>> {
    Ok((!array.is_null())
        .then(|| env.convert_byte_array(array))
        .transpose()?)
}

pub fn texts(env: &mut Env<'_>, arrays: &JByteArrays<'_>) -> Result<Vec<String>> {
    each(env, arrays, text)
}

pub fn each<T>(
    env: &mut Env<'_>,
    arrays: &JByteArrays<'_>,
    convert: fn(&Env<'_>, &JByteArray<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let count = arrays.len(env)?;
    let element = |index| {
        let array = arrays.get_element(env, index)?;
        let converted = convert(env, &array);
        env.delete_local_ref(array);
        converted
    };
    (0..count).map(element).collect()
}

/// Options or settings, from keys and values in turn.
pub fn pairs<T: FromIterator<(String, String)>>(
    env: &mut Env<'_>,
    arrays: &JByteArrays<'_>,
) -> Result<T> {
    let mut texts = texts(env, arrays)?.into_iter();
    Ok(std::iter::from_fn(|| texts.next().zip(texts.next())).collect())
}

pub fn document<T: DeserializeOwned>(env: &Env<'_>, array: &JByteArray<'_>) -> Result<T> {
    Ok(serde_json::from_slice(&env.convert_byte_array(array)?)?)
}

pub fn to_document<'local>(
    env: &mut Env<'local>,
    document: &impl Serialize,
) -> Result<JByteArray<'local>> {
    Ok(env.byte_array_from_slice(&serde_json::to_vec(document)?)?)
}

/// Holds one local reference at a time, however many items there are.
pub fn to_arrays<'local>(
    env: &mut Env<'local>,
    items: &[impl AsRef<[u8]>],
) -> Result<JByteArrays<'local>> {
    let arrays = JObjectArray::<JByteArray>::new(env, items.len(), JByteArray::null())?;
    for (index, item) in items.iter().enumerate() {
        let array = env.byte_array_from_slice(item.as_ref())?;
        arrays.set_element(env, index, &array)?;
        env.delete_local_ref(array);
    }
    Ok(arrays)
}
