//! A registry in a temporary folder. Its "libraries" are text, since nothing here loads one.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::env::join_paths;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use ferrule_registry::{
    Environment, Error, Location, Platform, Registry, Session, SessionSettings, pack,
};
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub const MANIFEST: &str = "spark-native-datasource.json";

/// Packages are configured from `packages`. Libraries are sought in `jvm` and in `prefix/lib`.
pub struct Fixture {
    root: TempDir,
    pub registry: Arc<Registry>,
    pub session: Session,
    pub settings: SessionSettings,
}

/// Its name is `test-cpu` on any machine.
fn platform() -> Platform {
    Platform::detect("test", "cpu")
}

impl Fixture {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let at = |path: &str| root.path().join(path);
        fs::create_dir(at("temp")).unwrap();
        let registry = Arc::new(Registry::new(Environment {
            platform: platform(),
            library_path: join_paths(["relative".into(), at("jvm")]).unwrap(),
            program_path: join_paths([at("other/sbin"), at("prefix/bin/")]).unwrap(),
            temp_folder: at("temp"),
        }));
        let settings = SessionSettings {
            paths: at("packages").display().to_string(),
        };
        Self {
            session: Session::new(registry.clone()),
            root,
            registry,
            settings,
        }
    }

    /// A path whose folder exists.
    pub fn path(&self, relative: &str) -> PathBuf {
        let path = self.root.path().join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, relative: &str, content: &str) -> PathBuf {
        let path = self.path(relative);
        fs::write(&path, content).unwrap();
        path
    }

    pub fn install(&self, folder: &str, name: &str, library: &str) -> PathBuf {
        self.write(
            &format!("{folder}/{DLL_PREFIX}spark_datasource_{name}{DLL_SUFFIX}"),
            library,
        )
    }

    pub fn pack(&self, relative: &str, names: &[&str], library: &str) -> PathBuf {
        let package = self.path(relative);
        pack(
            &package,
            names,
            &[(platform(), &self.write("lib.so", library))],
        )
        .unwrap();
        package
    }

    pub fn zip(&self, relative: &str, entries: &[(&str, &str)]) -> PathBuf {
        let path = self.path(relative);
        let mut zip = ZipWriter::new(File::create(&path).unwrap());
        for (name, content) in entries {
            zip.start_file(*name, SimpleFileOptions::DEFAULT).unwrap();
            zip.write_all(content.as_bytes()).unwrap();
        }
        zip.finish().unwrap();
        path
    }

    pub fn short_names(&self) -> Vec<String> {
        let mut names: Vec<_> = self
            .session
            .short_names(&self.settings)
            .iter()
            .flatten()
            .cloned()
            .collect();
        names.sort();
        names
    }

    pub fn find(&self, name: &str) -> Result<Location, Error> {
        self.session.find(&self.settings, name)
    }

    /// The content of the library that a loader would get for a name.
    pub fn library(&self, name: &str) -> Result<String, Error> {
        self.library_at(&self.find(name)?)
    }

    pub fn library_at(&self, location: &Location) -> Result<String, Error> {
        Ok(fs::read_to_string(self.registry.materialize(location)?.path).unwrap())
    }

    pub fn temp_files(&self) -> usize {
        fs::read_dir(self.path("temp")).unwrap().count()
    }
}
