//! An `ArrowSchema` that the host must release.

use std::ffi::{CStr, c_char};

use arrow_schema::ffi::FFI_ArrowSchema;
use ferrule_abi::{ARROW_FLAG_NULLABLE, ArrowSchema};

use super::Callbacks;
use crate::fault::{Fault, refuse};

/// A schema for a library to fill or to read. Released on drop, unless the library moved it.
pub(crate) struct OwnedSchema {
    pub(super) raw: ArrowSchema,
    pub(super) callbacks: Callbacks,
}

// SAFETY: as with an array, any thread may release a schema, and a shared one is only read.
unsafe impl Send for OwnedSchema {}
// SAFETY: as above.
unsafe impl Sync for OwnedSchema {}

impl OwnedSchema {
    pub(crate) fn empty(callbacks: Callbacks) -> Self {
        Self {
            raw: ArrowSchema::default(),
            callbacks,
        }
    }

    pub(crate) fn export(schema: &arrow_schema::Schema) -> Result<Self, Fault> {
        let exported =
            FFI_ArrowSchema::try_from(schema).map_err(|error| Fault::new(error.to_string()))?;
        // SAFETY: both types are Arrow's `struct ArrowSchema`, which may be moved. Ownership passes to `Self`.
        let raw = unsafe { std::mem::transmute::<FFI_ArrowSchema, ArrowSchema>(exported) };
        Ok(Self {
            raw,
            callbacks: Callbacks::Plain,
        })
    }

    /// Whoever writes through this pointer takes on the Arrow contract.
    pub(crate) fn as_mut_ptr(&mut self) -> *mut ArrowSchema {
        &raw mut self.raw
    }

    pub(crate) fn is_released(&self) -> bool {
        self.raw.release.is_none()
    }

    pub(crate) fn root(&self) -> Result<SchemaNode<'_>, Fault> {
        if self.is_released() {
            refuse!("was not filled in: its `release` is NULL");
        }
        SchemaNode::new(&self.raw)
    }
}

impl Drop for OwnedSchema {
    fn drop(&mut self) {
        // SAFETY: the schema's own callback, and every `SchemaNode` has ended its borrow.
        unsafe { self.callbacks.release(self.raw.release, &mut self.raw) };
    }
}

/// One field of an [`OwnedSchema`].
pub(crate) struct SchemaNode<'a> {
    raw: &'a ArrowSchema,
    pub format: &'a str,
    pub name: &'a str,
    pub nullable: bool,
    pub has_dictionary: bool,
}

impl<'a> SchemaNode<'a> {
    fn new(raw: &'a ArrowSchema) -> Result<Self, Fault> {
        let text = |pointer: *const c_char| -> &'a CStr {
            if pointer.is_null() {
                return c"";
            }
            // SAFETY: by the Arrow contract, a string that lives as long as the schema.
            unsafe { CStr::from_ptr(pointer) }
        };
        let name = text(raw.name);
        let unreadable = |problem: &str| Fault::new(problem).within(&name.to_string_lossy());
        Ok(Self {
            raw,
            name: name
                .to_str()
                .map_err(|_| unreadable("has a name that is not UTF-8"))?,
            format: text(raw.format)
                .to_str()
                .map_err(|_| unreadable("has a format that is not UTF-8"))?,
            nullable: raw.flags & ARROW_FLAG_NULLABLE != 0,
            has_dictionary: !raw.dictionary.is_null(),
        })
    }

    pub(crate) fn children(&self) -> Result<Vec<Self>, Fault> {
        // SAFETY: both come from a schema that stays unreleased for `'a`.
        let children = unsafe { super::children(self.raw.children, self.raw.n_children) }?;
        children.into_iter().map(Self::new).collect()
    }

    /// Metadata is advisory, so any that is not text counts as absent.
    pub(crate) fn metadata(&self, key: &str) -> Option<String> {
        // SAFETY: the same C struct. A shared reference never runs arrow-rs's `Drop`.
        let schema = unsafe { &*std::ptr::from_ref(self.raw).cast::<FFI_ArrowSchema>() };
        schema.metadata().ok()?.remove(key)
    }
}
