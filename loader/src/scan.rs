//! Batch scans, planned on the driver, and the partitions of any scan, opened in tasks.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::predicate::{Filters, Pushed};
use crate::schema::narrow;
use crate::{
    Action, Advice, BatchChecker, Error, Fault, Operation, Options, PartitionStream, Partitions,
    ScanFeatures, Schema, Source, Task,
};

/// All that decides the rows of a scan, given its source and its filters.
#[derive(Debug, Serialize, Deserialize)]
pub struct ScanRequest {
    /// The table's options under those of the scan.
    pub options: Options,
    /// The table's whole schema, as Spark's JSON.
    pub schema: String,
    /// The columns that Spark reads, in the schema's order.
    pub columns: Vec<String>,
    /// Those columns as [`ScanFeatures::narrow`] gave them, if it did.
    pub narrowed: Option<String>,
    /// The most rows that Spark needs.
    pub limit: Option<i32>,
    /// The session's time zone.
    pub zone: String,
    /// Whether the session lets libraries of the C interface have filters.
    pub push_domains: bool,
}

/// A planned scan.
pub struct ScanPlan {
    /// What the host needs in every task.
    pub spec: ReadSpec,
    /// What the library needs in the tasks.
    pub partitions: Partitions,
    /// What the library has used to skip rows, as the plan shows it.
    pub pushed: String,
    /// What the library tells Spark's optimizer.
    pub advice: Advice,
}

/// What the driver has planned for the streams of a scan.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadSpec {
    pub(crate) schema: Schema,
    /// The columns of `schema` that Spark reads.
    positions: Vec<usize>,
    pub(crate) zone: String,
    pub(crate) is_micro_batch: bool,
}

impl ReadSpec {
    /// For streams that have all columns of the table.
    pub(crate) fn unpruned(request: &ScanRequest, is_micro_batch: bool) -> Result<Self, Fault> {
        if is_micro_batch && request.narrowed.is_some() {
            return Err(Fault::new(
                "a stream cannot leave out fields of a struct; set `spark.sql.optimizer.nestedSchemaPruning.enabled` to false",
            ));
        }
        let schema = Schema::from_spark_json(&request.schema)?;
        Ok(Self {
            positions: schema.positions(&request.columns)?,
            schema,
            zone: request.zone.clone(),
            is_micro_batch,
        })
    }

    /// The columns that are read, as [`PartitionStream::copy_rows`] gives them.
    pub fn arrow_schema(&self) -> arrow_schema::Schema {
        self.schema.select(&self.positions).to_arrow(&self.zone)
    }

    /// The session's time zone.
    pub fn zone(&self) -> &str {
        &self.zone
    }

    /// The columns that Spark reads, unless the streams have no others.
    pub(crate) fn selection(&self) -> Option<&[usize]> {
        (self.positions.len() < self.schema.columns.len()).then_some(&self.positions)
    }

    /// For streams that have just what is read.
    fn pruned(self, schema: Schema) -> Self {
        Self {
            positions: (0..schema.columns.len()).collect(),
            schema,
            ..self
        }
    }
}

impl ScanFeatures {
    /// The `required` columns of `table` without the fields of structs that are not required, or
    /// `None` if they are read whole. All three are Spark's JSON.
    pub fn narrow(self, table: &str, required: &str) -> Option<String> {
        self.prunes_fields.then(|| narrow(table, required))?
    }
}

impl Source {
    /// Creates no source, so it is cheap.
    pub fn scan_features(&self) -> Result<ScanFeatures, Error> {
        let features = self.library.interface.scan_features(&self.subject.name);
        features.map_err(self.subject.failed_to(Action::PlanScan))
    }

    /// Plans a batch scan from start to end, so that no handle outlives the call. `filters` are as
    /// Java's `PredicateWriter` writes them.
    pub fn plan_scan(&self, request: &ScanRequest, filters: &[u8]) -> Result<ScanPlan, Error> {
        let failed = self.subject.failed_to(Action::PlanScan);
        let spec = ReadSpec::unpruned(request, false).map_err(failed)?;
        let filters = Filters::decode(filters, &spec.schema).map_err(failed)?;
        let read = match &request.narrowed {
            Some(json) => Schema::from_spark_json(json).map_err(failed)?,
            None => spec.schema.select(&spec.positions),
        };
        let features = self.scan_features()?;
        let mut reader = self.with_handle(
            &request.options,
            Some(Operation::BatchRead),
            Action::PlanScan,
            |source| source.create_reader(spec.schema.export(&spec.zone)?),
        )?;
        // The first rows of a library need not be those that pass the filters.
        let pushed = match request.limit {
            Some(limit) if filters.is_empty() => Pushed {
                limit: reader.push_limit(limit).map_err(failed)?.then_some(limit),
                ..Pushed::default()
            },
            _ => reader.push_filters(&filters, request).map_err(failed)?,
        };
        let pruned = reader.prune_columns(&request.columns).map_err(failed)?;
        if request.narrowed.is_some() {
            let narrowed = read.export(&spec.zone);
            narrowed
                .and_then(|it| reader.prune_fields(it))
                .map_err(failed)?;
        }
        let partitions = reader.partitions().map_err(failed)?;
        let advice = match features.advises {
            true => reader
                .advise()
                .and_then(|it| it.check(request, &spec.schema, &read)),
            false => Ok(Advice::default()),
        };
        Ok(ScanPlan {
            partitions,
            advice: advice.map_err(failed)?,
            pushed: pushed.describe(&filters),
            spec: if pruned { spec.pruned(read) } else { spec },
        })
    }

    /// Opens one partition of a plan, and checks that its stream has the planned schema.
    pub fn read(
        &self,
        spec: &ReadSpec,
        state: &[u8],
        partition: &[u8],
        task: Task,
    ) -> Result<PartitionStream, Error> {
        let account = task.account.clone();
        let _stopwatch = account.meters.time();
        let open = || {
            let task = Arc::new(task);
            let mut stream = self.library.interface.read(&task, spec, state, partition)?;
            let actual = stream
                .schema()
                .and_then(|schema| Schema::import(&schema, &self.library.spark));
            // A library that waits for its workers on release must be able to tell them to stop.
            let schema = actual
                .and_then(|actual| spec.schema.conform_to(&actual))
                .inspect_err(|_| task.interrupt())?;
            let checker = BatchChecker::new(schema, &spec.positions);
            Ok(PartitionStream::new(
                self.subject.clone(),
                stream,
                checker,
                task,
            ))
        };
        let opened = open().map_err(|fault| account.explain(fault));
        opened.map_err(self.subject.failed_to(Action::Read))
    }
}
