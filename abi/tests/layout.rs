//! The sizes and offsets that Spark's interface fixes on 64-bit targets.
#![cfg(target_pointer_width = "64")]

use std::mem::offset_of;

use ferrule_abi::*;

macro_rules! assert_layout {
    ($name:ty, $size:literal $(, $field:ident @ $offset:literal)*) => {
        assert_eq!(size_of::<$name>(), $size, stringify!($name));
        assert_eq!(offset_of!($name, size), 0, stringify!($name));
        $(assert_eq!(offset_of!($name, $field), $offset, stringify!($field));)*
    };
}

#[test]
fn arguments() {
    assert_layout!(SparkDsHost, 40, abi_version @ 8, spark_version @ 16, log @ 24,
        is_log_enabled @ 32);
    assert_layout!(SparkDsCreateInfo, 40, name @ 8, option_keys @ 16, option_values @ 24,
        num_options @ 32);
    assert_layout!(SparkDsReaderInfo, 8);
    assert_layout!(SparkDsPartitionsInfo, 8);
    assert_layout!(SparkDsInitialOffsetInfo, 8);
    assert_layout!(SparkDsFinishDataWriterInfo, 8);
    assert_layout!(SparkDsDomain, 48, path @ 8, path_length @ 16, null_allowed @ 24,
        nan_allowed @ 25, ranges @ 32, ranges_schema @ 40);
    assert_layout!(SparkDsStreamReaderInfo, 16, checkpoint_location @ 8);
    assert_layout!(SparkDsReadLimit, 24, kind @ 8, max_rows @ 16);
    assert_layout!(SparkDsLatestOffsetInfo, 32, start @ 8, limit @ 16, run_end @ 24);
    assert_layout!(SparkDsStreamPartitionsInfo, 24, start @ 8, end @ 16);
    assert_layout!(SparkDsCommitOffsetInfo, 16, end @ 8);
    assert_layout!(SparkDsTaskContext, 40, stage_id @ 8, stage_attempt_number @ 12,
        partition_id @ 16, attempt_number @ 20, task_attempt_id @ 24, is_interrupted @ 32);
    assert_layout!(SparkDsReadInfo, 56, kind @ 8, schema @ 16, reader_state @ 24,
        reader_state_length @ 32, partition @ 40, partition_length @ 48);
    assert_layout!(SparkDsWriteInfo, 24, mode @ 8, query_id @ 16);
    assert_layout!(SparkDsDataWriterInfo, 40, schema @ 8, writer_state @ 16,
        writer_state_length @ 24, epoch_id @ 32);
    assert_layout!(SparkDsFinishWriteInfo, 48, epoch_id @ 8, messages @ 16, message_lengths @ 24,
        num_messages @ 32, rejected @ 40);
}

#[test]
fn table() {
    assert_layout!(SparkDsLibrary, 232, abi_version @ 8, last_error @ 16, create @ 24, schema @ 32,
        create_reader @ 40, create_stream_reader @ 48, create_writer @ 56, close @ 64,
        push_limit @ 72, prune_columns @ 80, partitions @ 88, close_reader @ 96,
        initial_offset @ 104, latest_offset @ 112, stream_partitions @ 120, commit_offset @ 128,
        close_stream_reader @ 136, read @ 144, commit @ 152, abort @ 160, close_writer @ 168,
        create_data_writer @ 176, write @ 184, commit_data_writer @ 192, abort_data_writer @ 200,
        close_data_writer @ 208, default_read_limit @ 216, push_domains @ 224);
}

#[test]
fn second_table() {
    assert_layout!(FerruleHost, 40, count @ 8, reserve @ 16, release @ 24, set_input_file @ 32);
    assert_layout!(FerruleSettings, 32, keys @ 8, values @ 16, count @ 24);
    assert_layout!(FerruleCreateInfo, 32, session @ 8, hadoop @ 16, parallelism @ 24);
    assert_layout!(FerruleLibrary, 80, create_with @ 8, wanted_settings @ 16, complete_schema @ 24,
        scan_features @ 32, prune_fields @ 40, advise @ 48, partition_hosts @ 56,
        stream_partition_hosts @ 64, counters @ 72);
    assert_layout!(FerruleEstimate, 40, rows @ 8, rows_are_upper_bound @ 16, bytes @ 24,
        bytes_of_all_columns @ 32);
}
