//! Libraries: in a file, or linked into the test.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use ferrule_loader::{
    EntryPoint, LoadError, Loader, SparkVersion, exported_interface, hide_from_log,
};

use crate::{Error, Result, Source};

/// The Spark that the harness claims to be, which is the one with the most types.
pub(crate) static SPARK: LazyLock<SparkVersion> = LazyLock::new(|| SparkVersion::new("4.3.0"));

static LOADER: LazyLock<Loader> = LazyLock::new(|| {
    // A linked library shares the `log` crate with the loader. If it came first, with a logger that
    // calls the host, each line would go round for ever. A logger of the test's own is as good.
    let levels = env_logger::Env::new().default_filter_or("info,ferrule_loader=warn");
    let _ = env_logger::Builder::from_env(levels)
        .format(|out, record| {
            let line = hide_from_log(&record.args().to_string());
            writeln!(out, "{}: {line}", record.level())
        })
        .is_test(true)
        .try_init();
    Loader::new(SPARK.clone())
});

/// The [`Source`] of this name that the crate under test exports, as a [`Result`].
///
/// It calls the entry points that `ferrule_sdk::export!` has defined in the crate's root. For those
/// that are elsewhere, give their crate or module first: `source!(my_connector, "name")`.
#[macro_export]
#[allow(clippy::crate_in_macro_def, reason = "the caller's crate is meant")]
macro_rules! source {
    ($name:expr $(,)?) => {
        $crate::source!(crate, $name)
    };
    ($($module:ident)::+, $name:expr $(,)?) => {{
        use $($module)::+::{ferrule_init as extend, spark_ds_init as init};
        // SAFETY: they keep the C interface, or Spark could not call them either.
        let entry = unsafe { $crate::EntryPoint::new(init, extend) };
        $crate::Library::linked(entry).map(|library| library.source($name))
    }};
}

/// An initialised library of the C interface. It is never unloaded.
#[derive(Clone)]
pub struct Library(pub(crate) Arc<ferrule_loader::Library>);

impl Library {
    /// Loads a shared library, and so runs its code. A path is loaded once in a process.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let failed = |cause| Error(format!("Failed to load {}: {cause}", path.display()));
        Self::load(path).map_err(failed)
    }

    /// The same, with the loader's own error.
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        let unreadable = |error: std::io::Error| LoadError::CannotOpen(error.to_string());
        let path = path.canonicalize().map_err(unreadable)?;
        if exported_interface(File::open(&path).map_err(unreadable)?) == Ok("JNI") {
            let reason = "it has the JNI interface, which needs a JVM; try it in Spark";
            return Err(LoadError::CannotOpen(reason.to_owned()));
        }
        LOADER.open(&path, "unknown", &path.display()).map(Self)
    }

    #[doc(hidden)]
    pub fn linked(entry: EntryPoint) -> Result<Self> {
        let failed = |cause| Error(format!("Failed to initialise the library: {cause}"));
        LOADER.link(entry).map(Self).map_err(failed)
    }

    /// The source that `format(name)` would reach. The library first sees the name when it is used.
    pub fn source(&self, name: impl AsRef<str>) -> Source {
        Source::new(self.clone(), name.as_ref())
    }
}
