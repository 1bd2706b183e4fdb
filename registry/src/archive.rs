//! The zip file of a package.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};

use zip::ZipArchive;

use crate::manifest::{Defect, MANIFEST_NAME, Manifest};

const MAX_MANIFEST_BYTES: u64 = 1 << 20;

pub(crate) struct Archive<'a>(ZipArchive<BufReader<&'a File>>);

impl<'a> Archive<'a> {
    pub fn open(file: &'a File) -> Result<Self, String> {
        ZipArchive::new(BufReader::new(file))
            .map(Self)
            .map_err(|error| format!("it is not a zip file ({error})"))
    }

    /// Reads the manifest, and checks that each library it names is there.
    pub fn manifest(&mut self) -> Result<Manifest, String> {
        let unreadable =
            |error: io::Error| format!("cannot read {MANIFEST_NAME} at its root: {error}");
        let entry = self
            .0
            .by_name(MANIFEST_NAME)
            .map_err(|error| unreadable(error.into()))?;
        let mut json = Vec::new();
        entry
            .take(MAX_MANIFEST_BYTES + 1)
            .read_to_end(&mut json)
            .map_err(unreadable)?;
        if json.len() as u64 > MAX_MANIFEST_BYTES {
            return Err(format!(
                "{MANIFEST_NAME} is larger than {MAX_MANIFEST_BYTES} bytes"
            ));
        }
        let mut manifest = Manifest::parse(&json)?;
        let is_file = |path: &str| !path.ends_with('/') && self.0.index_for_name(path).is_some();
        if let Some((platform, path)) = manifest
            .libraries
            .iter()
            .flatten()
            .find(|(_, path)| !is_file(path))
        {
            let reason = format!("the library {path} for {platform} is not a file in the package");
            manifest.libraries = Err(Defect::Invalid(reason));
        }
        Ok(manifest)
    }

    pub fn extract(&mut self, entry: &str, to: &mut impl Write) -> io::Result<()> {
        io::copy(&mut self.0.by_name(entry)?, to).map(drop)
    }
}
