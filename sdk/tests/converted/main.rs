//! Any Arrow data, through the real loader.

mod leaves;
mod random;
mod refusals;
mod shape;
mod values;

use std::iter;
use std::sync::Mutex;

use fastrand::Rng;
use ferrule_harness::Source;
use ferrule_sdk::prelude::*;

use crate::shape::{cells, random_field};

export!("replay" => Replay);

static SCRIPTS: Mutex<Vec<Vec<RecordBatch>>> = Mutex::new(Vec::new());

/// Returns the batches of a script, and infers the schema of the first.
struct Replay(usize);

impl DataSource for Replay {
    fn new(options: &Options) -> Result<Self> {
        options.required("script").map(Self)
    }
}

impl InferSchema for Replay {
    fn schema(&self) -> Result<Schema> {
        Ok(Schema::clone(&SCRIPTS.lock().unwrap()[self.0][0].schema()))
    }
}

impl BatchRead for Replay {
    type State = ();
    type Partition = usize;

    fn plan(&self, _: &Scan) -> Result<Plan<(), usize>> {
        Ok(Plan::new((), [self.0]))
    }

    fn read((): (), script: usize, _: SchemaRef, _: Task) -> Result<impl Batches> {
        Ok(SCRIPTS.lock().unwrap()[script].clone().into_iter().map(Ok))
    }
}

/// A source of one column, `x`, with a batch for each array.
fn replay(arrays: impl IntoIterator<Item = ArrayRef>) -> Source {
    let batch = |array| RecordBatch::try_from_iter_with_nullable([("x", array, true)]).unwrap();
    let mut scripts = SCRIPTS.lock().unwrap();
    scripts.push(arrays.into_iter().map(batch).collect());
    let source = ferrule_harness::source!("replay").unwrap();
    source.option("script", scripts.len() - 1)
}

fn given(source: Source, field: Field) -> Source {
    source.with_schema(Arc::new(Schema::new(vec![field])))
}

/// Each batch has encodings of its own, so the types change within the partition too.
#[test]
fn any_array_arrives_with_the_same_values() {
    for seed in 0..2000 {
        let rng = &mut Rng::with_seed(seed);
        let field = random_field(rng, "x", 3);
        let lengths = [rng.usize(..20), rng.usize(..20), rng.usize(..3)];
        let generated = lengths.map(|rows| random::array(rng, &field, &vec![true; rows]));
        let (arrays, expected): (Vec<_>, Vec<_>) = generated.into_iter().unzip();

        let sources = [replay(arrays.clone()), given(replay(arrays), field)];
        for (source, schema) in iter::zip(sources, ["inferred", "given"]) {
            let read = source.read();
            let read = read.unwrap_or_else(|error| panic!("seed {seed}, {schema}: {error}"));
            assert_eq!(
                cells(&read["x"]),
                expected.concat(),
                "seed {seed}, {schema}"
            );
        }
    }
}
