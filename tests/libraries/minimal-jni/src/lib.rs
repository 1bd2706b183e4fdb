//! The smallest JNI data source: it reads the Arrow IPC file that the option `path` names.
//!
//! It exports only the eight functions of a batch read with a schema, and shares no code with the
//! host.

mod exports;

use std::error::Error;
use std::fs::File;

use arrow_array::RecordBatchReader;
use arrow_ipc::reader::FileReader;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

fn open(path: &str) -> Result<impl RecordBatchReader + use<>> {
    let file = File::open(path).map_err(|error| format!("cannot open {path}: {error}"))?;
    Ok(FileReader::try_new(file, None)?)
}
