//! A named data source, and what all operations on it share.

use std::sync::Arc;

use crate::error::Subject;
use crate::interface::SourceHandle;
use crate::options::refuse_nul;
use crate::{
    Action, Error, Fault, HostSettings, Library, Options, Schema, Secrets, WantedSettings,
};

/// One named data source in a library. It holds no handle: each operation makes and closes its own.
pub struct Source {
    pub(crate) library: Arc<Library>,
    pub(crate) subject: Subject,
    settings: HostSettings,
}

/// What Spark can ask of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// `spark.read`
    BatchRead,
    /// `spark.readStream`
    MicroBatchRead,
    /// `df.write`
    BatchWrite,
    /// `df.writeStream`
    StreamingWrite,
}

/// What a source says that it can do, given its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(
    missing_docs,
    reason = "each is an `Operation`, or says that one may replace the data"
)]
pub struct Capabilities {
    pub batch_read: bool,
    pub micro_batch_read: bool,
    pub batch_write: bool,
    pub streaming_write: bool,
    pub batch_overwrite: bool,
    pub streaming_overwrite: bool,
}

impl Operation {
    /// Spark's error for a source that lacks this operation.
    fn unsupported(self, name: &str) -> Error {
        let description = name.to_owned();
        match self {
            Self::BatchRead => Error::NoBatchScan { description },
            Self::MicroBatchRead => Error::NoMicroBatchScan { description },
            Self::BatchWrite => Error::NoBatchWrite { description },
            Self::StreamingWrite => Error::NoStreamingWrite { description },
        }
    }
}

impl Source {
    /// The source that `library` knows by `name`. No error shows the secrets, and while the source
    /// or anything that it opens is alive, neither does the log.
    pub fn new(library: Arc<Library>, name: &str, secrets: Secrets) -> Self {
        Self {
            library,
            subject: Subject::new(name, secrets),
            settings: HostSettings::default(),
        }
    }

    /// What to fetch for [`Self::with_settings`], or `None` if the library takes no settings.
    pub fn wanted_settings(&self) -> Result<Option<WantedSettings>, Error> {
        let wanted = self.library.interface.wanted_settings(&self.subject.name);
        wanted.map_err(self.subject.failed_to(Action::Create))
    }

    /// Offers settings, of which the library gets those that it asks for. Their `secrets` are
    /// hidden as those of the options are.
    pub fn with_settings(self, settings: HostSettings, secrets: &Secrets) -> Self {
        Self {
            subject: Subject::new(&self.subject.name, self.subject.secrets.and(secrets)),
            library: self.library,
            settings,
        }
    }

    /// Starts no operation. Fails if the library lacks a function for one that it claims.
    pub fn capabilities(&self, options: &Options) -> Result<Capabilities, Error> {
        self.with_handle(options, None, Action::CheckCapabilities, |source| {
            let has = |operation| match source.supports(operation) {
                true => source.require_functions(operation).map(|()| true),
                false => Ok(false),
            };
            let overwrites = |write| source.supports(write) && source.can_truncate(write);
            Ok(Capabilities {
                batch_read: has(Operation::BatchRead)?,
                micro_batch_read: has(Operation::MicroBatchRead)?,
                batch_write: has(Operation::BatchWrite)?,
                streaming_write: has(Operation::StreamingWrite)?,
                batch_overwrite: overwrites(Operation::BatchWrite),
                streaming_overwrite: overwrites(Operation::StreamingWrite),
            })
        })
    }

    /// The source's own schema, or `None` if users must give one.
    pub fn infer_schema(&self, options: &Options) -> Result<Option<Schema>, Error> {
        let infer = |source: &mut dyn SourceHandle| {
            let schema = source.schema()?;
            schema
                .map(|schema| Schema::import(&schema, &self.library.spark))
                .transpose()
        };
        self.with_handle(options, None, Action::InferSchema, infer)
    }

    /// Runs `action` between `create` and `close`, if the source has the operation that it needs.
    pub(crate) fn with_handle<T>(
        &self,
        options: &Options,
        needs: Option<Operation>,
        action: Action,
        run: impl FnOnce(&mut dyn SourceHandle) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        let name = &self.subject.name;
        let created = refuse_nul("option", options.iter())
            .and_then(|()| self.library.interface.create(name, options, &self.settings));
        let mut source = created.map_err(self.subject.failed_to(Action::Create))?;
        if let Some(missing) = needs.filter(|&operation| !source.supports(operation)) {
            return Err(missing.unsupported(name));
        }
        let outcome = run(&mut *source).and_then(|value| source.close().map(|()| value));
        outcome.map_err(self.subject.failed_to(action))
    }
}
