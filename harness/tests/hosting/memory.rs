//! A correct source of all four kinds, whose tables are lists of batches in this process.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

use arrow_array::BooleanArray;
use arrow_select::filter::filter_record_batch;
use ferrule_sdk::prelude::*;

#[derive(Default)]
pub struct Table {
    pub batches: Vec<RecordBatch>,
    pub committed_offset: Option<usize>,
    pub aborts: usize,
    staged: Vec<RecordBatch>,
    epochs: HashSet<(String, u64)>,
    /// Each plan's rows.
    scans: Vec<Vec<RecordBatch>>,
}

fn tables() -> MutexGuard<'static, BTreeMap<usize, Table>> {
    static TABLES: Mutex<BTreeMap<usize, Table>> = Mutex::new(BTreeMap::new());
    TABLES.lock().unwrap()
}

pub fn with_table<T>(number: usize, work: impl FnOnce(&mut Table) -> T) -> T {
    work(tables().entry(number).or_default())
}

/// The number of a new table, and its source.
pub fn table(batches: &[RecordBatch]) -> (usize, ferrule_harness::Source) {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let number = NEXT.fetch_add(1, Ordering::Relaxed);
    with_table(number, |table| table.batches = batches.to_vec());
    let source = ferrule_harness::source!("memory").unwrap();
    (number, source.option("Table", number))
}

#[derive(Clone)]
pub struct Memory {
    table: usize,
    /// A fault: drops the rows in which a filtered column is null.
    drops_nulls: bool,
    mode: WriteMode,
}

impl DataSource for Memory {
    fn new(options: &Options) -> Result<Self> {
        log::debug!("this line must not go round between the library and the host");
        log::info!("nor this one");
        if let Some(password) = options.text("password") {
            bail!("{password} is wrong");
        }
        Ok(Self {
            table: options.required("table")?,
            drops_nulls: options.get("dropsNulls")?.unwrap_or(false),
            mode: WriteMode::Append,
        })
    }
}

impl InferSchema for Memory {
    fn schema(&self) -> Result<Schema> {
        let first = with_table(self.table, |table| table.batches.first().cloned());
        Ok(first
            .context("the table is empty")?
            .schema_ref()
            .as_ref()
            .clone())
    }
}

impl Memory {
    fn keeps(&self, domain: &Domain, batch: &RecordBatch, row: usize) -> bool {
        let column = &batch[&domain.path()[0]];
        domain.allows_row(column, row) && (column.is_valid(row) || !self.drops_nulls)
    }

    fn plan_of(&self, batches: Vec<RecordBatch>) -> Plan<(usize, usize), usize> {
        let partitions = 0..batches.len();
        let scan = with_table(self.table, |table| {
            table.scans.push(batches);
            table.scans.len() - 1
        });
        Plan::new((self.table, scan), partitions)
    }
}

fn planned((table, scan): (usize, usize), index: usize) -> impl Batches {
    std::iter::once(Ok(with_table(table, |it| it.scans[scan][index].clone())))
}

impl BatchRead for Memory {
    type State = (usize, usize);
    type Partition = usize;

    fn uses_domain(&self, domain: &Domain) -> bool {
        domain.path().len() == 1
    }

    fn uses_limit(&self) -> bool {
        true
    }

    fn plan(&self, scan: &Scan) -> Result<Plan<Self::State, usize>> {
        let mut left = scan.limit.map_or(usize::MAX, |limit| limit as usize);
        let mut batches = with_table(self.table, |table| table.batches.clone());
        for batch in &mut batches {
            let keeps = |row| scan.domains.iter().all(|it| self.keeps(it, batch, row));
            let mask = BooleanArray::from(Vec::from_iter((0..batch.num_rows()).map(keeps)));
            *batch = filter_record_batch(batch, &mask)?.slice(0, mask.true_count().min(left));
            left -= batch.num_rows();
        }
        Ok(self.plan_of(batches))
    }

    fn read(state: Self::State, index: usize, _: SchemaRef, _: Task) -> Result<impl Batches> {
        Ok(planned(state, index))
    }
}

impl StreamRead for Memory {
    type Reader = Self;

    fn stream_reader(&self, _: &StreamScan) -> Result<Self> {
        Ok(self.clone())
    }
}

/// A micro-batch is one of the table's batches.
impl StreamReader for Memory {
    type Offset = usize;
    type State = (usize, usize);
    type Partition = usize;

    fn initial_offset(&mut self) -> Result<usize> {
        Ok(0)
    }

    fn latest_offset(&mut self, start: usize, _: ReadLimit<usize>) -> Result<usize> {
        Ok(with_table(self.table, |table| table.batches.len()).min(start + 1))
    }

    fn plan(&mut self, start: usize, end: usize) -> Result<Plan<Self::State, usize>> {
        Ok(self.plan_of(with_table(self.table, |it| it.batches[start..end].to_vec())))
    }

    fn commit_offset(&mut self, end: usize) -> Result<()> {
        with_table(self.table, |table| table.committed_offset = Some(end));
        Ok(())
    }

    fn read(state: Self::State, index: usize, _: SchemaRef, _: Task) -> Result<impl Batches> {
        Ok(planned(state, index))
    }
}

impl BatchWrite for Memory {
    type Writer = Self;
    const CAN_OVERWRITE: bool = true;

    fn batch_writer(&self, &WriteJob { mode, .. }: &WriteJob) -> Result<Self> {
        Ok(Self { mode, ..*self })
    }
}

impl StreamWrite for Memory {
    type Writer = Self;
    const CAN_OVERWRITE: bool = true;

    fn stream_writer(&self, job: &WriteJob, _: &str) -> Result<Self> {
        self.batch_writer(job)
    }
}

impl Writer for Memory {
    type State = usize;
    /// Positions among the staged batches.
    type Message = Vec<usize>;

    fn state(&self) -> usize {
        self.table
    }

    fn task_writer(
        table: usize,
        _: SchemaRef,
        _: Option<Epoch>,
        _: Task,
    ) -> Result<impl TaskWriter<Message = Vec<usize>>> {
        Ok(Attempt(table, Vec::new()))
    }

    fn commit(&mut self, messages: Vec<Vec<usize>>, epoch: Option<Epoch>) -> Result<()> {
        with_table(self.table, |table| {
            if epoch.is_none_or(|epoch| table.epochs.insert((epoch.query_id, epoch.id))) {
                table.batches.retain(|_| self.mode == WriteMode::Append);
                let staged = messages.into_iter().flatten();
                table
                    .batches
                    .extend(staged.map(|at| table.staged[at].clone()));
            }
        });
        Ok(())
    }

    fn abort(&mut self, _: Abort<Vec<usize>>) -> Result<()> {
        with_table(self.table, |table| table.aborts += 1);
        Ok(())
    }
}

struct Attempt(usize, Vec<usize>);

impl TaskWriter for Attempt {
    type Message = Vec<usize>;

    fn write(&mut self, batch: RecordBatch) -> Result<()> {
        with_table(self.0, |table| {
            self.1.push(table.staged.len());
            table.staged.push(batch);
        });
        Ok(())
    }

    fn commit(&mut self) -> Result<Vec<usize>> {
        Ok(self.1.clone())
    }

    fn abort(&mut self) -> Result<()> {
        Ok(())
    }
}
