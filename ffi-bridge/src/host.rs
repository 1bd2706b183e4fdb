//! The one registry, loader and handle table of this process.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use ferrule_loader::{
    LoadError, Loader, MemorySettings, Options, Source, SparkVersion, TableOptions,
};
use ferrule_registry::{Application, Environment, Found, Network, Registry, Settings};
use jni::Env;

use crate::document::Target;
use crate::error::{Error, Result};
use crate::handles::Handles;
use crate::settings::Offer;
use crate::spark;

static HOST: OnceLock<Host> = OnceLock::new();

pub struct Host {
    pub handles: Handles,
    registry: Arc<Registry>,
    loader: Loader,
    /// That of the latest Spark context. A JVM has one at a time.
    application: RwLock<Option<Arc<Application>>>,
    memory: RwLock<Arc<MemorySettings>>,
}

/// One build of a source, with a table's options.
pub struct Table {
    pub found: Found,
    pub options: TableOptions,
}

impl Table {
    /// Whom to call for an operation with these options of its own, and all options to pass.
    pub fn with(&self, env: &mut Env<'_>, operation: Options) -> Result<(Target, Options)> {
        let options = self.options.with(operation);
        let target = Target {
            location: self.found.location.clone(),
            secrets: spark::secrets(env, options.iter())?,
        };
        Ok((target, options))
    }
}

fn not_started() -> Error {
    Error::Internal("the bridge has not been started".to_owned())
}

impl Host {
    pub fn start(environment: Environment, spark: SparkVersion) {
        HOST.get_or_init(|| Self {
            handles: Handles::default(),
            registry: Arc::new(Registry::new(environment)),
            loader: Loader::new(spark),
            application: RwLock::default(),
            memory: RwLock::default(),
        });
    }

    pub fn get() -> Result<&'static Self> {
        HOST.get().ok_or_else(not_started)
    }

    pub fn configure(
        &self,
        settings: Settings,
        memory: MemorySettings,
        network: impl Network + 'static,
    ) {
        *self.memory.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(memory);
        let application = Arc::new(Application::new(
            self.registry.clone(),
            settings,
            Box::new(network),
        ));
        let earlier = self
            .application
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .replace(application);
        if let Some(earlier) = earlier {
            earlier.stop();
        }
    }

    pub fn memory_settings(&self) -> Arc<MemorySettings> {
        Arc::clone(&self.memory.read().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn application(&self) -> Result<Arc<Application>> {
        self.application
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
            .ok_or_else(not_started)
    }

    /// For an operation that starts now, on the driver, in the active session.
    pub fn source_in_session(&self, env: &mut Env<'_>, target: &Target) -> Result<(Source, Offer)> {
        let source = self.source(target)?;
        let offer = Offer::fetch(env, &source)?;
        Ok((offer.to(source), offer))
    }

    /// Loads the library on first use.
    pub fn source(&self, Target { location, secrets }: &Target) -> Result<Source> {
        let application = self.application()?;
        let local = application.materialize(location)?;
        let library = self
            .loader
            .open(&local.path, &location.checksum, location)
            .map_err(|error| match error {
                LoadError::CannotOpen(reason) => {
                    application.discard(&local);
                    local.invalid(reason)
                }
                LoadError::Invalid(reason) => local.invalid(reason),
                LoadError::UnsupportedVersion(version) => local.unsupported(version),
                LoadError::Replaced(loaded) => local.replaced(loaded),
            })?;
        Ok(Source::new(library, &location.name, secrets.clone()))
    }
}
