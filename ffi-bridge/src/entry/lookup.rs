//! From a format's name to a table.

use ferrule_loader::{Operation, Options, TableOptions};
use ferrule_registry::{Session, SessionSettings};
use jni::objects::{JByteArray, JObject};

use super::entry;
use crate::document::Table;
use crate::host::Host;
use crate::marshal::{self, JByteArrays};

entry! {
    fn openSession(_env) -> i64 {
        let host = Host::get()?;
        Ok(host.handles.insert(Session::new(host.registry.clone())))
    }

    fn shortNames(env, session: i64, paths: JByteArray<'local>) -> JByteArray<'local> {
        let settings = SessionSettings { paths: marshal::text(env, &paths)? };
        let answers = Host::get()?.handles.get::<Session>(session)?.short_names(&settings);
        let names: Vec<&str> = answers.iter().map(|name| name.as_deref().unwrap_or("")).collect();
        Ok(env.byte_array_from_slice(names.join("\0").as_bytes())?)
    }

    fn findTable(
        env,
        session: i64,
        paths: JByteArray<'local>,
        entry: i32,
        properties: JByteArrays<'local>,
    ) -> JByteArray<'local> {
        let session = Host::get()?.handles.get::<Session>(session)?;
        let settings = SessionSettings { paths: marshal::text(env, &paths)? };
        let properties = marshal::options(env, &properties)?;
        let (name, options) = match usize::try_from(entry) {
            Ok(entry) => {
                let name = session.name_at(entry)?;
                let options = TableOptions::of_format(&name, properties);
                (name, options)
            }
            Err(_) => TableOptions::of_general_format(properties)?,
        };
        let location = session.find(&settings, &name)?;
        marshal::to_document(env, &Table { location, options })
    }

    fn tableName(env, table: JByteArray<'local>) -> JByteArray<'local> {
        let table: Table = marshal::document(env, &table)?;
        Ok(env.byte_array_from_slice(table.location.name.as_bytes())?)
    }

    fn inferSchema(env, table: JByteArray<'local>) -> JByteArray<'local> {
        let table: Table = marshal::document(env, &table)?;
        let options = table.options.with(Options::default());
        match Host::get()?.source(&table.location)?.infer_schema(&options)? {
            Some(schema) => Ok(env.byte_array_from_slice(schema.to_spark_json().as_bytes())?),
            None => Ok(JByteArray::null()),
        }
    }

    fn unsupported(
        env,
        table: JByteArray<'local>,
        operation: JByteArray<'local>,
    ) -> JObject<'local> {
        let table: Table = marshal::document(env, &table)?;
        let operation: Operation = serde_json::from_value(marshal::text(env, &operation)?.into())?;
        Err(operation.unsupported(&table.location.name).into())
    }
}
