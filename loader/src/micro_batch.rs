//! The driver's side of a streaming read: one reader for each run of a query.

use serde::de::IgnoredAny;

use crate::error::Subject;
use crate::fault::{Fault, refuse};
use crate::interface::StreamReaderHandle;
use crate::{Action, Error, Operation, Partitions, ReadSpec, ScanRequest, Source};

/// The first line of the saved initial offset. Spark's proposal writes the same.
const SAVED_VERSION: &str = "v1\n";

/// Asks a library for offsets, and for the partitions between them.
pub struct MicroBatchReader {
    /// `None` after a failure, which only the close may follow.
    handle: Option<Box<dyn StreamReaderHandle>>,
    subject: Subject,
    spec: ReadSpec,
    max_rows: Option<i64>,
    /// Whether the run is to end at the first offset that the library calls its latest.
    available_now: bool,
    /// The last answer without a limit.
    latest: Option<String>,
    /// The last micro-batch's start, end and plan, which all scans of a query share.
    planned: Option<(String, String, Partitions)>,
}

/// Where a query starts.
pub struct InitialOffset {
    /// One line of JSON.
    pub offset: String,
    /// What the checkpoint must hold before the offset is used, unless it does already.
    pub to_save: Option<String>,
}

impl Source {
    /// Starts a run of a query, for which `checkpoint` is this source's folder.
    pub fn open_micro_batches(
        &self,
        request: &ScanRequest,
        checkpoint: &str,
    ) -> Result<MicroBatchReader, Error> {
        let failed = self.subject.failed_to(Action::PlanScan);
        let spec = ReadSpec::unpruned(request, true).map_err(failed)?;
        let needs = Some(Operation::MicroBatchRead);
        let mut handle = self.with_handle(&request.options, needs, Action::PlanScan, |source| {
            source.create_stream_reader(spec.schema.export(&spec.zone)?, checkpoint)
        })?;
        Ok(MicroBatchReader {
            max_rows: handle.default_read_limit().map_err(failed)?,
            handle: Some(handle),
            subject: self.subject.clone(),
            spec,
            available_now: false,
            latest: None,
            planned: None,
        })
    }
}

impl MicroBatchReader {
    /// What the host needs in every task.
    pub fn spec(&self) -> &ReadSpec {
        &self.spec
    }

    /// The plan of the latest micro-batch.
    pub fn planned(&self) -> Option<&Partitions> {
        self.planned.as_ref().map(|(.., plan)| plan)
    }

    /// The most rows that the source wants in a micro-batch.
    pub fn default_max_rows(&self) -> Option<i64> {
        self.max_rows
    }

    /// Makes the run end with the data that is there when it first asks.
    pub fn end_at_available(&mut self) {
        self.available_now = true;
    }

    /// The offset in `saved`, which is an earlier [`InitialOffset::to_save`], or else the library's.
    pub fn initial_offset(&mut self, saved: Option<&[u8]>) -> Result<InitialOffset, Error> {
        self.call(Action::PlanScan, |handle| {
            let Some(saved) = saved else {
                let offset = checked("the initial offset", handle.initial_offset()?)?;
                let to_save = Some(format!("{SAVED_VERSION}{offset}"));
                return Ok(InitialOffset { offset, to_save });
            };
            let Some(offset) = saved.strip_prefix(SAVED_VERSION.as_bytes()) else {
                refuse!("the initial offset in the checkpoint is damaged, or of a later version of Ferrule");
            };
            let offset = checked("the initial offset in the checkpoint", Some(offset.to_vec()))?;
            Ok(InitialOffset { offset, to_save: None })
        })
    }

    /// The end of the micro-batch that follows `start`, and how far the source has data.
    pub fn latest_offset(
        &mut self,
        start: &str,
        max_rows: Option<i64>,
    ) -> Result<(String, String), Error> {
        let latest = match &self.latest {
            Some(run_end) if self.available_now => run_end.clone(),
            _ => self.ask(start, None, None)?,
        };
        self.latest = Some(latest.clone());
        let end = match max_rows {
            Some(_) if latest != start => {
                self.ask(start, max_rows, self.available_now.then_some(&latest))?
            }
            _ => latest.clone(),
        };
        Ok((end, latest))
    }

    /// The partitions of the rows after `start`, up to `end`.
    pub fn plan(&mut self, start: &str, end: &str) -> Result<&Partitions, Error> {
        let planned = match self.planned.take() {
            Some(planned) if planned.0 == start && planned.1 == end => planned,
            _ => {
                let partitions =
                    self.call(Action::PlanScan, |handle| handle.partitions(start, end))?;
                (start.to_owned(), end.to_owned(), partitions)
            }
        };
        Ok(&self.planned.insert(planned).2)
    }

    /// Reports that nothing up to `end` will be asked for again.
    pub fn commit(&mut self, end: &str) -> Result<(), Error> {
        self.call(Action::CommitOffset, |handle| handle.commit_offset(end))
    }

    fn ask(
        &mut self,
        start: &str,
        max_rows: Option<i64>,
        run_end: Option<&str>,
    ) -> Result<String, Error> {
        self.call(Action::PlanScan, |handle| {
            checked(
                "the latest offset",
                handle.latest_offset(start, max_rows, run_end)?,
            )
        })
    }

    fn call<T>(
        &mut self,
        action: Action,
        call: impl FnOnce(&mut dyn StreamReaderHandle) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        let outcome = match &mut self.handle {
            Some(handle) => call(&mut **handle),
            None => Err(Fault::new("its stream has failed; restart the query")),
        };
        outcome
            .inspect_err(|_| self.handle = None)
            .map_err(self.subject.failed_to(action))
    }
}

/// Spark's checkpoint holds one offset on each line, and its progress reports parse them.
fn checked(subject: &str, offset: Option<Vec<u8>>) -> Result<String, Fault> {
    let Some(offset) = offset else {
        refuse!("{subject} is missing or null; the library must give one JSON value");
    };
    let Ok(offset) = String::from_utf8(offset) else {
        refuse!("{subject} is not UTF-8, and so not JSON");
    };
    if offset.contains(['\r', '\n']) {
        refuse!("{subject} has a line break; it must be JSON on one line");
    }
    if let Err(error) = serde_json::from_str::<IgnoredAny>(&offset) {
        refuse!("{subject} is not exactly one JSON value ({error}): {offset:.200}");
    }
    Ok(offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_is_one_json_value_on_one_line() {
        let check = |text: &[u8]| checked("it", Some(text.to_vec()));
        for good in ["0", r#"{"a": "🦀\n"}"#, " [1] "] {
            assert_eq!(check(good.as_bytes()).unwrap(), good);
        }
        for bad in [
            &b""[..],
            b"-",
            b"1 2",
            b"{}\n",
            b"[1,\r2]",
            b"\"\xff\"",
            b"\"\0\"",
            b"{a:1}",
        ] {
            assert!(check(bad).is_err(), "{bad:?}");
        }
        assert!(checked("it", None).is_err());
    }
}
