//! The one registry, loader and handle table of this process.

use std::sync::{Arc, OnceLock};

use ferrule_loader::{LoadError, Loader, Source, SparkVersion};
use ferrule_registry::{Environment, Location, Registry};

use crate::error::{Error, Result};
use crate::handles::Handles;

static HOST: OnceLock<Host> = OnceLock::new();

pub struct Host {
    pub registry: Arc<Registry>,
    pub handles: Handles,
    loader: Loader,
}

impl Host {
    pub fn start(environment: Environment, spark: SparkVersion) {
        HOST.get_or_init(|| Self {
            registry: Arc::new(Registry::new(environment)),
            handles: Handles::default(),
            loader: Loader::new(spark),
        });
    }

    pub fn get() -> Result<&'static Self> {
        HOST.get()
            .ok_or_else(|| Error::Internal("the bridge has not been started".to_owned()))
    }

    /// The source at a location, loading its library on first use.
    pub fn source(&self, location: &Location) -> Result<Source> {
        let local = self.registry.materialize(location)?;
        let library =
            self.loader
                .open(&local.path, &location.checksum)
                .map_err(|error| match error {
                    LoadError::Invalid(reason) => local.invalid(reason),
                    LoadError::UnsupportedVersion(version) => local.unsupported(version),
                    LoadError::Replaced(loaded) => local.replaced(loaded),
                })?;
        Ok(Source::new(library, &location.name))
    }
}
