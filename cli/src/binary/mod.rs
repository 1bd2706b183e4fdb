//! What the file of a shared library says about itself, on any platform and without loading it.

mod dependencies;
mod elf;
mod macho;

use std::fs::File;
use std::path::Path;

use ferrule_registry::Platform;
use object::{Architecture, BinaryFormat, Object, ObjectKind, ObjectSection, ReadCache};

pub use dependencies::{Dependency, Needs, Provider};
pub use elf::Glibc;
pub use macho::part_for;

/// Where `export!` and the C header put the names of the data sources, each followed by a NUL.
const NAMES_SECTION: &str = ".ferrule";

pub struct Binary {
    pub platform: Platform,
    /// The data sources, if the library lists them.
    pub names: Vec<String>,
    pub linking: Linking,
    format: BinaryFormat,
    /// The shared libraries that it links to.
    needed: Vec<String>,
}

/// What a binary tells the system's loader.
#[derive(Default)]
pub struct Linking {
    /// The file name by which other libraries ask for it.
    pub own_name: Option<String>,
    /// The oldest glibc that can load it.
    glibc: Option<Glibc>,
    /// The folders in which its dependencies are looked for, as it spells them.
    search_path: Vec<String>,
    /// Whether those folders also serve the dependencies' own dependencies.
    passes_search_path_on: bool,
}

impl Binary {
    /// An error is the reason why the file is no shared library.
    pub fn read(file: &File) -> Result<Self, String> {
        let data = ReadCache::new(file);
        let unreadable = |error| format!("it is not a shared library, or is cut short ({error})");
        let object = object::File::parse(&data).map_err(unreadable)?;
        if object.kind() != ObjectKind::Dynamic {
            return Err("it is a program or an object file, not a shared library".to_owned());
        }
        Self::of(&object).map_err(unreadable)
    }

    /// Whether the library lists its data sources, and this is none of them.
    pub fn lacks_source(&self, name: &str) -> bool {
        let is_other = |it: &String| it.to_lowercase() != name.to_lowercase();
        !self.names.is_empty() && self.names.iter().all(is_other)
    }

    fn of<'a>(object: &object::File<'a, impl object::ReadRef<'a>>) -> object::Result<Self> {
        let needed = object.import_libraries()?;
        let needed = needed.map(|library| Ok(text(library?.name())));
        let needed = needed.collect::<object::Result<Vec<_>>>()?;
        let (os, linking) = match object {
            object::File::Elf32(file) => ("linux", elf::linking(file)?),
            object::File::Elf64(file) => ("linux", elf::linking(file)?),
            object::File::MachO32(file) => ("osx", macho::linking(file)?),
            object::File::MachO64(file) => ("osx", macho::linking(file)?),
            _ => ("windows", Linking::default()),
        };
        let is_musl = needed.iter().any(|name| elf::is_musl(name));
        let processor = processor(object.architecture(), object.is_little_endian());
        let names = object.section_by_name(NAMES_SECTION).map(|it| it.data());
        let names = names.transpose()?.unwrap_or_default().split(|&it| it == 0);
        Ok(Self {
            platform: Platform::new(os, &processor, is_musl),
            // The linker may pad between the names.
            names: names.filter(|name| !name.is_empty()).map(text).collect(),
            linking,
            format: object.format(),
            needed,
        })
    }
}

/// The data sources of a bare library: those that it lists, or else the one in its file name.
pub fn source_names(path: &Path, file: &File) -> Vec<String> {
    match Binary::read(file) {
        Ok(binary) if !binary.names.is_empty() => binary.names,
        _ => Vec::from_iter(path.file_name().and_then(ferrule_registry::installed_name)),
    }
}

/// As the JVM names it.
fn processor(architecture: Architecture, is_little_endian: bool) -> String {
    match architecture {
        Architecture::PowerPc64 if is_little_endian => "ppc64le".to_owned(),
        Architecture::PowerPc64 => "ppc64".to_owned(),
        other => format!("{other:?}").to_lowercase(),
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
