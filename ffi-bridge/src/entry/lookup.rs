//! From a format's name to a table.

use ferrule_loader::{Options, TableOptions, exported_interface};
use ferrule_registry::{ListedSource, Session};
use jni::objects::JByteArray;

use super::entry;
use crate::document::Identity;
use crate::facts;
use crate::host::{Host, Table};
use crate::marshal::{self, JByteArrays};

entry! {
    fn openSession(_env) -> i64 {
        let host = Host::get()?;
        Ok(host.handles.insert(Session::new(host.application()?)))
    }

    fn shortNames(
        env,
        session: i64,
        settings: JByteArrays<'local>,
        facts: JByteArrays<'local>,
    ) -> JByteArray<'local> {
        let settings = marshal::pairs(env, &settings)?;
        let facts = facts::read(env, &facts, &settings)?;
        let answers = Host::get()?.handles.get::<Session>(session)?.short_names(&facts);
        let names: Vec<&str> = answers.iter().map(|name| name.as_deref().unwrap_or("")).collect();
        Ok(env.byte_array_from_slice(names.join("\0").as_bytes())?)
    }

    fn listSources(
        env,
        session: i64,
        settings: JByteArrays<'local>,
        facts: JByteArrays<'local>,
        rivals: JByteArrays<'local>,
    ) -> JByteArrays<'local> {
        let session = Host::get()?.handles.get::<Session>(session)?;
        let settings = marshal::pairs(env, &settings)?;
        let facts = facts::read(env, &facts, &settings)?;
        let rows = session.list(&facts, &marshal::pairs(env, &rivals)?, exported_interface);
        marshal::to_arrays(env, &Vec::from_iter(rows.into_iter().flat_map(cells)))
    }

    fn findTable(
        env,
        session: i64,
        settings: JByteArrays<'local>,
        facts: JByteArrays<'local>,
        entry: i32,
        properties: JByteArrays<'local>,
    ) -> i64 {
        let host = Host::get()?;
        let session = host.handles.get::<Session>(session)?;
        let short_name = usize::try_from(entry).ok().map(|entry| session.name_at(entry));
        let properties = marshal::pairs(env, &properties)?;
        let settings = marshal::pairs(env, &settings)?;
        let options = TableOptions::new(short_name.transpose()?, properties, settings)?;
        let found = session.find(&facts::read(env, &facts, &options.settings)?, &options.source)?;
        Ok(host.handles.insert(Table { found, options }))
    }

    fn tableName(env, table: i64) -> JByteArray<'local> {
        let table = Host::get()?.handles.get::<Table>(table)?;
        Ok(env.byte_array_from_slice(table.found.location.name.as_bytes())?)
    }

    fn inferSchema(env, table: i64) -> JByteArray<'local> {
        let host = Host::get()?;
        let (target, options) = host.handles.get::<Table>(table)?.with(env, Options::default())?;
        let (source, _) = host.source_in_session(env, &target)?;
        match source.infer_schema(&options)? {
            Some(schema) => Ok(env.byte_array_from_slice(schema.to_spark_json().as_bytes())?),
            None => Ok(JByteArray::null()),
        }
    }

    fn completeSchema(env, table: i64, given: JByteArray<'local>, zone: JByteArray<'local>) -> JByteArray<'local> {
        let host = Host::get()?;
        let (target, options) = host.handles.get::<Table>(table)?.with(env, Options::default())?;
        if !host.source(&target)?.completes_schemas() {
            return Ok(JByteArray::null());
        }
        let (source, _) = host.source_in_session(env, &target)?;
        let (given, zone) = (marshal::text(env, &given)?, marshal::text(env, &zone)?);
        match source.complete_schema(&options, &given, &zone)? {
            Some(schema) => Ok(env.byte_array_from_slice(schema.as_bytes())?),
            None => Ok(JByteArray::null()),
        }
    }

    fn tableIdentity(env, table: i64) -> JByteArray<'local> {
        let table = Host::get()?.handles.get::<Table>(table)?;
        let (location, options) = (table.found.location.clone(), table.options.with(Options::default()));
        marshal::to_document(env, &Identity { location, options })
    }

    fn maySeeWrite(env, read: JByteArray<'local>, written: JByteArray<'local>) -> bool {
        let (read, written): (Identity, Identity) = (marshal::document(env, &read)?, marshal::document(env, &written)?);
        Ok(read.location.name == written.location.name && read.options.may_share_data(&written.options))
    }

    fn refuseV1Sink(_env, table: i64) {
        Err(Host::get()?.handles.get::<Table>(table)?.options.v1_sink_refusal().into())
    }

    fn checkPartitioning(env, table: i64, transforms: JByteArrays<'local>) {
        let table = Host::get()?.handles.get::<Table>(table)?;
        Ok(table.options.refuse_partitioning(&marshal::texts(env, &transforms)?)?)
    }
}

/// In the order of `SourceListing`'s columns. An empty cell is null.
fn cells(row: ListedSource) -> [String; 7] {
    [
        row.name,
        Some(row.status.to_string()),
        row.origin.map(|origin| origin.to_string()),
        row.path,
        row.checksum,
        row.interface.map(str::to_owned),
        row.reason,
    ]
    .map(Option::unwrap_or_default)
}
