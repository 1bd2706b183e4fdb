//! Passes a library's arrays and schemas on to an engine.
//!
//! Most go as they are. Those of a JNI library may be released only on a thread that is attached to
//! the JVM, and an engine may move out any child and release it alone. So each of their structs is
//! replaced with a *relay*: a copy whose release drops one reference to the library's whole tree.
//! Relays also leave out the columns that a library has not pruned.

use std::sync::Arc;
use std::{mem, ptr};

use ferrule_abi::{ArrowArray, ArrowSchema};

use super::{Callbacks, OwnedArray, OwnedSchema};
use crate::fault::{Fault, refuse};

/// More than any type that Spark can plan has, also with the extra level of each map.
const MAX_DEPTH: usize = 256;

/// What a relay's `private_data` points to.
struct Relay<T: Node, Tree> {
    children: Vec<Child<T>>,
    dictionary: Option<Child<T>>,
    _tree: Arc<Tree>,
}

trait Node {
    /// Does nothing if the engine has moved the struct out.
    fn release(&mut self);
}

/// A relay beneath another. A list of these is a list of pointers, as Arrow wants it.
#[repr(transparent)]
struct Child<T: Node>(*mut T);

impl<T: Node> Child<T> {
    fn new(node: T) -> Self {
        Self(Box::into_raw(Box::new(node)))
    }
}

impl<T: Node> Drop for Child<T> {
    fn drop(&mut self) {
        // SAFETY: from `Box::into_raw`, and the engine is done with it once it releases the parent.
        unsafe { Box::from_raw(self.0) }.release();
    }
}

/// Arrays and schemas have the same fields for their children and their release.
macro_rules! relay {
    ($owned:ident, $raw:ident, $subject:literal) => {
        impl Node for $raw {
            fn release(&mut self) {
                // SAFETY: the struct's own callback, and only its owner calls this.
                unsafe { Callbacks::Plain.release(self.release, self) };
            }
        }

        impl $owned {
            /// For an engine to release on any thread, with only `columns` if those are given.
            pub(crate) fn hand_over(mut self, columns: Option<&[usize]>) -> Result<$raw, Fault> {
                if self.raw.release.is_none() {
                    refuse!("{} was not filled in: its `release` is NULL", $subject);
                }
                if matches!((self.callbacks, columns), (Callbacks::Plain, None)) {
                    return Ok(mem::take(&mut self.raw));
                }
                let tree = Arc::new(self);
                Self::relay(&tree, &tree.raw, columns, 0).map_err(|it| it.or_about($subject))
            }

            fn relay(
                tree: &Arc<Self>,
                node: &$raw,
                columns: Option<&[usize]>,
                depth: usize,
            ) -> Result<$raw, Fault> {
                if depth > MAX_DEPTH {
                    refuse!("is nested more than {MAX_DEPTH} levels deep");
                }
                // SAFETY: all three come from a struct of `tree`, which is under the Arrow contract.
                let (children, dictionary) = unsafe {
                    let children = super::children(node.children, node.n_children)?;
                    (children, node.dictionary.as_ref())
                };
                let child = |node| Self::relay(tree, node, None, depth + 1).map(Child::new);
                let children = select(children, columns)?.into_iter().map(child);
                let mut relay = Box::new(Relay {
                    children: children.collect::<Result<_, Fault>>()?,
                    dictionary: dictionary.map(child).transpose()?,
                    _tree: tree.clone(),
                });
                Ok($raw {
                    n_children: relay.children.len() as i64,
                    children: relay.children.as_mut_ptr().cast(),
                    dictionary: relay.dictionary.as_ref().map_or(ptr::null_mut(), |it| it.0),
                    release: Some(Self::release_relay),
                    private_data: Box::into_raw(relay).cast(),
                    ..*node
                })
            }

            unsafe extern "C" fn release_relay(node: *mut $raw) {
                // SAFETY: an engine releases a relay once, and its private data is the box above.
                unsafe {
                    (*node).release = None;
                    drop(Box::from_raw(
                        (*node).private_data.cast::<Relay<$raw, Self>>(),
                    ));
                }
            }
        }
    };
}

relay!(OwnedArray, ArrowArray, "the batch");
relay!(OwnedSchema, ArrowSchema, "the schema");

fn select<'a, T>(all: Vec<&'a T>, columns: Option<&[usize]>) -> Result<Vec<&'a T>, Fault> {
    let Some(columns) = columns else {
        return Ok(all);
    };
    let selected = columns.iter().map(|&at| all.get(at).copied());
    (selected.collect::<Option<_>>())
        .ok_or_else(|| Fault::new(format!("has {} columns, fewer than planned", all.len())))
}
