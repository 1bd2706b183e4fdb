//! Decides on the driver what each task reads. It opens no file.

use std::iter;
use std::sync::Arc;

use ferrule_sdk::arrow_schema::{Field, Schema};
use ferrule_sdk::{Advice, Domain, Options, Plan, Result, Scan, Value};

use crate::counters::{FILES_READ, FILES_SKIPPED};
use crate::partitions::constant;
use crate::reader::{Shared, Split};
use crate::schema;
use crate::splits::{Packing, Piece};
use crate::table::Table;

const COMPRESSION_FACTOR: &str = "spark.sql.sources.fileCompressionFactor";

pub const SETTINGS: &[&str] = &[COMPRESSION_FACTOR];

pub fn plan(scan: &Scan, options: &Options) -> Result<Plan<Shared, Vec<Split>>> {
    let (table, packing) = (Table::discover(options)?, Packing::new(options)?);
    let fields = schema::partition_fields(&table, &scan.full_schema, options)?;
    let is_partition = |name: &str| fields.iter().any(|field| field.name() == name);
    let is_wanted = |field: &Field| scan.schema.fields().find(field.name()).is_some();

    // Each file, with the position in `values` of what its folder gives to the wanted columns.
    let (mut files, mut values) = (Vec::new(), Vec::new());
    for (partition, group) in table.groups() {
        let row = partition.map(|it| table.layout.values(it, &fields));
        let row = Vec::from_iter(iter::zip(&fields, row.transpose()?.unwrap_or_default()));
        let mut can_match = true;
        for (field, value) in &row {
            can_match &= allows(scan.domain(field.name()), value.as_ref(), field)?;
        }
        if can_match {
            files.extend(group.into_iter().map(|file| (file, values.len())));
            let wanted = row.into_iter().filter(|(field, _)| is_wanted(field));
            values.push(Vec::from_iter(wanted.map(|(_, value)| value)));
        } else {
            FILES_SKIPPED.add_while_planning(group.len() as u64);
        }
    }
    FILES_READ.add_while_planning(files.len() as u64);

    let lengths = Vec::from_iter(files.iter().map(|(file, _)| file.length));
    let split = |Piece { file, bytes }| {
        let (file, group) = files[file];
        Split(file.clone(), bytes, values[group].clone())
    };
    let task = |pieces: Vec<Piece>| pieces.into_iter().map(split).collect();
    let tasks = Vec::from_iter(packing.pack(&lengths).into_iter().map(task));

    let mut stored = scan.full_schema.fields().to_vec();
    stored.retain(|field| !is_partition(field.name()));
    let mut domains = scan.domains.clone();
    domains.retain(|domain| !domain.path().first().is_some_and(|it| is_partition(it)));
    let constants = fields.iter().filter(|field| is_wanted(field));
    let shared = Shared {
        constants: constants.map(|field| field.name().clone()).collect(),
        opener: table.opener,
        stored_schema: Arc::new(Schema::new(stored)),
        // Rows that a filter drops later must not count.
        limit: scan.limit.filter(|_| scan.domains.is_empty()),
        domains,
    };
    Ok(Plan::new(shared, tasks))
}

/// The size is that of the files that are left, as for Spark's reader. Rows are only in footers.
pub fn advise(plan: &Plan<Shared, Vec<Split>>, options: &Options) -> Advice {
    let splits = plan.partitions.iter().flatten();
    let bytes: u64 = splits
        .map(|Split(_, bytes, _)| bytes.end - bytes.start)
        .sum();
    // Spark has checked the setting, but also takes forms such as `2d`.
    let factor = options.session().get(COMPRESSION_FACTOR).ok().flatten();
    Advice::default()
        .bytes_of_all_columns((bytes as f64 * factor.unwrap_or(1.0)) as u64)
        .filter_columns(&plan.state.constants)
}

fn allows(domain: Option<&Domain>, value: Option<&Value>, field: &Field) -> Result<bool> {
    let Some(domain) = domain else {
        return Ok(true);
    };
    Ok(domain.allows_row(&constant(value, field.data_type(), 1)?, 0))
}
