//! The options and settings of Spark's writer: each is honoured or refused.

use std::num::{NonZeroU64, NonZeroUsize};
use std::str::FromStr;

use ferrule_sdk::arrow_schema::{DataType, Field, Schema};
use ferrule_sdk::{Context, Options, Result, bail, ensure};
use parquet::basic::{Compression, GzipLevel, ZstdLevel};
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use serde::{Deserialize, Serialize};

/// Settings that are supported with one value, which is what this writer does.
const FIXED: &[(&str, &str)] = &[
    ("spark.sql.parquet.writeLegacyFormat", "false"),
    ("parquet.bloom.filter.enabled", "false"),
    ("parquet.enable.summary-metadata", "false"),
    ("parquet.summary.metadata.level", "NONE"),
    ("parquet.page.write-checksum.enabled", "false"),
];

/// The same, for those that matter only to dates and timestamps. Clusters often set them for all.
const FIXED_FOR_TIMES: &[(&str, &str)] = &[
    ("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS"),
    ("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED"),
    (
        "spark.sql.legacy.parquet.datetimeRebaseModeInWrite",
        "CORRECTED",
    ),
];

/// The starts of the other `parquet.*` keys that are honoured, or that change no written file.
const HARMLESS: &[&str] = &[
    "parquet.avro.",
    "parquet.block.size",
    "parquet.compression",
    "parquet.dictionary.page.size",
    "parquet.filter.",
    "parquet.hadoop.vectored.io.",
    "parquet.memory.",
    "parquet.page.row.count.limit",
    "parquet.page.size",
    "parquet.page.verify-checksum.",
    "parquet.read.",
    "parquet.split.",
    "parquet.strings.",
    "parquet.writer.max-padding",
];

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Codec {
    None,
    Snappy,
    Gzip,
    Lz4,
    Lz4Raw,
    Zstd(i32),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Format {
    codec: Codec,
    row_group_bytes: NonZeroUsize,
    page_bytes: NonZeroUsize,
    page_rows: NonZeroUsize,
    dictionary_bytes: NonZeroUsize,
    has_dictionaries: bool,
    pub max_rows: Option<NonZeroU64>,
    pub has_field_ids: bool,
    pub marks_success: bool,
}

impl Format {
    pub fn new(options: &Options, schema: &Schema) -> Result<Self> {
        refuse_unsupported(options, schema)?;
        let size = |key, default| {
            let default = NonZeroUsize::new(default).unwrap_or(NonZeroUsize::MAX);
            parsed(options, key).map(|it| it.unwrap_or(default))
        };
        let is_on = |key| parsed(options, key).map(|it| it.unwrap_or(true));
        let max_rows = match options.get::<i64>("maxRecordsPerFile")? {
            Some(rows) => Some(rows),
            None => parsed(options, "spark.sql.files.maxRecordsPerFile")?,
        };
        let format = Self {
            codec: codec(options)?,
            row_group_bytes: size("parquet.block.size", 128 << 20)?,
            page_bytes: size("parquet.page.size", 1 << 20)?,
            page_rows: size("parquet.page.row.count.limit", 20_000)?,
            dictionary_bytes: size("parquet.dictionary.page.size", 1 << 20)?,
            has_dictionaries: is_on("parquet.enable.dictionary")?,
            max_rows: max_rows.and_then(|rows| NonZeroU64::new(rows.try_into().ok()?)),
            has_field_ids: is_on("spark.sql.parquet.fieldId.write.enabled")?,
            marks_success: is_on("mapreduce.fileoutputcommitter.marksuccessfuljobs")?,
        };
        format.properties()?;
        Ok(format)
    }

    /// What Spark puts at the end of a file's name.
    pub fn extension(&self) -> &'static str {
        match self.codec {
            Codec::None => ".parquet",
            Codec::Snappy => ".snappy.parquet",
            Codec::Gzip => ".gz.parquet",
            Codec::Lz4 => ".lz4hadoop.parquet",
            Codec::Lz4Raw => ".lz4raw.parquet",
            Codec::Zstd(_) => ".zstd.parquet",
        }
    }

    pub fn row_group_bytes(&self) -> usize {
        self.row_group_bytes.get()
    }

    pub fn properties(&self) -> Result<WriterPropertiesBuilder> {
        let compression = match self.codec {
            Codec::None => Compression::UNCOMPRESSED,
            Codec::Snappy => Compression::SNAPPY,
            Codec::Gzip => Compression::GZIP(GzipLevel::default()),
            Codec::Lz4 => Compression::LZ4,
            Codec::Lz4Raw => Compression::LZ4_RAW,
            Codec::Zstd(level) => Compression::ZSTD(
                ZstdLevel::try_new(level)
                    .context("`parquet.compression.codec.zstd.level` is not valid")?,
            ),
        };
        Ok(WriterProperties::builder()
            .set_compression(compression)
            .set_data_page_size_limit(self.page_bytes.get())
            .set_data_page_row_count_limit(self.page_rows.get())
            .set_dictionary_page_size_limit(self.dictionary_bytes.get())
            .set_dictionary_enabled(self.has_dictionaries)
            // This gives the parts of lists and maps their standard names.
            .set_coerce_types(true))
    }
}

/// Spark lays the options over the session's settings, and those over Hadoop's.
fn text<'a>(options: &'a Options, key: &str) -> Option<&'a str> {
    let text = options.text(key).or_else(|| options.session().text(key));
    text.or_else(|| options.hadoop().text(key)).map(str::trim)
}

fn parsed<T: FromStr>(options: &Options, key: &str) -> Result<Option<T>> {
    let parse = |text: &str| text.to_lowercase().parse().ok();
    let value =
        text(options, key).map(|it| parse(it).with_context(|| format!("`{key}` is not valid")));
    value.transpose()
}

fn codec(options: &Options) -> Result<Codec> {
    let name = (options.text("compression"))
        .or_else(|| options.text("parquet.compression"))
        .or_else(|| {
            options
                .session()
                .text("spark.sql.parquet.compression.codec")
        });
    Ok(match name.unwrap_or("snappy").to_lowercase().as_str() {
        "none" | "uncompressed" => Codec::None,
        "snappy" => Codec::Snappy,
        "gzip" => Codec::Gzip,
        "lz4" => Codec::Lz4,
        "lz4_raw" | "lz4raw" => Codec::Lz4Raw,
        "zstd" => {
            Codec::Zstd(parsed(options, "parquet.compression.codec.zstd.level")?.unwrap_or(3))
        }
        _ => {
            bail!("the compression must be none, uncompressed, snappy, gzip, lz4, lz4_raw or zstd")
        }
    })
}

fn refuse_unsupported(options: &Options, schema: &Schema) -> Result<()> {
    let is_time =
        |it: &&Field| matches!(it.data_type(), DataType::Date32 | DataType::Timestamp(..));
    let has_times = schema.flattened_fields().iter().any(is_time);
    for (key, only) in FIXED
        .iter()
        .chain(FIXED_FOR_TIMES.iter().filter(|_| has_times))
    {
        ensure!(
            text(options, key).is_none_or(|it| it.eq_ignore_ascii_case(only)),
            "`{key}` is supported only as `{only}`: unset it, or use Spark's own `parquet`"
        );
    }
    let all = (options.iter().chain(options.session().iter())).chain(options.hadoop().iter());
    for (key, _) in all.filter(|(key, _)| key.starts_with("parquet.")) {
        let is_supported = match key {
            // It is for one column.
            _ if key.contains('#') => false,
            "parquet.enable.dictionary" => true,
            "parquet.writer.version" => matches!(text(options, key), Some("v1" | "PARQUET_1_0")),
            _ => {
                FIXED.iter().any(|it| it.0 == key) || HARMLESS.iter().any(|it| key.starts_with(it))
            }
        };
        ensure!(
            is_supported,
            "`{key}` is not supported in a write: unset it, or use Spark's own `parquet`"
        );
    }
    ensure!(
        options
            .text("__partition_columns")
            .is_none_or(|it| it == "[]"),
        "`partitionBy` is not supported: use Spark's own `parquet`"
    );
    Ok(())
}
