//! Single values: as a source sees them, and as the loader does.

use fastrand::Rng;
use ferrule_sdk::arrow_array::{Decimal128Array, IntervalMonthDayNanoArray, Time64NanosecondArray};
use ferrule_sdk::arrow_buffer::IntervalMonthDayNano;
use ferrule_sdk::prelude::*;
use ferrule_sdk::{convert_column, spark_field};

use crate::shape::{Cell, random_field};
use crate::{random, replay};

/// To a domain, `None` is null: taken for any other value, it would have the row skipped.
#[test]
fn a_value_is_the_one_that_spark_sees_and_none_only_for_null() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let field = random_field(rng, "x", 1);
        let (array, cells) = random::array(rng, &field, &[true; 8]);
        let seen = spark_field(&field.with_data_type(array.data_type().clone())).unwrap();
        let seen = convert_column(&seen, &array).unwrap();
        let not_null = Domain::new(["x"], [ValueRange::ALL]).with_nan(true);
        for (row, cell) in cells.iter().enumerate() {
            let value = Value::at(&array, row).ok();
            assert_eq!(value, Value::at(&seen, row).ok(), "seed {seed}");
            let is_null = cell == &Cell::Null;
            assert_eq!(value == Some(None), is_null, "seed {seed}");
            assert_eq!(not_null.allows_row(&array, row), !is_null, "seed {seed}");
        }
    }
}

/// Only the loader looks at the values of a column that needs no conversion.
#[test]
fn a_value_that_its_own_spark_type_cannot_hold_is_named() {
    let decimals = Decimal128Array::from(vec![100]).with_precision_and_scale(2, 0);
    let intervals = IntervalMonthDayNanoArray::from(vec![IntervalMonthDayNano::new(0, 0, 1)]);
    let arrays: [ArrayRef; _] = [
        Arc::new(decimals.unwrap()),
        Arc::new(intervals),
        Arc::new(Time64NanosecondArray::from(vec![1])),
    ];
    for array in arrays {
        let error = replay([array]).read().unwrap_err().to_string();
        assert!(error.contains("column `x` has"), "{error}");
    }
}
