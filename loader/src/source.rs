//! A named data source, and what all operations on it share.

use std::sync::Arc;

use crate::error::Subject;
use crate::interface::SourceHandle;
use crate::{Action, Error, Fault, Library, Options, Schema, Secrets};

/// One named data source in a library. It holds no handle: each operation makes and closes its own.
pub struct Source {
    pub(crate) library: Arc<Library>,
    pub(crate) subject: Subject,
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
        }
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
        let created = options
            .check()
            .and_then(|()| self.library.interface.create(name, options));
        let mut source = created.map_err(self.subject.failed_to(Action::Create))?;
        if let Some(missing) = needs.filter(|&operation| !source.supports(operation)) {
            return Err(missing.unsupported(name));
        }
        let outcome = run(&mut *source).and_then(|value| source.close().map(|()| value));
        outcome.map_err(self.subject.failed_to(action))
    }
}
