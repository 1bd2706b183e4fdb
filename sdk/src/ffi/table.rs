//! The entry point and the function table.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::sync::OnceLock;

use ferrule_abi::{SPARK_DS_ABI_VERSION, SparkDsHost, SparkDsLibrary};

use super::arguments::{optional_text, sized};
use super::call::{close, last_error, status};
use super::{logger, read, source, stream_read, write};
use crate::ensure;
use crate::export::Library;

/// The major and minor version of the host's Spark, if it has told them.
pub(super) static SPARK_VERSION: OnceLock<(u32, u32)> = OnceLock::new();

/// The body of `spark_ds_init`.
///
/// # Safety
/// The caller follows the C interface.
pub unsafe fn init<L: Library>(host: *const SparkDsHost, out: *mut *const SparkDsLibrary) -> c_int {
    status(|| {
        // SAFETY: the pointer is the host's.
        let host = unsafe { sized(host) }?;
        ensure!(
            host.abi_version >= SPARK_DS_ABI_VERSION,
            "the host is too old"
        );
        // SAFETY: the host lives until exit, and `out` is writable.
        unsafe {
            logger::install(host);
            if let Ok(Some(text)) = optional_text(host.spark_version) {
                remember_version(text);
            }
            out.write(Table::<L>::FUNCTIONS);
        }
        Ok(())
    })
}

fn remember_version(text: &str) {
    let mut numbers = text.split('.').map_while(|part| part.parse().ok());
    if let Some(version) = numbers.next().zip(numbers.next()) {
        SPARK_VERSION.get_or_init(|| version);
    }
}

struct Table<L>(PhantomData<L>);

impl<L: Library> Table<L> {
    /// A host takes a NULL slot to mean that no source of the library has the operation. It also
    /// tells the table's layout by which slots are set, so those of an operation go together.
    const FUNCTIONS: &'static SparkDsLibrary = &{
        // SAFETY: the table holds integers and optional functions, for which zero is `None`.
        let mut table: SparkDsLibrary = unsafe { std::mem::zeroed() };
        table.size = size_of::<SparkDsLibrary>() as i64;
        table.abi_version = SPARK_DS_ABI_VERSION;
        table.last_error = Some(last_error);
        table.create = Some(source::create::<L>);
        table.close = Some(close::<source::Source>);

        let mut exports = L::EXPORTS;
        while let [export, rest @ ..] = exports {
            if export.infer_schema.is_some() {
                table.schema = Some(source::schema);
            }
            if export.batch_read.is_some() {
                table.create_reader = Some(read::create_reader);
                table.push_domains = Some(read::push_domains);
                table.push_limit = Some(read::push_limit);
                table.prune_columns = Some(read::prune_columns);
                table.partitions = Some(read::partitions);
                table.close_reader = Some(close::<read::Reader>);
                table.read = Some(read::read::<L>);
            }
            if export.stream_read.is_some() {
                table.create_stream_reader = Some(stream_read::create_stream_reader);
                table.default_read_limit = Some(stream_read::default_read_limit);
                table.initial_offset = Some(stream_read::initial_offset);
                table.latest_offset = Some(stream_read::latest_offset);
                table.stream_partitions = Some(stream_read::stream_partitions);
                table.commit_offset = Some(stream_read::commit_offset);
                table.close_stream_reader = Some(close::<stream_read::Reader>);
                table.read = Some(read::read::<L>);
            }
            if export.batch_write.is_some() || export.stream_write.is_some() {
                table.create_writer = Some(write::create_writer);
                table.commit = Some(write::commit);
                table.abort = Some(write::abort);
                table.close_writer = Some(close::<write::Writer>);
                table.create_data_writer = Some(write::create_data_writer::<L>);
                table.write = Some(write::write);
                table.commit_data_writer = Some(write::commit_data_writer);
                table.abort_data_writer = Some(write::abort_data_writer);
                table.close_data_writer = Some(close::<write::DataWriter>);
            }
            exports = rest;
        }
        table
    };
}
