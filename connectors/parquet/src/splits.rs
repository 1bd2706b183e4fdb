//! Cuts files into byte ranges and packs those into tasks, as Spark does.

use std::cmp::Reverse;
use std::num::NonZeroU64;
use std::ops::Range;
use std::thread;

use ferrule_sdk::{Options, Result, ensure};

const MAX_BYTES: &str = "spark.sql.files.maxPartitionBytes";
const OPEN_COST: &str = "spark.sql.files.openCostInBytes";
const MIN_TASKS: &str = "spark.sql.files.minPartitionNum";
const MAX_TASKS: &str = "spark.sql.files.maxPartitionNum";

pub const SETTINGS: &[&str] = &[MAX_BYTES, OPEN_COST, MIN_TASKS, MAX_TASKS];

/// The sizes that decide how much one task reads.
#[derive(Clone, Copy, Debug)]
pub struct Packing {
    max_bytes: u64,
    /// What opening a file is worth, so that a task does not get countless tiny ones.
    open_cost: u64,
    min_tasks: NonZeroU64,
    max_tasks: Option<NonZeroU64>,
}

/// Some bytes of the file at a position among those that were packed.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub file: usize,
    pub bytes: Range<u64>,
}

impl Piece {
    fn length(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }
}

impl Packing {
    pub fn new(options: &Options) -> Result<Self> {
        let session = options.session();
        let parallelism = options.parallelism().map(NonZeroU64::from);
        let cores = || thread::available_parallelism().ok()?.try_into().ok();
        let min_tasks = session.get(MIN_TASKS)?.or(parallelism).or_else(cores);
        let max_bytes = session.bytes(MAX_BYTES)?.unwrap_or(128 << 20);
        ensure!(max_bytes > 0, "setting `{MAX_BYTES}` must not be 0");
        Ok(Self {
            max_bytes,
            open_cost: session.bytes(OPEN_COST)?.unwrap_or(4 << 20),
            min_tasks: min_tasks.unwrap_or(NonZeroU64::MIN),
            max_tasks: session.get(MAX_TASKS)?,
        })
    }

    /// The pieces of each task, which together cover files of these lengths once.
    pub fn pack(&self, lengths: &[u64]) -> Vec<Vec<Piece>> {
        let per_task = self.cost(lengths.iter().copied()) / self.min_tasks;
        let size = per_task.max(self.open_cost).min(self.max_bytes).max(1);

        let mut pieces = Vec::with_capacity(lengths.len());
        for (file, &length) in lengths.iter().enumerate() {
            pieces.extend((0..length.div_ceil(size)).map(|index| Piece {
                file,
                bytes: index * size..length.min((index + 1) * size),
            }));
        }
        pieces.sort_by_key(|piece| Reverse(piece.length()));

        let tasks = self.fill(&pieces, size);
        match self.max_tasks {
            Some(most) if tasks.len() as u64 > most.get() => {
                let cost = self.cost(pieces.iter().map(Piece::length));
                self.fill(&pieces, cost.div_ceil(most.get()))
            }
            _ => tasks,
        }
    }

    fn cost(&self, lengths: impl Iterator<Item = u64>) -> u64 {
        let costs = lengths.map(|length| length.saturating_add(self.open_cost));
        costs.fold(0, u64::saturating_add)
    }

    /// Starts a new task whenever the next piece does not fit into the last.
    fn fill(&self, pieces: &[Piece], size: u64) -> Vec<Vec<Piece>> {
        let (mut tasks, mut used) = (Vec::<Vec<Piece>>::new(), 0_u64);
        for piece in pieces {
            match tasks.last_mut() {
                Some(task) if used.saturating_add(piece.length()) <= size => {
                    task.push(piece.clone());
                }
                _ => {
                    tasks.push(vec![piece.clone()]);
                    used = 0;
                }
            }
            used = used.saturating_add(piece.length().saturating_add(self.open_cost));
        }
        tasks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pieces_cover_each_file_once() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let packing = Packing {
                max_bytes: random.u64(1..500),
                open_cost: random.choice([0, 7, 200, u64::MAX]).unwrap(),
                min_tasks: random.u64(1..9).try_into().unwrap(),
                max_tasks: NonZeroU64::new(random.u64(0..4)),
            };
            let lengths = Vec::from_iter((0..random.u8(0..20)).map(|_| random.u64(0..900)));
            let mut pieces = packing.pack(&lengths).concat();
            pieces.sort_by_key(|piece| piece.bytes.start);
            let mut covered = vec![0; lengths.len()];
            for Piece { file, bytes } in pieces {
                assert_eq!(covered[file], bytes.start, "seed {seed}");
                assert!(!bytes.is_empty() && bytes.end - bytes.start <= packing.max_bytes);
                covered[file] = bytes.end;
            }
            assert_eq!(covered, lengths, "seed {seed}");
        }
    }

    #[test]
    fn small_files_share_a_task_and_a_big_one_feeds_every_core() {
        let packing = Packing::new(&Options::default().with_parallelism(8)).unwrap();
        assert_eq!(packing.pack(&[1000; 10_000]).len(), 313);
        assert_eq!(packing.pack(&[100 << 20]).len(), 8);
        assert_eq!(packing.pack(&[10 << 30]).len(), 80);
    }
}
