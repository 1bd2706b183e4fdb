//! What the file of a library says, without loading it.

use std::fs::File;
use std::path::Path;

use object::{Object, ReadCache};

use crate::interface::ENTRY_POINTS;

/// The interface, "C" or "JNI", that a library exports.
pub fn exported_interface(library: File) -> Result<&'static str, String> {
    let data = ReadCache::new(library);
    let exports = || {
        object::File::parse(&data)?
            .exports()?
            .collect::<object::Result<Vec<_>>>()
    };
    let exports =
        exports().map_err(|error| format!("its library is not a shared library ({error})"))?;
    // Mach-O puts an underscore before each name.
    let is_exported = |wanted: &str| {
        exports
            .iter()
            .filter_map(|export| export.name().into_name())
            .any(|name| name.strip_prefix(b"_").unwrap_or(name) == wanted.as_bytes())
    };
    let interface = ENTRY_POINTS.iter().find(|(_, symbol)| is_exported(symbol));
    interface.map(|(name, _)| *name).ok_or_else(no_entry_point)
}

pub(crate) fn no_entry_point() -> String {
    let [(_, c), (_, jni)] = ENTRY_POINTS;
    format!("it is no data source: it exports neither `{c}` nor `{jni}`")
}

/// `dlopen` maps segments without comparing them to the file's length, so a half-copied library
/// would end the process with SIGBUS. It reports every other defect itself.
pub(crate) fn is_truncated_elf(path: &Path) -> bool {
    use object::read::elf::{FileHeader, ProgramHeader};
    let reaches_past_end = || {
        let file = File::open(path).ok()?;
        let length = file.metadata().ok()?.len();
        let data = ReadCache::new(file);
        let header = object::elf::FileHeader64::<object::Endianness>::parse(&data).ok()?;
        let endian = header.endian().ok()?;
        let segments = header.program_headers(endian, &data).ok()?;
        Some(
            segments
                .iter()
                .map(|segment| segment.file_range(endian))
                .any(|(start, size)| start.saturating_add(size) > length),
        )
    };
    reaches_past_end().unwrap_or(false)
}
