//! Writes packages.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, System, ZipWriter};

use crate::manifest::MANIFEST_NAME;
use crate::{ABI_VERSION, PackageReader, Platform, has_jar_extension};

const JAR_MANIFEST_NAME: &str = "META-INF/MANIFEST.MF";
const JAR_MANIFEST: &str = "Manifest-Version: 1.0\r\n\r\n";

/// Nothing of the time, the files' modes or the machine gets into a package.
const ENTRY: SimpleFileOptions = SimpleFileOptions::DEFAULT
    .compression_method(CompressionMethod::Deflated)
    .system(System::Unix);

/// Writes a package in which each platform's library serves the data sources `names`.
pub fn pack(package: &Path, names: &[&str], libraries: &[(Platform, &Path)]) -> io::Result<()> {
    let mut writer = PackageWriter::default();
    for (platform, library) in libraries {
        writer.add_library(platform, library)?;
    }
    writer.write(package, names)
}

/// The files of a package that is yet to be written. Each platform has a folder.
#[derive(Debug, Default)]
pub struct PackageWriter<'a> {
    /// The library's entry, by platform.
    libraries: BTreeMap<String, String>,
    files: BTreeMap<String, &'a Path>,
}

impl<'a> PackageWriter<'a> {
    /// Adds the one library of a platform.
    pub fn add_library(&mut self, platform: &Platform, library: &'a Path) -> io::Result<()> {
        if let Some(entry) = self.libraries.get(platform.as_str()) {
            return Err(refusal(format!(
                "a package has one library for {platform}, but {} and {} are both for it",
                self.files[entry].display(),
                library.display()
            )));
        }
        let entry = self.add_beside(platform, library, None)?;
        self.libraries.insert(platform.to_string(), entry);
        Ok(())
    }

    /// Adds a file to a platform's folder, under `name` or else its own. Returns its entry.
    pub fn add_beside(
        &mut self,
        platform: &Platform,
        file: &'a Path,
        name: Option<&str>,
    ) -> io::Result<String> {
        let name = name
            .or_else(|| file.file_name()?.to_str())
            .ok_or_else(|| refusal(format!("{} has no file name in UTF-8", file.display())))?;
        let entry = format!("{platform}/{name}");
        match *self.files.entry(entry.clone()).or_insert(file) {
            other if other == file => Ok(entry),
            other => Err(refusal(format!(
                "{} and {} would both be {entry} in the package",
                other.display(),
                file.display()
            ))),
        }
    }

    /// Writes the package, as a jar if that is its extension. The same input gives the same bytes.
    /// A file at that path stays until the new one is whole and has passed every rule.
    pub fn write(&self, package: &Path, names: &[impl AsRef<str>]) -> io::Result<()> {
        let mut builder = tempfile::Builder::new();
        // As for any new file, only the umask says who can read it.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let partial = builder.tempfile_in(package.parent().unwrap_or(package))?;

        let mut zip = ZipWriter::new(BufWriter::new(partial.as_file()));
        if has_jar_extension(package) {
            zip.start_file(JAR_MANIFEST_NAME, ENTRY)?;
            zip.write_all(JAR_MANIFEST.as_bytes())?;
        }
        let manifest = json!({
            "abiVersion": ABI_VERSION,
            "dataSources": Vec::from_iter(names.iter().map(AsRef::as_ref)),
            "libraries": self.libraries,
        });
        zip.start_file(MANIFEST_NAME, ENTRY)?;
        writeln!(zip, "{manifest:#}")?;
        for (entry, path) in &self.files {
            let mut file = File::open(path)?;
            let is_large = file.metadata()?.len() > u64::from(u32::MAX / 2);
            zip.start_file(entry, ENTRY.large_file(is_large))?;
            io::copy(&mut file, &mut zip)?;
        }
        zip.finish()?.flush()?;

        PackageReader::new(partial.as_file(), package).map_err(refusal)?;
        partial.persist(package)?;
        Ok(())
    }
}

/// What a package cannot hold, unlike a failure of the file system.
fn refusal(reason: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, reason.to_string())
}
