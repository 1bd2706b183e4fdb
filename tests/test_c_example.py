"""The C header, and the example that `ferrule new --c` writes."""

import re
import subprocess
from pathlib import Path

import pyarrow as pa
import pytest
from support.authoring import HEADER
from support.command import FINDING, Command
from support.jvm import REPOSITORY

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
INDEPENDENT = REPOSITORY / "tests" / "libraries" / "c" / "interface.h"
OURS = f'#include "{HEADER}"\n'
ARROWS = f'#include "{pa.get_include()}/arrow/c/abi.h"\n'


def check_syntax(code, language, standard):
    compiler = ["cc", "-x", language, f"-std={standard}", *STRICT, "-fsyntax-only", "-"]
    subprocess.run(compiler, input=code, text=True, check=True)


@pytest.mark.parametrize(("language", "standard"), [("c", "c99"), ("c++", "c++11")])
@pytest.mark.parametrize("headers", [OURS + OURS, OURS + ARROWS, ARROWS + OURS], ids=range(3))
def test_the_header_compiles_alone_and_beside_arrows(language, standard, headers):
    uses = """
    FERRULE_DATA_SOURCES("first\\0" "second");
    int flags = ARROW_FLAG_DICTIONARY_ORDERED | ARROW_FLAG_NULLABLE | ARROW_FLAG_MAP_KEYS_SORTED;
    struct ArrowArrayStream stream;
    SparkDsInit init = spark_ds_init;
    """
    check_syntax(headers + uses, language, standard)


def test_the_header_has_the_independent_layout():
    independent, header = INDEPENDENT.read_text(), HEADER.read_text()
    offsets = re.findall(r"^AT\((\w+), (\w+), \d+\)", independent, re.MULTILINE)
    structs = re.findall(r"^typedef struct SparkDs(\w+)", header, re.MULTILINE)
    assert {struct for struct, _ in offsets} <= set(structs)
    assert len(offsets) > 70
    constants = re.findall(r"\b(?:CAPABILITY|READ|WRITE|LOG)_[A-Z_]+", independent)

    def member(struct, field):
        return f"sizeof((({struct}*)0)->{field})"

    equal = [
        *((f"sizeof({it})", f"sizeof(SparkDs{it})") for it in structs),
        *((f"offsetof({it}, {f})", f"offsetof(SparkDs{it}, {f})") for it, f in offsets),
        *((member(it, f), member(f"SparkDs{it}", f)) for it, f in offsets),
        *((it, f"SPARK_DS_{it.removeprefix('CAPABILITY_')}") for it in constants),
    ]
    guards = "#define ARROW_C_DATA_INTERFACE\n#define ARROW_C_STREAM_INTERFACE\n"
    assertions = "".join(f'static_assert({a} == {b}, "{b}");\n' for a, b in equal)
    check_syntax(f'#include "{INDEPENDENT}"\n{guards}{OURS}{assertions}', "c", "c11")


def test_arrows_structs_are_as_arrow_declares_them():
    def fields(header):
        code = subprocess.check_output(["cc", "-E", "-P", "-"], input=header, text=True)
        bodies = re.findall(
            r"struct (Arrow(?:Schema|Array|ArrayStream)) \{(.*?)\}", code, re.DOTALL
        )
        # Arrow leaves the first parameter of each function without a name.
        unnamed = r"(?<=\*)(schema|array|stream)(?=[,)])|\s"
        return {name: re.sub(unnamed, "", body) for name, body in bodies}

    assert len(fields(OURS)) == 3
    assert fields(OURS) == fields(ARROWS)


def test_the_example_from_new_to_a_query(command, spark, add_paths, tmp_path):
    command.at(tmp_path).run("new", "--c", "c_numbers")
    ferrule = command.at(tmp_path / "c_numbers")
    flags = f"CFLAGS=-std=c11 -O2 {' '.join(STRICT)}"
    Command(Path("make")).at(ferrule.folder).run(f"FERRULE={command.path}", flags)
    ferrule.run("check", "c_numbers.sparkpkg", "-o", "rows=100001")
    assert "option `rows`" in ferrule.error(FINDING, "read", "libc_numbers.so", "-o", "rows=1x")

    add_paths(ferrule.folder)
    for rows in (0, 3, 208_193):
        frame = spark.read.format("c_numbers").option("rows", rows).load()
        assert frame.count() == rows
        assert frame.exceptAll(spark.range(rows)).isEmpty()
        assert frame.selectExpr("count(DISTINCT id)").first()[0] == rows
