//! A row group in a store that does not fit in the task's memory: each column has a window on its
//! bytes, which moves on when it is used up.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use ferrule_sdk::Result;

use super::chunks::HEADER_BYTES;

pub struct Windows(Vec<Window>);

struct Window {
    /// What the query needs of the column, in order.
    ranges: Vec<Range<u64>>,
    size: u64,
    /// Where the bytes start, and the bytes.
    held: Mutex<(u64, Bytes)>,
}

impl Windows {
    /// Shares `bytes` among the columns by their sizes. With none, each request fetches one page.
    pub fn new(columns: Vec<Vec<Range<u64>>>, bytes: u64) -> Self {
        let total: u64 = columns.iter().map(|ranges| length(ranges)).sum();
        let window = |ranges: Vec<Range<u64>>| Window {
            size: (u128::from(length(&ranges)) * u128::from(bytes) / u128::from(total)) as u64,
            held: Mutex::default(),
            ranges,
        };
        let columns = columns.into_iter().filter(|ranges| !ranges.is_empty());
        let mut windows = Vec::from_iter(columns.map(window));
        windows.sort_unstable_by_key(|window| window.ranges[0].start);
        Self(windows)
    }

    /// The bytes of `wanted`, which `fetch` is asked for, with those that follow, unless they are held.
    pub fn read(
        &self,
        wanted: Range<u64>,
        fetch: impl FnOnce(Range<u64>) -> Result<Bytes>,
    ) -> Result<Bytes> {
        let Some((window, needed)) = self.around(&wanted) else {
            return fetch(wanted);
        };
        let mut held = window.held.lock().unwrap_or_else(PoisonError::into_inner);
        if wanted.start < held.0 || wanted.end > held.0 + held.1.len() as u64 {
            *held = Default::default();
            // The next page's header would otherwise cost a request of its own.
            let end = (wanted.start + window.size).max(wanted.end + HEADER_BYTES);
            *held = (wanted.start, fetch(wanted.start..end.min(needed.end))?);
        }
        let within = (wanted.start - held.0) as usize..(wanted.end - held.0) as usize;
        // A slice could keep the whole window alive, as a dictionary or in a batch.
        Ok(Bytes::copy_from_slice(&held.1[within]))
    }

    /// Where the needed bytes around `position` end, if it is among them.
    pub fn end_after(&self, position: u64) -> Option<u64> {
        Some(self.around(&(position..position + 1))?.1.end)
    }

    fn around(&self, wanted: &Range<u64>) -> Option<(&Window, &Range<u64>)> {
        let after = (self.0).partition_point(|it| it.ranges[0].start <= wanted.start);
        let window = self.0[..after].last()?;
        let after = window.ranges.partition_point(|it| it.start <= wanted.start);
        let needed = window.ranges[..after].last()?;
        (wanted.end <= needed.end).then_some((window, needed))
    }
}

pub fn length(ranges: &[Range<u64>]) -> u64 {
    ranges.iter().map(|range| range.end - range.start).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_read_in_turn_get_their_bytes_from_few_small_requests() {
        let file = Bytes::from_iter((0..40_000_u32).map(|it| (it % 251) as u8));
        let slice = |range: &Range<u64>| file.slice(range.start as usize..range.end as usize);
        for (budget, most_requests) in [(0, 80), (4_000, 20), (20_000, 6)] {
            let columns = vec![vec![10_000..40_000], vec![], vec![0..10_000]];
            let windows = Windows::new(columns, budget);
            let mut requests = Vec::new();
            for page in 0..40 {
                for (first, size) in [(0, 250), (10_000, 750)] {
                    let wanted = first + page * size..first + (page + 1) * size;
                    let read = windows.read(wanted.clone(), |range| {
                        requests.push(range.end - range.start);
                        Ok(slice(&range))
                    });
                    assert_eq!(read.unwrap(), slice(&wanted));
                }
            }
            assert!(requests.len() <= most_requests, "{requests:?}");
            let largest = (budget * 3 / 4).max(750 + HEADER_BYTES);
            assert!(requests.iter().all(|&it| it <= largest), "{requests:?}");
            let across = windows.read(9_000..11_000, |range| Ok(slice(&range)));
            assert_eq!(across.unwrap(), slice(&(9_000..11_000)));
        }
    }
}
