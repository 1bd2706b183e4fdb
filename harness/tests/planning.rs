//! Sources that advise the optimizer, name hosts and prune fields.

use ferrule_harness::{col, parse_schema, source};
use ferrule_sdk::arrow_array::{Int64Array, StructArray};
use ferrule_sdk::prelude::*;

const WHOLE: &str = "day BIGINT, s STRUCT<a: BIGINT, bb: BIGINT>";

/// A row for each of three days. A field's value is the length of its name.
struct Days<const PRUNES: bool> {
    promised: Option<u64>,
    /// Takes the fields by position, as if none had been left out.
    is_careless: bool,
}

impl<const PRUNES: bool> DataSource for Days<PRUNES> {
    fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            promised: options.get("promised")?,
            is_careless: options.flag("careless")?.unwrap_or(false),
        })
    }
}

impl<const PRUNES: bool> BatchRead for Days<PRUNES> {
    type State = bool;
    type Partition = i64;

    const PRUNES_FIELDS: bool = PRUNES;

    fn uses_domain(&self, domain: &Domain) -> bool {
        domain.path() == ["day"]
    }

    fn plan(&self, scan: &Scan) -> Result<Plan<bool, i64>> {
        let is_wanted = |day: &i64| {
            scan.domain("day")
                .is_none_or(|it| it.allows_row(&*number(*day), 0))
        };
        let plan = Plan::new(self.is_careless, (0..3).filter(is_wanted));
        Ok(plan.with_hosts(|day| vec![format!("host{day}")]))
    }

    fn read(is_careless: bool, day: i64, schema: SchemaRef, _: Task) -> Result<impl Batches> {
        let mut columns = vec![("day", number(day))];
        if let Ok(DataType::Struct(fields)) = schema.field_with_name("s").map(Field::data_type) {
            let value = |at: usize| {
                if is_careless {
                    at + 1
                } else {
                    fields[at].name().len()
                }
            };
            let values = (0..fields.len()).map(|at| number(value(at) as i64));
            let structs = StructArray::try_new(fields.clone(), values.collect(), None)?;
            columns.push(("s", Arc::new(structs)));
        }
        Ok([Ok(RecordBatch::try_from_iter(columns)?)].into_iter())
    }
}

impl Advise for Days<true> {
    fn advise(&self, _: &Scan, plan: &Plan<bool, i64>) -> Advice {
        let advice = Advice::default().filter_columns(["day"]);
        match self.promised {
            Some(rows) => advice.at_most_rows(rows),
            None => advice.about_rows(plan.partitions.len() as u64),
        }
    }
}

fn number(value: i64) -> ArrayRef {
    Arc::new(Int64Array::from(vec![value]))
}

export!("able" => Days<true>, "plain" => Days<false>);

#[test]
fn a_plan_has_the_advice_and_the_hosts() -> ferrule_harness::Result<()> {
    let able = source!("able")?.with_ddl(WHOLE)?;
    let plan = able.scan().filter(col("day").gt(0)).plan()?;
    assert_eq!([plan.hosts(0), plan.hosts(1)], [["host1"], ["host2"]]);
    assert_eq!(plan.advice().filter_columns, ["day"]);
    assert_eq!(
        (plan.advice().max_rows, plan.advice().bytes),
        (None, Some(64))
    );

    let plan = able.option("promised", 3).scan().columns(["s"]).plan()?;
    assert!(plan.advice().filter_columns.is_empty());
    assert_eq!(
        (plan.advice().max_rows, plan.advice().bytes),
        (Some(3), Some(72))
    );

    let plan = source!("plain")?.with_ddl(WHOLE)?.scan().plan()?;
    assert_eq!(*plan.advice(), ferrule_harness::Advice::default());
    Ok(())
}

#[test]
fn only_a_source_that_can_is_asked_to_prune_fields() -> ferrule_harness::Result<()> {
    let required = "s STRUCT<bb: BIGINT>";
    for (name, expected) in [
        ("able", required),
        ("plain", "s STRUCT<a: BIGINT, bb: BIGINT>"),
    ] {
        let scan = source!(name)?.with_ddl(WHOLE)?.scan();
        let rows = scan.fields(parse_schema(required)?).read()?;
        assert_eq!(rows.schema().fields(), parse_schema(expected)?.fields());
    }
    Ok(())
}

#[test]
fn the_checks_find_a_broken_promise_and_a_wrong_field() -> ferrule_harness::Result<()> {
    let able = source!("able")?.with_ddl(WHOLE)?;
    able.clone().option("promised", 3).check()?;
    for (key, value, words) in [
        (
            "promised",
            "2",
            "has 3 rows, but the source promised at most 2",
        ),
        ("careless", "true", "only the last fields in `s`"),
    ] {
        let findings = able.clone().option(key, value).check().unwrap_err();
        assert!(findings.to_string().contains(words), "{findings}");
    }
    Ok(())
}
