"""Every message in the source has its translation.

`python tests/test_translations.py DOMAIN` puts new messages in the domain's .po file, drops those
that are gone, and compiles it. Run it, write the translations, and run it again.
"""

import ast
import functools
import gettext
import io
import string
import sys
from pathlib import Path

import pytest
from jinja2.ext import babel_extract

from backgammon._base.messages import LANGUAGES

pytest.importorskip("babel")
from babel.messages import Catalog, extract, mofile, pofile

SOURCE = Path(__file__).parents[1] / "src" / "backgammon"
# A file belongs to the first domain that names it or a folder above it.
DOMAINS = {
    "review": ("coach", "_review", "_analysis", "features.py", "cli/_review.py", "formats"),
    "pages": ("draw", "_display"),
    "game": (".",),
}
CATALOGUES = [
    SOURCE / "_base" / "locale" / language / f"{domain}.po"
    for language in LANGUAGES[1:]
    for domain in DOMAINS
]
KEYWORDS = {"Message": (1,), "Plural": (1, 2)}


def domain_of(file):
    for domain, parts in DOMAINS.items():
        if any(file.is_relative_to(SOURCE / part) for part in parts):
            return domain
    return None


def in_python(file):
    # Babel's own reader of Python misses a message that is a value of another.
    for call in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(call, ast.Call) and getattr(call.func, "id", None) in KEYWORDS:
            assert all(isinstance(text, ast.Constant) for text in call.args), (file, call.lineno)
            texts = tuple(text.value for text in call.args)
            yield texts if len(texts) > 1 else texts[0]


def in_template(file):
    found = extract.extract_from_file(babel_extract, file, KEYWORDS, options={"silent": "false"})
    return (text for _, text, *_ in found)


@functools.cache
def in_source(domain):
    """Each message's text, or its two forms."""
    return {
        text
        for file in SOURCE.rglob("*.*")
        if file.suffix in (".py", ".html", ".js") and domain_of(file) == domain
        if any(f"{keyword}(".encode() in file.read_bytes() for keyword in KEYWORDS)
        for text in (in_python if file.suffix == ".py" else in_template)(file)
    }


def read(path):
    return pofile.read_po(io.BytesIO(path.read_bytes()), abort_invalid=True)


def forms(text):
    return text if isinstance(text, tuple | list) else (text,)


def fields(text):
    return {part[1:] for part in string.Formatter().parse(text) if part[1] is not None}


def problems(catalogue, texts):
    entries = {entry.id: entry for entry in catalogue if entry.id}
    found = [f"stale: {text}" for text in entries.keys() - texts]
    for text in texts:
        entry = entries.get(text)
        if entry is None or not all(forms(entry.string)):
            found.append(f"missing: {text}")
        elif entry.fuzzy:
            found.append(f"fuzzy: {text}")
        elif any(fields(form) != fields(forms(text)[-1]) for form in forms(entry.string)):
            found.append(f"other placeholders: {text}")
    return found


def compiled(catalogue):
    file = io.BytesIO()
    mofile.write_mo(file, catalogue)
    return file.getvalue()


def contents(mo):
    return gettext.GNUTranslations(io.BytesIO(mo))._catalog | {"": ""}


@pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.stem)
def test_every_message_is_translated_and_compiled(path):
    assert problems(read(path), in_source(path.stem)) == []
    assert contents(path.with_suffix(".mo").read_bytes()) == contents(compiled(read(path)))


def test_domains_agree_on_a_message_that_they_share():
    seen = {}
    for path in CATALOGUES:
        for entry in filter(lambda entry: entry.id, read(path)):
            assert seen.setdefault((path.parent, entry.id), entry.string) == entry.string


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ({"id": "{n} off", "string": ""}, "missing: {n} off"),
        ({"id": "{n} away", "string": "{n} uzak"}, "missing: {n} off"),
        ({"id": "{n} away", "string": "{n} uzak"}, "stale: {n} away"),
        ({"id": "{n} off", "string": "{n} toplandı", "flags": ["fuzzy"]}, "fuzzy: {n} off"),
        ({"id": "{n} off", "string": "{m} toplandı"}, "other placeholders: {n} off"),
    ],
)
def test_a_planted_problem_is_found(entry, problem):
    catalogue = Catalog("tr")
    catalogue.add(**entry)
    assert problem in problems(catalogue, {"{n} off"})


def update(path):
    catalogue = read(path)
    template = Catalog(creation_date=catalogue.creation_date)
    for text in in_source(path.stem):
        template.add(text)
    catalogue.update(template, no_fuzzy_matching=True)
    with path.open("wb") as file:
        pofile.write_po(file, catalogue, width=100, sort_output=True, ignore_obsolete=True)
    path.with_suffix(".mo").write_bytes(compiled(catalogue))
    print(*problems(catalogue, in_source(path.stem)), sep="\n")


if __name__ == "__main__":
    for path in CATALOGUES:
        if path.stem in (sys.argv[1:] or DOMAINS):
            update(path)
