//! A named source with its options: where each operation starts.

use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use ferrule_loader::{HostSettings, MemoryLimit, Options, ScanRequest, Schema, Secrets};

use crate::library::SPARK;
use crate::{
    Capabilities, Checks, Error, Library, Report, Result, Scan, Stream, Write, parse_schema,
};

/// What `spark.read.format(name).options(...)` is in Spark. It holds nothing of the library's, so
/// it may be cloned and used any number of times.
#[derive(Clone)]
pub struct Source {
    library: Library,
    name: String,
    pub(crate) options: Options,
    pub(crate) settings: HostSettings,
    pub(crate) given_schema: Option<SchemaRef>,
    pub(crate) zone: String,
    pub(crate) memory_limit: Option<MemoryLimit>,
}

impl Source {
    pub(crate) fn new(library: Library, name: &str) -> Self {
        Self {
            library,
            name: name.to_owned(),
            options: Options::default(),
            settings: HostSettings::default(),
            given_schema: None,
            zone: "UTC".to_owned(),
            memory_limit: None,
        }
    }

    /// Sets an option. Keys reach the library in lower case.
    #[must_use]
    pub fn option(self, key: impl AsRef<str>, value: impl ToString) -> Self {
        self.options([(key, value)])
    }

    /// Sets several options.
    #[must_use]
    pub fn options(
        mut self,
        more: impl IntoIterator<Item = (impl AsRef<str>, impl ToString)>,
    ) -> Self {
        self.options = self.options.iter().chain(options(more).iter()).collect();
        self
    }

    /// Sets a setting of the session, as `SET` does. The source gets it only if it asks for it.
    /// Unlike Spark, the harness has no defaults for the keys that are not set.
    #[must_use]
    pub fn conf(mut self, key: impl Into<String>, value: impl ToString) -> Self {
        self.settings.session.insert(key.into(), value.to_string());
        self
    }

    /// The same for the application's Hadoop configuration.
    #[must_use]
    pub fn hadoop_conf(mut self, key: impl Into<String>, value: impl ToString) -> Self {
        self.settings.hadoop.insert(key.into(), value.to_string());
        self
    }

    /// Sets the cluster's parallelism, which is unknown to the source otherwise.
    #[must_use]
    pub fn parallelism(mut self, tasks: u32) -> Self {
        self.settings.parallelism = tasks;
        self
    }

    /// Limits the native memory of each task, which has no limit otherwise.
    #[must_use]
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.memory_limit = Some(MemoryLimit::new(bytes));
        self
    }

    /// Gives the schema, as a user may. The source is then not asked for its own, but may complete it.
    #[must_use]
    pub fn with_schema(mut self, schema: impl Into<SchemaRef>) -> Self {
        self.given_schema = Some(schema.into());
        self
    }

    /// Gives the schema in Spark's DDL, such as `id BIGINT NOT NULL, tags ARRAY<STRING>`.
    pub fn with_ddl(self, ddl: &str) -> Result<Self> {
        Ok(self.with_schema(parse_schema(ddl)?))
    }

    /// Sets the session's time zone, which is UTC otherwise.
    #[must_use]
    pub fn time_zone(mut self, zone: impl Into<String>) -> Self {
        self.zone = zone.into();
        self
    }

    /// What the source says that it can do with these options.
    pub fn capabilities(&self) -> Result<Capabilities> {
        Ok(self.in_loader().capabilities(&self.options)?)
    }

    /// The schema that was given, or else the source's own, in the form that the source gets it.
    pub fn schema(&self) -> Result<SchemaRef> {
        Ok(Arc::new(self.spark_schema()?.to_arrow(&self.zone)))
    }

    /// The same, or `None` if none was given and the library infers no schemas.
    pub fn schema_if_any(&self) -> Result<Option<SchemaRef>> {
        Ok((self.find_schema()?).map(|schema| Arc::new(schema.to_arrow(&self.zone))))
    }

    /// All rows, in the order of their partitions.
    pub fn read(&self) -> Result<RecordBatch> {
        self.scan().read()
    }

    /// Starts a batch read that may have columns, filters and a limit.
    pub fn scan(&self) -> Scan {
        Scan::new(self.clone())
    }

    /// Starts a streaming read with a new, temporary checkpoint.
    pub fn stream(&self) -> Result<Stream> {
        self.stream_in(std::env::temp_dir())
    }

    /// The same, with the checkpoint inside `folder`.
    pub fn stream_in(&self, folder: impl AsRef<Path>) -> Result<Stream> {
        Stream::start(self, folder.as_ref())
    }

    /// Adds rows in one batch write, with a task for each batch.
    pub fn append(&self, batches: &[RecordBatch]) -> Result<()> {
        self.write_of(batches)?.run(batches)
    }

    /// Replaces all rows in one batch write, with a task for each batch.
    pub fn overwrite(&self, batches: &[RecordBatch]) -> Result<()> {
        self.write_of(batches)?.overwrite().run(batches)
    }

    /// Starts a write of any kind, whose steps the test may then take one by one.
    pub fn write(&self, schema: impl Into<SchemaRef>) -> Write {
        Write::new(self.clone(), schema.into())
    }

    /// Runs the conformance checks that write nothing. The error lists the findings.
    pub fn check(&self) -> Result<Report> {
        self.checks().run()?.into_result()
    }

    /// Starts a conformance run that may have other bounds, or a destination for writes.
    pub fn checks(&self) -> Checks {
        Checks::new(self.clone())
    }

    /// While the result lives, the log hides the secrets among the options and settings.
    pub(crate) fn in_loader(&self) -> ferrule_loader::Source {
        let secrets = Secrets::by_default(self.options.iter());
        ferrule_loader::Source::new(self.library.0.clone(), &self.name, secrets).with_settings(
            self.settings.clone(),
            &Secrets::by_default(self.settings.iter()),
        )
    }

    pub(crate) fn spark_schema(&self) -> Result<Schema> {
        let missing = || Error(format!("`{}` infers no schema: give one", self.name));
        self.find_schema()?.ok_or_else(missing)
    }

    /// For all rows and columns.
    pub(crate) fn request(&self, schema: &Schema) -> ScanRequest {
        let fields = schema.to_arrow(&self.zone).fields;
        ScanRequest {
            options: self.options.clone(),
            schema: schema.to_spark_json(),
            columns: fields.iter().map(|field| field.name().clone()).collect(),
            narrowed: None,
            limit: None,
            zone: self.zone.clone(),
            push_domains: true,
        }
    }

    pub(crate) fn in_sparks_form(&self, schema: &SchemaRef) -> Result<SchemaRef> {
        let schema = Schema::from_arrow(schema, &SPARK)?;
        Ok(Arc::new(schema.to_arrow(&self.zone)))
    }

    fn find_schema(&self) -> Result<Option<Schema>> {
        let source = self.in_loader();
        let Some(given) = &self.given_schema else {
            return Ok(source.infer_schema(&self.options)?);
        };
        let given = Schema::from_arrow(given, &SPARK)?;
        let completed =
            source.complete_schema(&self.options, &given.to_spark_json(), &self.zone)?;
        Ok(Some(completed.map_or(Ok(given), |json| {
            Schema::from_spark_json(&json)
        })?))
    }

    fn write_of(&self, batches: &[RecordBatch]) -> Result<Write> {
        Ok(self.write(match (&self.given_schema, batches) {
            (Some(given), _) => given.clone(),
            (None, [first, ..]) => first.schema(),
            (None, []) => self.schema()?,
        }))
    }
}

pub(crate) fn options(
    pairs: impl IntoIterator<Item = (impl AsRef<str>, impl ToString)>,
) -> Options {
    let pairs = pairs.into_iter();
    pairs.map(|(key, value)| (key, value.to_string())).collect()
}
