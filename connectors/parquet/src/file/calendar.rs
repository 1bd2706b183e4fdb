//! Refuses the values that Spark would rebase from its legacy hybrid Julian calendar.

use ferrule_sdk::arrow_array::Array;
use ferrule_sdk::arrow_array::cast::AsArray;
use ferrule_sdk::arrow_array::types::{Date32Type, TimestampMicrosecondType};
use ferrule_sdk::arrow_schema::DataType;
use ferrule_sdk::{Result, ensure};
use parquet::basic::Type as PhysicalType;
use parquet::file::metadata::FileMetaData;

use crate::file::footer_value;

/// 1582-10-15, from which on the calendars agree about dates.
const FIRST_COMMON_DAY: i32 = -141_427;
/// 1900-01-01T00:00:00Z, from which on they also agree about every time zone.
const FIRST_COMMON_MICROSECOND: i64 = -2_208_988_800_000_000;

/// Which values of a file are in the legacy calendar.
#[derive(Clone, Copy)]
pub struct Calendar {
    legacy_dates: bool,
    legacy_timestamps: bool,
}

impl Calendar {
    pub fn of(footer: &FileMetaData) -> Self {
        // Spark compares its versions as text too.
        let is_legacy = |first_modern_version, key| {
            footer_value(footer, "org.apache.spark.version").is_some_and(|version| {
                version < first_modern_version || footer_value(footer, key).is_some()
            })
        };
        let datetime = is_legacy("3.0.0", "org.apache.spark.legacyDateTime");
        let int96 = is_legacy("3.1.0", "org.apache.spark.legacyINT96");
        // Spark stores all timestamps of a file in the same way.
        let mut columns = footer.schema_descr().columns().iter();
        let has_int96 = columns.any(|column| column.physical_type() == PhysicalType::INT96);
        Self {
            legacy_dates: datetime,
            legacy_timestamps: if has_int96 { int96 } else { datetime },
        }
    }

    /// Checks a freshly decoded array of a Spark type.
    pub fn check(self, array: &dyn Array) -> Result<()> {
        match array.data_type() {
            DataType::Date32 if self.legacy_dates => {
                let mut days = array.as_primitive::<Date32Type>().iter().flatten();
                refuse_if(
                    days.any(|day| day < FIRST_COMMON_DAY),
                    "a date before 1582-10-15",
                )
            }
            DataType::Timestamp(_, Some(_)) if self.legacy_timestamps => {
                let times = array.as_primitive::<TimestampMicrosecondType>();
                let is_old = times.iter().flatten().any(|t| t < FIRST_COMMON_MICROSECOND);
                refuse_if(is_old, "a timestamp before 1900")
            }
            DataType::List(_) => self.check(array.as_list::<i32>().values()),
            DataType::Map(..) => self.check(array.as_map().entries()),
            DataType::Struct(_) => {
                let mut fields = array.as_struct().columns().iter();
                fields.try_for_each(|field| self.check(field))
            }
            _ => Ok(()),
        }
    }
}

fn refuse_if(is_old: bool, value: &str) -> Result<()> {
    ensure!(
        !is_old,
        "{value} in Spark's legacy calendar is not supported: use Spark's own reader"
    );
    Ok(())
}
