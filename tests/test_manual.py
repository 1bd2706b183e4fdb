"""The manual keeps up with the code."""

import re

import pytest
from support.jvm import REPOSITORY

HOST = [
    file
    for folder in ["registry", "loader", "ffi-bridge", "jvm-shim"]
    for suffix in ["rs", "java"]
    for file in (REPOSITORY / folder / "src").rglob(f"*.{suffix}")
]
PAGES = [REPOSITORY / "README.md", *(REPOSITORY / "docs").glob("*.md")]


@pytest.mark.parametrize(
    ("page", "pattern"),
    [
        ("errors.md", r'serde\(rename = "([A-Z_.]+)"'),
        ("settings.md", r'"(spark\.(?:ferrule|sql\.dataSource)\.[\w.]+)"'),
    ],
)
def test_each_condition_and_setting_is_listed(page, pattern):
    names = {name for file in HOST for name in re.findall(pattern, file.read_text())}
    text = (REPOSITORY / "docs" / page).read_text()
    assert names
    assert {name for name in names if f"`{name}`" not in text} == set()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https:)([^#)\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
