//! What the file of a shared library says about itself.

use std::path::Path;

/// The names of the data sources in a library, if it tells them.
pub fn source_names(path: &Path) -> Vec<String> {
    Vec::from_iter(path.file_name().and_then(ferrule_registry::installed_name))
}
