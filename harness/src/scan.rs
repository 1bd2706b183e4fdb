//! Batch reads, and the planned partitions of any read.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use arrow_select::concat::concat_batches;
use ferrule_loader::{Advice, FilterWriter, Partitions, ReadSpec, Schema};

use crate::library::SPARK;
use crate::metrics::Metering;
use crate::{Error, Filter, Partition, Result, Source, task};

/// A batch read that is not yet planned.
///
/// Filters and the limit are only offered to the source. Spark would apply them again; the harness
/// does not, so that a test sees what the source has skipped.
#[derive(Clone)]
#[must_use]
pub struct Scan {
    source: Source,
    columns: Option<Vec<String>>,
    required: Option<SchemaRef>,
    filters: Vec<Filter>,
    limit: Option<usize>,
}

impl Scan {
    pub(crate) fn new(source: Source) -> Self {
        Self {
            source,
            columns: None,
            required: None,
            filters: Vec::new(),
            limit: None,
        }
    }

    /// Reads only these columns and those of the filters. They come in the schema's order.
    pub fn columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.columns = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// The same for the columns of `required`, whose structs may lack fields. A source that prunes
    /// fields is asked for only those that are there, and any other for whole columns.
    pub fn fields(mut self, required: impl Into<SchemaRef>) -> Self {
        let required = self.required.insert(required.into()).clone();
        self.columns(required.fields().iter().map(|field| field.name()))
    }

    /// Offers one more filter.
    pub fn filter(mut self, filter: Filter) -> Self {
        self.filters.push(filter);
        self
    }

    /// Offers a limit. As in Spark, the source does not hear of it if there is a filter.
    pub fn limit(mut self, rows: usize) -> Self {
        self.limit = Some(rows);
        self
    }

    /// Does the driver's part.
    pub fn plan(&self) -> Result<Plan> {
        let schema = self.source.spark_schema()?;
        let mut request = self.source.request(&schema);
        request.limit = self.limit.and_then(|rows| rows.try_into().ok());
        if let Some(names) = &self.columns {
            if let Some(name) = names.iter().find(|name| !request.columns.contains(name)) {
                return Err(Error(format!("column `{name}` is not in {schema}")));
            }
            let is_filtered = |name: &str| self.filters.iter().any(|filter| filter.reads(name));
            (request.columns).retain(|name| names.contains(name) || is_filtered(name));
        }
        let mut filters = FilterWriter::new(&schema);
        for filter in &self.filters {
            filter.write(&mut filters)?;
        }
        let source = self.source.in_loader();
        if let Some(required) = &self.required {
            // A column that only a filter reads stays whole.
            let whole = schema.to_arrow(&request.zone);
            let field = |name: &String| {
                required
                    .field_with_name(name)
                    .or_else(|_| whole.field_with_name(name))
                    .cloned()
            };
            let fields = request
                .columns
                .iter()
                .map(field)
                .collect::<Result<Vec<_>, _>>()?;
            let required = Schema::from_arrow(&arrow_schema::Schema::new(fields), &SPARK)?;
            let features = source.scan_features()?;
            request.narrowed = features.narrow(&request.schema, &required.to_spark_json());
        }
        let metering = Metering::of_scan(&self.source);
        let plan = || source.plan_scan(&request, &filters.finish());
        let planned = metering.while_planning(&source, plan)??;
        Ok(Plan {
            pushed: planned.pushed,
            advice: planned.advice,
            ..Plan::new(&self.source, planned.spec, planned.partitions, metering)
        })
    }

    /// All rows that the source returns, in the order of their partitions.
    pub fn read(&self) -> Result<RecordBatch> {
        self.plan()?.read()
    }
}

/// The partitions of a scan or a micro-batch. Each may be read any number of times, on any thread.
pub struct Plan {
    source: ferrule_loader::Source,
    pub(crate) spec: ReadSpec,
    pub(crate) partitions: Partitions,
    pushed: String,
    advice: Advice,
    metering: Metering,
}

impl Plan {
    pub(crate) fn new(
        source: &Source,
        spec: ReadSpec,
        partitions: Partitions,
        metering: Metering,
    ) -> Self {
        Self {
            source: source.in_loader(),
            spec,
            partitions,
            pushed: String::new(),
            advice: Advice::default(),
            metering,
        }
    }

    /// That of its batches.
    pub fn schema(&self) -> SchemaRef {
        Arc::new(self.spec.arrow_schema())
    }

    /// What the source says that it has used to skip rows, as Spark's `explain` shows it.
    pub fn pushed(&self) -> &str {
        &self.pushed
    }

    /// What Spark's optimizer would be told. A runtime filter on one of its columns is a second
    /// scan with one more [`Scan::filter`].
    pub fn advice(&self) -> &Advice {
        &self.advice
    }

    /// Where the source would like a partition to be read.
    pub fn hosts(&self, index: usize) -> &[String] {
        self.partitions.hosts.get(index).map_or(&[], Vec::as_slice)
    }

    /// By name, as in Spark's SQL tab, for the planning and all that has been read so far.
    pub fn metrics(&self) -> BTreeMap<String, u64> {
        self.metering.totals()
    }

    /// How many tasks Spark would run.
    pub fn partition_count(&self) -> usize {
        self.partitions.partitions.len()
    }

    /// Starts the task of one partition.
    pub fn partition(&self, index: usize) -> Result<Partition> {
        let Partitions {
            state, partitions, ..
        } = &self.partitions;
        let Some(partition) = partitions.get(index) else {
            let count = partitions.len();
            return Err(Error(format!(
                "partition {index} is not among the plan's {count}"
            )));
        };
        let (task, switch) = task::start(index, 0);
        let task = self.metering.watch(&self.source, task)?;
        let stream = self.source.read(&self.spec, state, partition, task)?;
        Ok(Partition::new(stream, switch, self.spec.zone()))
    }

    /// The batches of one partition after the other, each read when it is asked for.
    pub fn batches(&self) -> impl Iterator<Item = Result<RecordBatch>> {
        (0..self.partition_count()).flat_map(|index| {
            let (batches, error) = match self.partition(index) {
                Ok(batches) => (Some(batches), None),
                Err(error) => (None, Some(Err(error))),
            };
            batches.into_iter().flatten().chain(error)
        })
    }

    /// All rows, in the order of their partitions.
    pub fn read(&self) -> Result<RecordBatch> {
        let batches = self.batches().collect::<Result<Vec<_>>>()?;
        Ok(concat_batches(&self.schema(), &batches)?)
    }
}
