//! The operations on a data source, each with its calls in the order that the interfaces specify.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::interface::{Partitions, SourceHandle};
use crate::task::Task;
use crate::{
    Action, BatchChecker, Error, Fault, Library, Options, PartitionStream, Schema, TaskInfo,
};

/// One named data source in a library. It holds no handle: each operation makes and closes its own.
pub struct Source {
    library: Arc<Library>,
    name: String,
}

/// What Spark can ask of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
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

/// All that decides the rows of a scan, given its source.
#[derive(Debug, Serialize, Deserialize)]
pub struct ScanRequest {
    /// The table's options under those of the scan.
    pub options: Options,
    /// The table's whole schema, as Spark's JSON.
    pub schema: String,
    /// The columns that Spark reads, in the schema's order.
    pub columns: Vec<String>,
    /// The session's time zone.
    pub zone: String,
}

/// A planned scan.
pub struct ScanPlan {
    /// What the host needs in every task.
    pub spec: ReadSpec,
    /// What the library needs in every task.
    pub state: Vec<u8>,
    /// What the library needs in one task each.
    pub partitions: Vec<Vec<u8>>,
}

/// What the driver has planned for the streams of a scan.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReadSpec {
    schema: Schema,
    /// The columns of `schema` that Spark reads.
    positions: Vec<usize>,
    zone: String,
}

impl Operation {
    /// Spark's error for a source that lacks this operation.
    pub fn unsupported(self, name: &str) -> Error {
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
    /// The source that `library` knows by `name`.
    pub fn new(library: Arc<Library>, name: &str) -> Self {
        Self {
            library,
            name: name.to_owned(),
        }
    }

    /// The source's own schema, or `None` if users must give one.
    pub fn infer_schema(&self, options: &Options) -> Result<Option<Schema>, Error> {
        let mut source = self.create(options)?;
        let infer = move || {
            let schema = source
                .schema()?
                .map(|schema| Schema::import(&schema, &self.library.spark))
                .transpose()?;
            source.close()?;
            Ok(schema)
        };
        infer().map_err(self.failed_to(Action::InferSchema))
    }

    /// Plans a batch scan from start to end, so that no handle outlives the call.
    pub fn plan_scan(&self, request: &ScanRequest) -> Result<ScanPlan, Error> {
        let failed = self.failed_to(Action::PlanScan);
        let schema = Schema::from_spark_json(&request.schema).map_err(failed)?;
        let positions = schema.positions(&request.columns).map_err(failed)?;
        let exported = schema.export(&request.zone).map_err(failed)?;

        let mut source = self.create(&request.options)?;
        let reader = source.create_reader(exported).map_err(failed)?;
        source.close().map_err(failed)?;
        let mut reader = reader.ok_or_else(|| Operation::BatchRead.unsupported(&self.name))?;
        let pruned = reader.prune_columns(&request.columns).map_err(failed)?;
        let Partitions { state, partitions } = reader.partitions().map_err(failed)?;

        let (schema, positions) = if pruned {
            (schema.select(&positions), (0..positions.len()).collect())
        } else {
            (schema, positions)
        };
        Ok(ScanPlan {
            spec: ReadSpec {
                schema,
                positions,
                zone: request.zone.clone(),
            },
            state,
            partitions,
        })
    }

    /// Opens one partition of a plan, and checks that its stream has the planned schema.
    pub fn read(
        &self,
        spec: &ReadSpec,
        state: &[u8],
        partition: &[u8],
        task: TaskInfo,
    ) -> Result<PartitionStream, Error> {
        let open = || {
            let task = Arc::new(Task::new(task));
            let mut stream = self.library.interface.read(
                &task,
                spec.schema.export(&spec.zone)?,
                state,
                partition,
            )?;
            let actual = stream
                .schema()
                .and_then(|schema| Schema::import(&schema, &self.library.spark));
            // A library that waits for its workers on release must be able to tell them to stop.
            let schema = actual
                .and_then(|actual| spec.schema.conform_to(&actual))
                .inspect_err(|_| task.interrupt())?;
            Ok(PartitionStream::new(
                &self.name,
                stream,
                BatchChecker::new(schema, &spec.positions),
                task,
            ))
        };
        open().map_err(self.failed_to(Action::Read))
    }

    fn create(&self, options: &Options) -> Result<Box<dyn SourceHandle<'_> + '_>, Error> {
        let created = options
            .check()
            .and_then(|()| self.library.interface.create(&self.name, options));
        created.map_err(self.failed_to(Action::Create))
    }

    fn failed_to(&self, action: Action) -> impl Fn(Fault) -> Error + Copy {
        move |fault| Error::new(action, &self.name, fault)
    }
}
