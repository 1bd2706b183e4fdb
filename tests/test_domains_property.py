"""No row that Spark finds to match a random filter lies outside that filter's domains."""

import math
from dataclasses import dataclass
from decimal import Decimal
from random import Random

import pyarrow as pa
import pytest
from support.domains import parse_domains
from support.plans import offered_filters
from support.source import only_c

pytestmark = pytest.mark.versions

ROW_COUNT = 150
FILTER_COUNT = 150


@dataclass(frozen=True)
class Column:
    kind: pa.DataType
    # The SQL of a literal, with `{}` for its value.
    template: str
    # Few and close together, so that rows often sit on a bound.
    values: list

    def literal(self, random):
        value = random.choice(self.values)
        if random.random() < 0.06:
            return "NULL"
        if isinstance(value, str):
            value = value.encode()
        return self.template.format(value.hex() if isinstance(value, bytes) else value)


def integers(kind, template):
    bound = 2 ** (kind.bit_width - 1)
    return Column(kind, template, [-bound, -1, 0, 1, 2, bound - 1])


def decimals(precision, scale):
    largest = "9" * (precision - scale) + "." + "9" * scale
    values = [f"-{largest}", f"-1e-{scale}", "0", f"1e-{scale}", "1", largest]
    template = f"cast('{{}}' as decimal({precision},{scale}))"
    return Column(pa.decimal128(precision, scale), template, list(map(Decimal, values)))


FLOATS = [-math.inf, -1.5, -0.0, 0.0, 1e-45, 0.1, math.inf, math.nan]
# UTF-16 would put U+FFFF above the crab, and a prefix's successor skips the surrogates.
TEXTS = [
    *("", "\0", "a", "a\0", "a ", "ab", "b", "é", "\ud7ff", "\ud7ffa", "\ue000", "\uffff"),
    *("🦀", "🦀a", "a\U0010ffff", "a\U0010ffffb", "\U0010ffff", "\U0010ffff\U0010ffff"),
]
# With the year 1000, where calendars differ.
DAYS = [-354285, -1, 0, 1, 2932896]
MICROS = [-354285 * 86_400_000_000, -1, 0, 1, 2**57]
COLUMNS = {
    "bo": Column(pa.bool_(), "{}", [False, True]),
    "y": integers(pa.int8(), "tinyint('{}')"),
    "sm": integers(pa.int16(), "smallint('{}')"),
    "i": integers(pa.int32(), "int('{}')"),
    "l": integers(pa.int64(), "bigint('{}')"),
    "f": Column(pa.float32(), "float('{}')", FLOATS),
    "d": Column(pa.float64(), "double('{}')", FLOATS),
    "small": decimals(7, 2),
    "large": decimals(38, 9),
    "s": Column(pa.string(), "string(X'{}')", TEXTS),
    "bi": Column(pa.binary(), "X'{}'", [b"", b"\0", b"\x7f", b"\x80", b"\x80\0", b"\xff"]),
    "da": Column(pa.date32(), "date_from_unix_date({})", DAYS),
    "t": Column(pa.timestamp("us", "UTC"), "timestamp_micros({})", MICROS),
    "n": Column(pa.timestamp("us"), "cast(timestamp_micros({}) as timestamp_ntz)", MICROS),
}
NESTED = ["d", "s"]
# Floats and strings have the most rules, so they come up the most.
NAMES = [*COLUMNS, *(f"st.{name}" for name in NESTED), "f", "d", "s", "s"]


def random_rows(random):
    def array(name):
        column = COLUMNS[name]
        return pa.array(random.choices([*column.values, None], k=ROW_COUNT), column.kind)

    nulls = pa.array([random.random() < 0.2 for _ in range(ROW_COUNT)])
    struct = pa.StructArray.from_arrays(list(map(array, NESTED)), NESTED, mask=nulls)
    return pa.record_batch({name: array(name) for name in COLUMNS} | {"st": struct})


def random_leaf(random, name):
    column = COLUMNS[name.removeprefix("st.")]
    value = column.literal(random)
    comparison = random.choice(["=", "<>", "<=>", "<", "<=", ">", ">="])
    listed = ", ".join(column.literal(random) for _ in range(random.randint(1, 4)))
    leaves = [
        f"{name} {comparison} {value}",
        f"{value} {comparison} {name}",
        f"{name} {random.choice(['IN', 'NOT IN'])} ({listed})",
        f"{name} {random.choice(['IS', 'IS NOT'])} NULL",
        # No domain follows from this one, nor from its negation.
        f"hash({name}) > 0",
    ]
    if column.kind == pa.string():
        leaves += [f"{test}({name}, {value})" for test in ["startswith", "contains"]]
    return random.choices(leaves, [4, 2, 3, 1, 0.5, 5, 0.5][: len(leaves)])[0]


def random_filter(random, names, depth):
    shape = random.choice(["leaf", "NOT", "AND", "OR"]) if depth else "leaf"
    if shape == "leaf":
        return random_leaf(random, random.choice(names))
    if shape == "NOT":
        return f"NOT ({random_filter(random, names, depth - 1)})"
    return f" {shape} ".join(f"({random_filter(random, names, depth - 1)})" for _ in range(2))


@only_c
@pytest.mark.parametrize("seed", range(4))
def test_no_matching_row_is_outside_a_domain(request, source, seed):
    if seed % 2:
        request.getfixturevalue("verbatim_filters")
    random = Random(seed)
    rows = random_rows(random)
    filters = [
        random_filter(random, random.sample(NAMES, random.randint(1, 2)), random.randint(0, 3))
        for _ in range(FILTER_COUNT)
    ]
    frame = source.load(rows)
    # As columns, the filters are judged with nothing pushed down.
    verdicts = frame.selectExpr(*(f"{it} AS c{i}" for i, it in enumerate(filters))).collect()

    narrowed = set()
    for position, condition in enumerate(filters):
        for domain in parse_domains(offered_filters(source, frame.filter(condition))):
            outside = [row for row in range(ROW_COUNT) if not domain.allows(rows, row)]
            assert not [row for row in outside if verdicts[row][position]], f"{condition}: {domain}"
            if outside:
                narrowed.add(position)
    # Domains that allowed everything would pass as well.
    assert len(narrowed) > FILTER_COUNT / 2
