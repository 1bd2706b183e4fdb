//! The schema that Spark's reader gives a table.

use std::iter;

use ferrule_sdk::arrow_schema::{Field, Schema};
use ferrule_sdk::{Context, Options, Result, bail};

use crate::listing::SUMMARIES;
use crate::options::flag;
use crate::store::DataFile;
use crate::table::Table;
use crate::{file, parallel};

const MERGE: &str = "spark.sql.parquet.mergeSchema";
const TRUST_SUMMARIES: &str = "spark.sql.parquet.respectSummaryFiles";

pub const SETTINGS: &[&str] = &[MERGE, TRUST_SUMMARIES];

/// How many schemas wait to be merged, at most.
const SCHEMAS_AT_ONCE: usize = 1024;

/// The files' columns, then the partition columns. One that is both keeps its place among the first.
pub fn infer(table: &Table, options: &Options) -> Result<Schema> {
    let stored = of_files(table, options)?;
    let stored = stored.with_context(|| format!("cannot infer a schema: {}", table.why_empty()))?;
    let mut fields = stored.fields().to_vec();
    for (column, name) in table.layout.names.iter().enumerate() {
        let partition = table.layout.field(column)?.into();
        match position(table, &stored, name) {
            Some(index) => fields[index] = partition,
            None => fields.push(partition),
        }
    }
    Ok(Schema::new(fields))
}

/// A schema that the user gave, made nullable and with all partition columns at its end. In the
/// folder of a streaming sink, Spark adds those that are missing but moves none.
pub fn complete(table: &Table, given: &Schema) -> Result<Schema> {
    let given = &Schema::new(file::nullable(given.fields()));
    let mut fields = given.fields().to_vec();
    for (column, name) in table.layout.names.iter().enumerate() {
        match position(table, given, name).map(|index| &given.fields()[index]) {
            Some(_) if table.listing.is_from_log => {}
            Some(field) => {
                fields.retain(|other| other.name() != field.name());
                fields.push(field.clone());
            }
            None => fields.push(table.layout.field(column)?.into()),
        }
    }
    Ok(Schema::new(fields))
}

fn of_files(table: &Table, options: &Options) -> Result<Option<Schema>> {
    let opener = &table.opener;
    let schema_of = |file: &&DataFile| match opener.open(file, None)? {
        Some(opened) => opener.blame(file, opened.schema()).map(Some),
        None => Ok(None),
    };
    let [common, summaries, mut data] = candidates(table);
    if !flag(options, "mergeSchema", MERGE)? {
        let mut files = common.iter().chain(&summaries).chain(&data);
        return files.find_map(|it| schema_of(it).transpose()).transpose();
    }
    if options.session().flag(TRUST_SUMMARIES)? == Some(true) {
        data.clear();
    }
    let mut merged = None;
    for files in [data, summaries, common].concat().chunks(SCHEMAS_AT_ONCE) {
        for (file, schema) in iter::zip(files, parallel::map(files, schema_of)?) {
            merged = match (merged, schema) {
                (Some(merged), Some(schema)) if merged != schema => Some(
                    file::merge_schemas(&merged, &schema, &opener.rules)
                        .with_context(|| format!("cannot merge the schema of {}", file.location))?,
                ),
                (merged, schema) => merged.or(schema),
            };
        }
    }
    Ok(merged)
}

/// The two kinds of summaries, and the other files, each in the order of Java's strings.
fn candidates(table: &Table) -> [Vec<&DataFile>; 3] {
    let mut files = table.files();
    files.retain(|file| file.length > 0);
    files.sort_by_cached_key(|file| Vec::from_iter(file.location.to_string().encode_utf16()));
    let mut kinds = [const { Vec::new() }; 3];
    for file in files {
        let summary = SUMMARIES.iter().position(|it| *it == file.location.name());
        kinds[summary.unwrap_or(2)].push(file);
    }
    kinds
}

/// The partition columns as `schema` has them, in the order of the folders.
///
/// A catalog table's columns do not pass through [`complete`]. If that would have changed them, the
/// table would differ from one of Spark's with the same definition.
pub fn partition_fields<'a>(
    table: &Table,
    schema: &'a Schema,
    options: &Options,
) -> Result<Vec<&'a Field>> {
    let (names, count) = (&table.layout.names, schema.fields().len());
    let positions = names.iter().map(|name| position(table, schema, name));
    let is_inferred = || {
        let names =
            |schema: &Schema| Vec::from_iter(schema.fields().iter().map(|it| it.name().clone()));
        infer(table, options).is_ok_and(|inferred| names(&inferred) == names(schema))
    };
    match positions.collect::<Option<Vec<_>>>() {
        Some(positions)
            if positions.iter().copied().eq(count - names.len()..count)
                || table.listing.is_from_log
                || is_inferred() =>
        {
            Ok(positions.iter().map(|&it| schema.field(it)).collect())
        }
        _ => bail!(
            "the schema must end with the partition columns, in this order: `{}`; create the \
             table or load the folder again",
            names.join("`, `")
        ),
    }
}

fn position(table: &Table, schema: &Schema, name: &str) -> Option<usize> {
    let mut fields = schema.fields().iter();
    fields.position(|field| table.opener.rules.is_same_name(field.name(), name))
}
