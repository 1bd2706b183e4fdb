//! A registry in a temporary folder. Its "libraries" are text, since nothing here loads one.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::env::join_paths;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ferrule_registry::*;
use tempfile::TempDir;
use url::Url;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub const MANIFEST: &str = "spark-native-datasource.json";

/// Packages are configured from `packages`. Libraries are sought in `jvm` and in `prefix/lib`.
/// Spark's files are in `files`, and the working folder is `work`.
pub struct Fixture {
    root: TempDir,
    pub application: Arc<Application>,
    pub session: Session,
    pub facts: SessionFacts,
}

/// A network in which every URL is a path on this machine.
struct SharedDisk;

impl Network for SharedDisk {
    fn serve(&self, folder: &Path) -> io::Result<String> {
        Ok(format!("driver://node{}", folder.display()))
    }

    fn fetch(&self, url: &str, file: &Path) -> io::Result<()> {
        fs::copy(path_of(url), file).map(drop)
    }
}

pub fn path_of(url: &str) -> PathBuf {
    Url::parse(&format!("file:{}", Url::parse(url).unwrap().path()))
        .unwrap()
        .to_file_path()
        .unwrap()
}

/// Its name is `test-cpu` on any machine.
fn platform() -> Platform {
    Platform::detect("test", "cpu")
}

impl Fixture {
    pub fn new() -> Self {
        Self::with_conf(&[])
    }

    /// `$ROOT` in a value stands for the fixture's folder.
    pub fn with_conf(conf: &[(&str, &str)]) -> Self {
        let root = tempfile::tempdir().unwrap();
        let at = |path: &str| root.path().join(path);
        fs::create_dir(at("temp")).unwrap();
        let registry = Arc::new(Registry::new(Environment {
            platform: platform(),
            library_path: join_paths(["relative".into(), at("jvm")]).unwrap(),
            program_path: join_paths([at("other/sbin"), at("prefix/bin/")]).unwrap(),
            temp_folder: at("temp"),
        }));
        let entry = |(key, value): &(&str, &str)| {
            (
                key.to_string(),
                value.replace("$ROOT", root.path().to_str().unwrap()),
            )
        };
        let settings = Settings::new(&conf.iter().map(entry).collect(), at("files"), at("work"));
        let application = Arc::new(Application::new(registry, settings, Box::new(SharedDisk)));
        let facts = SessionFacts {
            id: "mine".into(),
            paths: at("packages").display().to_string(),
            ..SessionFacts::default()
        };
        Self {
            session: Session::new(application.clone()),
            root,
            application,
            facts,
        }
    }

    /// Adds a package for the source `x`, as `sc.addFile` does.
    pub fn add(&mut self, scope: &str, file: &str, time: i64, library: &str) -> PathBuf {
        let uri = Url::parse("spark://driver:1/files/")
            .unwrap()
            .join(file)
            .unwrap();
        self.facts.files.push(AddedFile {
            scope: scope.into(),
            uri: uri.into(),
            time,
        });
        self.pack(
            &format!("files/{}/{file}", scope.replace("default", ".")),
            &["x"],
            library,
        )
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
            .short_names(&self.facts)
            .iter()
            .flatten()
            .cloned()
            .collect();
        names.sort();
        names
    }

    pub fn find(&self, name: &str) -> Result<Location, Error> {
        Ok(self.session.find(&self.facts, name)?.location)
    }

    /// The content of the library that a loader would get for a name.
    pub fn library(&self, name: &str) -> Result<String, Error> {
        self.library_at(&self.find(name)?)
    }

    pub fn library_at(&self, location: &Location) -> Result<String, Error> {
        Ok(fs::read_to_string(self.application.materialize(location)?.path).unwrap())
    }

    pub fn temp_files(&self) -> usize {
        fs::read_dir(self.path("temp")).unwrap().count()
    }
}
