//! The libraries of Linux.

use std::fmt;

use object::ReadRef;
use object::elf::{DT_RPATH, DT_RUNPATH, DT_SONAME};
use object::read::elf::{ElfFile, FileHeader};
use serde::{Serialize, Serializer};

use super::{Linking, text};

/// A version of glibc.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Glibc(u32, u32);

impl Glibc {
    /// The oldest that Rust supports, and old enough for any Linux that runs Spark.
    pub const PORTABLE: Self = Self(2, 17);

    /// The release that first had a version of symbols, such as `GLIBC_2.3.4`.
    fn providing(version: &str) -> Option<Self> {
        match version.strip_prefix("GLIBC_")? {
            // Packed relocations, which an older loader refuses.
            "ABI_DT_RELR" => Some(Self(2, 36)),
            numbers => {
                let mut numbers = numbers.split('.').map(str::parse);
                Some(Self(numbers.next()?.ok()?, numbers.next()?.ok()?))
            }
        }
    }
}

impl fmt::Display for Glibc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

impl Serialize for Glibc {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Whether a dependency is musl's C library, under its own name or Alpine's.
pub(super) fn is_musl(name: &str) -> bool {
    name == "libc.so" || name.starts_with("libc.musl-")
}

pub(super) fn linking<'a>(
    file: &ElfFile<'a, impl FileHeader, impl ReadRef<'a>>,
) -> object::Result<Linking> {
    let table = file.elf_dynamic_table()?;
    let entry = |tag| {
        let entry = table.iter().find(|entry| entry.tag == tag);
        entry.map(|entry| table.string(entry).map(text)).transpose()
    };
    let run_path = entry(DT_RUNPATH)?;
    let passes_search_path_on = run_path.is_none();
    let search_path = run_path.or(entry(DT_RPATH)?).unwrap_or_default();
    Ok(Linking {
        own_name: entry(DT_SONAME)?,
        glibc: glibc(file)?,
        search_path: search_path.split(':').map(str::to_owned).collect(),
        passes_search_path_on,
    })
}

fn glibc<'a>(
    file: &ElfFile<'a, impl FileHeader, impl ReadRef<'a>>,
) -> object::Result<Option<Glibc>> {
    let (sections, endian, data) = (file.elf_section_table(), file.endian(), file.data());
    let Some((mut libraries, strings)) = sections.gnu_verneed(endian, data)? else {
        return Ok(None);
    };
    let strings = sections.strings(endian, data, strings)?;
    let mut newest = None;
    while let Some((_, mut versions)) = libraries.next()? {
        while let Some(version) = versions.next()? {
            newest = newest.max(Glibc::providing(&text(version.name(endian, strings)?)));
        }
    }
    Ok(newest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        let of = Glibc::providing;
        assert!(of("GLIBC_2.3.4") < of("GLIBC_2.17"));
        assert!(of("GLIBC_2.34") < of("GLIBC_ABI_DT_RELR"));
        assert_eq!(of("GLIBC_2.17"), Some(Glibc::PORTABLE));
        assert_eq!(of("GLIBC_PRIVATE").or(of("GLIBCXX_3.4")), None);
    }
}
