//! The checks that read every value. Each is one branch-free pass, compiled for several vector
//! widths; the slot at fault is sought only after that pass has failed.
//!
//! Buffers come as byte arrays, because Arrow does not promise that they are aligned.

use multiversion::multiversion;

use super::mask::{self, Mask};
use crate::fault::{Fault, refuse};

const NANOS_PER_DAY: i64 = 86_400_000_000_000;
pub(crate) const INLINE_VIEW_BYTES: u32 = 12;

/// The first valid slot that is not `good`. A null slot may hold anything.
#[multiversion(targets = "simd")]
fn first_bad<const N: usize, F: Fn(&[u8; N]) -> bool>(
    values: &[[u8; N]],
    valid: Option<Mask<'_>>,
    good: F,
) -> Option<usize> {
    let mut all_good = true;
    for value in values {
        all_good &= good(value);
    }
    if all_good {
        return None;
    }
    (0..values.len()).find(|&slot| !good(&values[slot]) && mask::contains(valid, slot))
}

/// The first value whose start and end offsets are not `good`, null or not.
#[multiversion(targets = "simd")]
fn first_bad_range<const N: usize, F: Fn([u8; N], [u8; N]) -> bool>(
    offsets: &[[u8; N]],
    good: F,
) -> Option<usize> {
    let ranges = || offsets.iter().zip(&offsets[1..]);
    let mut all_good = true;
    for (&start, &end) in ranges() {
        all_good &= good(start, end);
    }
    if all_good {
        return None;
    }
    ranges().position(|(&start, &end)| !good(start, end))
}

/// Checks that offsets never decrease or go negative, and that Spark can hold each value.
/// Returns the first and the last.
pub(super) fn check_offsets<const N: usize, T>(
    offsets: &[[u8; N]],
    decode: impl Fn([u8; N]) -> T,
) -> Result<(usize, usize), Fault>
where
    T: Copy + Ord + Into<i64>,
{
    let [first, .., last] = offsets else {
        return Ok((0, 0));
    };
    let wide = |offset| decode(offset).into();
    let (first, last) = (wide(*first), wide(*last));
    if first < 0 {
        refuse!("has broken offsets: the first is {first}");
    }
    if let Some(slot) = first_bad_range(offsets, |start, end| decode(start) <= decode(end)) {
        let (start, end) = (wide(offsets[slot]), wide(offsets[slot + 1]));
        refuse!("has broken offsets: value {slot} runs from {start} back to {end}");
    }
    let fits = |bytes: i64| bytes <= i64::from(i32::MAX);
    if !fits(last - first)
        && let Some(slot) = first_bad_range(offsets, |start, end| fits(wide(end) - wide(start)))
    {
        refuse!("has a value of 2 GiB or more in slot {slot}, which Spark cannot hold");
    }
    Ok((first as usize, last as usize))
}

pub(super) fn check_views(
    views: &[[u8; 16]],
    valid: Option<Mask<'_>>,
    buffers: &[&[u8]],
) -> Result<(), Fault> {
    let sizes = Vec::from_iter(buffers.iter().map(|buffer| buffer.len() as u64));
    let size = |buffer: u32| sizes.get(buffer as usize).copied().unwrap_or(0);
    let outside = if sizes.len() > 2 {
        first_outside(views, valid, size)
    } else {
        // The usual case needs no look-up for each view, which takes several times as long.
        let (first, second) = (size(0), size(1));
        first_outside(views, valid, |buffer| {
            first * u64::from(buffer == 0) + second * u64::from(buffer == 1)
        })
    };
    match outside {
        Some(slot) => refuse!("has a view in slot {slot} that lies outside its data buffers"),
        None => Ok(()),
    }
}

fn first_outside(
    views: &[[u8; 16]],
    valid: Option<Mask<'_>>,
    size_of_buffer: impl Fn(u32) -> u64,
) -> Option<usize> {
    first_bad(views, valid, |view| {
        let word = |index: usize| u32::from_ne_bytes(view.as_chunks().0[index]);
        let (length, size, offset) = (word(0), size_of_buffer(word(2)), word(3));
        let positive = (length | offset).cast_signed() >= 0;
        (length <= INLINE_VIEW_BYTES) | (positive & (u64::from(offset) + u64::from(length) <= size))
    })
}

pub(super) fn check_decimals(
    values: &[[u8; 16]],
    valid: Option<Mask<'_>>,
    precision: u8,
) -> Result<(), Fault> {
    let max = 10_i128.pow(precision.into()) - 1;
    let bad = match i64::try_from(max) {
        // In two halves, since vector instructions have no 128-bit comparison.
        Ok(max) => first_bad(values, valid, |value| {
            let half = |index: usize| i64::from_ne_bytes(value.as_chunks().0[index]);
            let (low, high) = if cfg!(target_endian = "little") {
                (half(0), half(1))
            } else {
                (half(1), half(0))
            };
            (high == low >> 63) & (-max <= low) & (low <= max)
        }),
        Err(_) => first_bad(values, valid, |value| {
            (-max..=max).contains(&i128::from_ne_bytes(*value))
        }),
    };
    match bad {
        Some(slot) => {
            let unscaled = i128::from_ne_bytes(values[slot]);
            refuse!(
                "has a decimal past its precision of {precision} digits: the unscaled value {unscaled} in slot {slot}"
            )
        }
        None => Ok(()),
    }
}

pub(super) fn check_times(
    values: &[[u8; 8]],
    valid: Option<Mask<'_>>,
    precision: u8,
) -> Result<(), Fault> {
    let unit = 10_i64.pow(9 - u32::from(precision));
    let fits = |nanos: i64| (0..NANOS_PER_DAY).contains(&nanos) && nanos % unit == 0;
    match first_bad(values, valid, |value| fits(i64::from_ne_bytes(*value))) {
        Some(slot) => {
            let nanos = i64::from_ne_bytes(values[slot]);
            refuse!(
                "has {nanos} ns in slot {slot}, which is outside a day or finer than time({precision})"
            )
        }
        None => Ok(()),
    }
}

/// Splits Arrow's month-day-nanosecond intervals into Spark's months, days and microseconds.
pub(super) fn split_intervals(
    values: &[[u8; 16]],
    valid: Option<Mask<'_>>,
) -> Result<[Vec<u8>; 3], Fault> {
    let nanos = |value: &[u8; 16]| i64::from_ne_bytes(value.as_chunks().0[1]);
    if let Some(slot) = first_bad(values, valid, |value| nanos(value) % 1000 == 0) {
        refuse!(
            "has an interval with {} ns in slot {slot}; Spark holds whole microseconds",
            nanos(&values[slot])
        );
    }
    let word = |index: usize| {
        values
            .iter()
            .flat_map(|value| value.as_chunks::<4>().0[index])
            .collect()
    };
    Ok([
        word(0),
        word(1),
        values
            .iter()
            .flat_map(|value| (nanos(value) / 1000).to_ne_bytes())
            .collect(),
    ])
}
