//! The Java values that the interface passes. Each function holds one element's reference at a
//! time, so that any number of them fit in one frame.

use jni::Env;
use jni::objects::{JByteArray, JObjectArray, JString};

use crate::Fault;
use crate::interface::Message;

pub(super) type JByteArrays<'local> = JObjectArray<'local, JByteArray<'local>>;

/// Null counts as empty.
pub(super) fn take_bytes(env: &Env<'_>, array: JByteArray<'_>) -> Result<Vec<u8>, Fault> {
    let bytes = if array.is_null() {
        Vec::new()
    } else {
        env.convert_byte_array(&array)?
    };
    env.delete_local_ref(array);
    Ok(bytes)
}

/// Null counts as empty.
pub(super) fn byte_lists(env: &mut Env<'_>, list: &JByteArrays<'_>) -> Result<Vec<Vec<u8>>, Fault> {
    let count = if list.is_null() { 0 } else { list.len(env)? };
    let element = |index| {
        let array = list.get_element(env, index)?;
        take_bytes(env, array)
    };
    (0..count).map(element).collect()
}

pub(super) fn string_array<'local>(
    env: &mut Env<'local>,
    texts: impl ExactSizeIterator<Item = impl AsRef<str>>,
) -> Result<JObjectArray<'local, JString<'local>>, Fault> {
    let array = JObjectArray::<JString>::new(env, texts.len(), JString::null())?;
    for (index, text) in texts.enumerate() {
        let string = env.new_string(text)?;
        array.set_element(env, index, &string)?;
        env.delete_local_ref(string);
    }
    Ok(array)
}

pub(super) fn message_array<'local>(
    env: &mut Env<'local>,
    messages: &[Message],
) -> Result<JByteArrays<'local>, Fault> {
    let array = JObjectArray::<JByteArray>::new(env, messages.len(), JByteArray::null())?;
    for (index, message) in messages.iter().enumerate() {
        if let Some(message) = message {
            let bytes = env.byte_array_from_slice(message)?;
            array.set_element(env, index, &bytes)?;
            env.delete_local_ref(bytes);
        }
    }
    Ok(array)
}
