//! The libraries of macOS.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use ferrule_registry::Platform;
use object::read::macho::{FatArch, LoadCommandVariant, MachHeader, MachOFatFile32, MachOFile};
use object::{ReadCache, ReadRef};

use super::{Linking, processor, text};

pub(super) fn linking<'a>(
    file: &MachOFile<'a, impl MachHeader, impl ReadRef<'a>>,
) -> object::Result<Linking> {
    let mut linking = Linking {
        passes_search_path_on: true,
        ..Linking::default()
    };
    let mut commands = file.macho_load_commands()?;
    while let Some(command) = commands.next()? {
        let string = |at| command.string(file.endian(), at).map(text);
        match command.variant()? {
            LoadCommandVariant::Rpath(rpath) => linking.search_path.push(string(rpath.path)?),
            LoadCommandVariant::IdDylib(id) => {
                linking.own_name = string(id.dylib.name)?.rsplit('/').next().map(str::to_owned);
            }
            _ => {}
        }
    }
    Ok(linking)
}

/// A copy of a platform's part of a universal binary. Any other file is returned as it is.
pub fn part_for(mut file: File, platform: &str) -> io::Result<File> {
    let is_wanted = |part: &&object::macho::FatArch32| {
        Platform::new("osx", &processor(part.architecture(), true), false).as_str() == platform
    };
    let range = MachOFatFile32::parse(&ReadCache::new(&file))
        .ok()
        .and_then(|parts| Some(parts.arches().iter().find(is_wanted)?.file_range()));
    let Some((start, length)) = range else {
        return Ok(file);
    };
    let mut part = tempfile::tempfile()?;
    file.seek(SeekFrom::Start(start))?;
    io::copy(&mut file.take(length), &mut part)?;
    Ok(part)
}
