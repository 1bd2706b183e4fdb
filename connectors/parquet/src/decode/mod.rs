//! Turns the pages of a file into Arrow batches.

use std::iter;

use ferrule_sdk::Batches;
use ferrule_sdk::Result;
use parquet::DecodeResult;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::arrow::push_decoder::{ParquetPushDecoderBuilder, RowGroupSelection};

use crate::store::FileReader;

const BATCH_ROWS: usize = 4096;

/// The selected rows of `columns`, in the file's order and with the types of `metadata`'s schema.
pub fn batches(
    file: FileReader,
    metadata: ArrowReaderMetadata,
    columns: ProjectionMask,
    rows: Vec<RowGroupSelection>,
) -> Result<impl Batches + use<>> {
    let mut decoder = ParquetPushDecoderBuilder::new_with_metadata(metadata)
        .with_projection(columns)
        .with_row_group_selections(rows)
        .with_batch_size(BATCH_ROWS)
        .build()?;
    let mut next = move || {
        loop {
            match decoder.try_decode()? {
                DecodeResult::NeedsData(ranges) => {
                    let bytes = file.read(&ranges)?;
                    decoder.push_ranges(ranges, bytes)?;
                }
                DecodeResult::Data(batch) => return Ok(Some(batch)),
                DecodeResult::Finished => return Ok(None),
            }
        }
    };
    Ok(iter::from_fn(move || next().transpose()))
}
