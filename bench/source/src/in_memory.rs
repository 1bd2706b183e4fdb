//! Serves an Arrow IPC file from memory. Both of the benchmark's libraries are built on this.

use std::fs::File;
use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_ipc::reader::FileReader;
use arrow_schema::{ArrowError, SchemaRef};

struct Loaded {
    file: String,
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
}

/// For the path `<file>#<passes>`, the file's batches that many times, without a copy.
pub fn open(path: &str) -> Result<impl RecordBatchReader + Send + use<>, ArrowError> {
    let parsed = path
        .rsplit_once('#')
        .and_then(|(file, passes)| Some((file, passes.parse().ok()?)));
    let (file, passes) =
        parsed.ok_or_else(|| ArrowError::ParseError(format!("{path} is not <file>#<passes>")))?;
    let loaded = load(file)?;
    let (schema, count) = (loaded.schema.clone(), loaded.batches.len());
    let indices = std::iter::repeat_n(0..count, passes).flatten();
    Ok(RecordBatchIterator::new(
        indices.map(move |index| Ok(loaded.batches[index].clone())),
        schema,
    ))
}

/// Reads the file unless it is the most recently used one.
fn load(file: &str) -> Result<Arc<Loaded>, ArrowError> {
    static LATEST: Mutex<Option<Arc<Loaded>>> = Mutex::new(None);

    let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    // Another file is freed before this one is read.
    if let Some(loaded) = latest.take().filter(|loaded| loaded.file == file) {
        return Ok(latest.insert(loaded).clone());
    }
    let reader = FileReader::try_new(File::open(file)?, None)?;
    let loaded = Loaded {
        file: file.to_owned(),
        schema: reader.schema(),
        batches: reader.collect::<Result<_, _>>()?,
    };
    Ok(latest.insert(Arc::new(loaded)).clone())
}
