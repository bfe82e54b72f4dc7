"""The manual names only pages, headings, files and options that exist."""

import re
from pathlib import Path

import click
import pytest

import fuzz.cli
import mica.cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def options_of(program, name):
    group = {"mica": mica.cli.main, "mica-fuzz": fuzz.cli._group}[program]
    command = group.get_command(click.Context(group), name)
    options = [each for each in command.params if isinstance(each, click.Option)] if command else []
    return command and {spelling for option in options for spelling in option.opts}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", read(page)):
        linked = page.parent / path if path else page
        assert linked.exists()
        assert not anchor or anchor in anchors(linked)


@each_page
def test_named_files_exist(page):
    paths = re.findall(r"`((?:fuzz|mica|tests|corpus|scripts)/[a-z0-9_./-]*)[` ]", read(page))
    assert [path for path in paths if not (ROOT / path).exists()] == []


@each_page
def test_commands_have_the_options_that_they_are_shown_with(page):
    code = "\n".join(re.findall(r"```.*?```|`[^`]*`", read(page), re.DOTALL))
    text = code.replace("scripts/fuzz ", "mica-fuzz run ")
    for program, name, rest in re.findall(
        r"(?:^|`|\$ )(mica|mica-fuzz) ([a-z]+)([^`\n]*)", text, re.MULTILINE
    ):
        options = options_of(program, name)
        assert options is not None, f"{program} {name}"
        assert set(re.findall(r"--[a-z-]+", rest)) <= options


def test_every_option_of_a_campaign_is_in_its_table():
    table = set(re.findall(r"`(--[a-z-]+)", read(ROOT / "docs/nightly.md")))
    assert options_of("mica-fuzz", "run") - table == {"-j"}


def test_the_readme_shows_what_its_planted_fault_gives(mica_fuzz, tmp_path):
    readme = read(ROOT / "README.md")
    command, shown = re.search(r"\$ scripts/fuzz (.*?)\n\.\.\.\n(.*?)```", readme, re.DOTALL).groups()
    done = mica_fuzz("run", *command.split(), "--out=out", "--corpus=corpus")
    assert " ".join(shown.split()) in " ".join((done.stdout + done.stderr).split())
    (report,) = (tmp_path / "out").glob("*/*.md")
    assert re.search(r"```pascal\n.*?```", readme, re.DOTALL)[0] in read(report)
