use std::fs;
use std::path::Path;
use std::sync::{Arc, Barrier};
use std::thread;

use ferrule_sdk::arrow_array::cast::AsArray;
use ferrule_sdk::arrow_array::types::Int64Type;
use ferrule_sdk::arrow_array::{Int64Array, RecordBatch};
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;

use super::*;

fn batch(id: i64) -> RecordBatch {
    RecordBatch::try_from_iter([("id", Arc::new(Int64Array::from(vec![id])) as _)]).unwrap()
}

/// A write whose tasks, one for each id, have run.
struct Job(FolderWriter, Vec<Vec<Staged>>);

impl Job {
    fn new(folder: &Path, mode: WriteMode, ids: impl IntoIterator<Item = i64>) -> Self {
        let options = Options::from_iter([("path", folder.to_str().unwrap())]);
        let writer = FolderWriter::start(&options, &WriteJob::new(batch(0).schema(), mode));
        let mut job = Self(writer.unwrap(), Vec::new());
        job.1 = ids.into_iter().map(|id| job.attempt(id)).collect();
        job
    }

    fn attempt(&self, id: i64) -> Vec<Staged> {
        let mut task =
            PartWriter::new(self.0.state(), &self.0.schema, Some(Task::new(0, 0))).unwrap();
        task.write(batch(id)).unwrap();
        task.commit().unwrap()
    }

    fn commit(mut self) -> Result<()> {
        let result = self.0.commit(self.1, None);
        result.inspect_err(|_| self.0.abort(Abort::default()).unwrap())
    }
}

fn ids(folder: &Path) -> Result<Vec<i64>> {
    let storage = Storage::new(&Options::default())?;
    let folder = storage.locate(folder.to_str().unwrap())?;
    let mut ids = Vec::new();
    for entry in list_committed(&storage, &[folder])?.remove(0) {
        match entry {
            Entry::File(file) if file.location.name().starts_with("part-") => {
                let whole = 0..file.length;
                let bytes = storage.open(&file, None)?.read(&[whole])?.remove(0);
                for batch in ParquetRecordBatchReader::try_new(bytes, 10)? {
                    ids.extend(batch?.column(0).as_primitive::<Int64Type>().values());
                }
            }
            _ => {}
        }
    }
    ids.sort();
    Ok(ids)
}

fn others(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder)
        .unwrap()
        .map(|it| it.unwrap().file_name());
    let names = names.map(|it| it.into_string().unwrap());
    names.filter(|it| !it.starts_with("part-")).collect()
}

#[test]
fn only_the_attempts_that_spark_chose_are_published() {
    let folder = tempfile::tempdir().unwrap();
    let job = Job::new(folder.path(), WriteMode::Append, [1, 2]);
    job.attempt(99);
    assert!(ids(folder.path()).unwrap().is_empty());
    job.commit().unwrap();
    assert_eq!(ids(folder.path()).unwrap(), [1, 2]);
    assert_eq!(others(folder.path()), ["_SUCCESS"]);
}

#[test]
fn commits_at_the_same_moment_act_as_if_one_came_after_another() {
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..40 {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        Job::new(folder, WriteMode::Append, 0..3).commit().unwrap();
        let modes = [(); 3].map(|()| [WriteMode::Append, WriteMode::Overwrite][random.usize(..2)]);
        let rows = |write: usize| (0..3).map(move |it| write as i64 * 10 + it);
        let barrier = &Barrier::new(modes.len());
        let jobs = [0, 1, 2].map(|it| Job::new(folder, modes[it], rows(it + 1)));
        let succeeded = thread::scope(|scope| {
            let commit = |job: Job| scope.spawn(move || (barrier.wait(), job.commit().is_ok()).1);
            jobs.map(commit).map(|it| it.join().unwrap())
        });

        let found = ids(folder).unwrap();
        let has = |write| rows(write).all(|it| found.contains(&it));
        let state = format!("round {round}: {modes:?} {succeeded:?} {found:?}");
        assert_eq!(
            (0..4).filter(|it| has(*it)).count() * 3,
            found.len(),
            "{state}"
        );
        assert!((0..3).all(|it| succeeded[it] || !has(it + 1)), "{state}");
        let overwrites = (0..3).filter(|it| modes[*it] == WriteMode::Overwrite && succeeded[*it]);
        match overwrites.map(|it| has(it + 1)).collect::<Vec<_>>() {
            none if none.is_empty() => {
                assert!(
                    has(0) && (0..3).all(|it| has(it + 1) == succeeded[it]),
                    "{state}"
                );
                assert!(
                    modes.contains(&WriteMode::Overwrite) || found.len() == 12,
                    "{state}"
                );
            }
            kept => assert!(
                !has(0) && kept.iter().filter(|it| **it).count() == 1,
                "{state}"
            ),
        }
        assert_eq!(others(folder), ["_SUCCESS"], "{state}");
    }
}

#[cfg(unix)]
#[test]
fn an_overwrite_removes_links_and_not_what_they_lead_to() {
    let (folder, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    Job::new(elsewhere.path(), WriteMode::Append, [1])
        .commit()
        .unwrap();
    std::os::unix::fs::symlink(elsewhere.path(), folder.path().join("p=1")).unwrap();
    std::os::unix::fs::symlink("nowhere", folder.path().join("dangling")).unwrap();
    Job::new(folder.path(), WriteMode::Overwrite, [2])
        .commit()
        .unwrap();
    assert_eq!(others(folder.path()), ["_SUCCESS"]);
    assert_eq!(ids(elsewhere.path()).unwrap(), [1]);

    let link = folder.path().join("latest");
    std::os::unix::fs::symlink(elsewhere.path(), &link).unwrap();
    let options = Options::from_iter([("path", format!("{}/", link.display()))]);
    let job = WriteJob::new(batch(0).schema(), WriteMode::Overwrite);
    let error = FolderWriter::start(&options, &job).err().unwrap();
    assert!(error.to_string().contains("is a symbolic link"));
}

#[test]
fn a_journal_that_cannot_be_followed_stops_readers() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("p=1")).unwrap();
    fs::write(folder.path().join("p=1/later"), "rows").unwrap();
    let stale = r#"{"version": 1, "state": "committed", "adds": [], "removes": {"p=1/old": 4}}"#;
    for (text, words) in [
        (stale, "p=1/later"),
        (r#"{"version": 2}"#, "newer"),
        ("{", "damaged"),
    ] {
        fs::write(folder.path().join(journal::name("x")), text).unwrap();
        assert!(ids(folder.path()).unwrap_err().to_string().contains(words));
    }
}

#[test]
fn a_file_that_changed_since_it_was_listed_is_not_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("x");
    fs::write(&path, "old").unwrap();
    let storage = Storage::new(&Options::default()).unwrap();
    let location = storage.locate(path.to_str().unwrap()).unwrap();
    let Ok(Some(Entry::File(file))) = storage.entry(&location) else {
        panic!("it is a file");
    };
    let reader = storage.open(&file, None).unwrap();
    assert_eq!(reader.read(&[1..3, 0..0]).unwrap(), ["ld", ""]);
    assert!(reader.read(&[0..1, 1..4]).is_err());
    fs::write(&path, "").unwrap();
    let errors = [
        reader.read(&[0..1, 1..3]).err(),
        storage.open(&file, None).err(),
    ];
    assert!(
        errors
            .iter()
            .all(|it| it.as_ref().unwrap().to_string().contains("has changed"))
    );
}
