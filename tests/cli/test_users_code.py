"""Users' bots and evaluators that change the folder, or cannot play."""

import os
import shlex
import sys
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import bots, formats
from backgammon.cli import _bots

WANDERER = """\
import os
from pathlib import Path
from backgammon import bots, coach

def move(now):
    if now == {when!r}:
        os.chdir(os.path.dirname(__file__))

move("import")

class Mine(bots.Bot):
    def __init__(self):
        move("init")

    def choose(self, state):
        move("play")
        return state.legal_plays()[int(Path("weights.txt").read_text())]

def evaluate(rows):
    move("play")
    return coach.evaluate(rows)
"""
UNABLE = """\
from backgammon import bots

class Able(bots.Bot):
    def choose(self, state):
        return state.legal_plays()[0]

class Imports(Able):
    def choose(self, state):
        import no_such_library

class Refuses(Able):
    def check_rules(self, variant):
        if variant.cube:
            raise ValueError("no cube")

class Resets(Able):
    def reset(self, seed):
        assert not seed
"""
ENGINE = [sys.executable, "-m", "backgammon", "engine"]
OWN = {"weights.txt": "0", "games.mat": "mine", "page.html": "mine", "match.json": "mine"}


@pytest.fixture(params=["import", "init", "play"])
def wanderer(request, transcript):
    """A module in a folder whose files must stay as they are."""
    folder = Path("own").absolute()
    folder.mkdir()
    files = OWN | {"wanderer.py": WANDERER.format(when=request.param)}
    for name, text in files.items():
        (folder / name).write_text(text)
    yield "own/wanderer.py"
    sys.modules.pop("wanderer", None)
    kept = [each for each in folder.iterdir() if each.name != "__pycache__"]
    assert {each.name: each.read_text() for each in kept} == files


@pytest.mark.parametrize(
    ("command", "option", "file"),
    [("duel", "--save", "games.mat"), ("league", "--html", "page.html")],
)
def test_a_bot_that_changes_the_folder_moves_no_path(run, wanderer, command, option, file):
    Path("unable.py").write_text(UNABLE)
    other = f"ubgi:{shlex.join([*ENGINE, 'unable.py:Able'])}"
    words = f"{wanderer}:Mine", other, "--games", 2, "--store", "results", option, file
    assert run(command, *words).status == 0
    assert Path(file).is_file()
    assert Path("results/league.sqlite").is_file()


def test_an_evaluator_that_changes_the_folder_moves_no_path(run, wanderer):
    options = "--plies", 0, "--evaluator", f"{wanderer}:evaluate"
    assert run("play", *options, typed=["quit"]).status == 0
    sys.modules.pop("wanderer")
    assert run("review", "match.mat", *options).status == 0
    assert run("review", "match.mat", *options, "-o", "page.html").status == 0
    assert {"match.json", "match.html", "page.html"} <= {*os.listdir()}


def test_a_study_with_an_evaluator_shows_paths_as_they_were_typed(run):
    match = bots.duel(bots.RandomBot(), bots.RandomBot(), games=2, match_length=1, record=True)
    formats.mat.dump(match.records[0], "game.mat")
    Path("junk.mat").write_text("junk")
    options = "--plies", 0, "--evaluator", "backgammon.coach:evaluate", "-o", "page.html"
    run("review", "game.mat", "junk.mat", "--player", match.records[0].players[0], *options)
    page = Path("page.html").read_text("utf-8")
    assert ("junk.mat" in page, os.getcwd() in page) == (True, False)


@pytest.mark.parametrize("games", [(4,), (2, 4)])
def test_in_python_a_bot_that_changes_the_folder_moves_no_path(tmp_path, games):
    class Wanders(bots.Bot):
        def choose(self, state):
            os.chdir(tmp_path / "own")
            return state.legal_plays()[0]

    Path("own").mkdir()
    for count in games:
        os.chdir(tmp_path)
        bots.duel(Wanders(), bots.RandomBot(), games=count, save="games.mat", store="results")
    os.chdir(tmp_path)
    bots.league({"one": Wanders(), "two": bots.RandomBot()}, games=2, store="results")
    assert not os.listdir(tmp_path / "own")
    assert "Game 4" in (tmp_path / "games.mat").read_text()


@pytest.mark.parametrize(
    ("spec", "variant"),
    [
        ("unable:Imports", bg.BACKGAMMON),
        ("unable:Refuses", bg.BACKGAMMON),
        ("unable:Resets", bg.BACKGAMMON),
        ("coach:0", bg.HYPERGAMMON),
    ],
)
def test_an_engine_whose_bot_cannot_play_does_not_forfeit(spec, variant):
    Path("unable.py").write_text(UNABLE)
    players = bots.UbgiBot([*ENGINE, spec]), bots.RandomBot()
    with pytest.raises(bots.BotError) as caught:
        bots.duel(*players, games=2, variant=variant, move_seconds=60)
    assert (caught.value.code, caught.value.partial) == ("cannot_play", None)


@pytest.mark.parametrize(("file", "cause"), [("v1.2.py", "a dot"), ("v3.py", "no file v3.py")])
def test_a_file_that_cannot_be_imported_is_refused_with_the_cause(run, file, cause):
    Path("v1.2.py").write_text(UNABLE)
    status, _, err = run("duel", f"{file}:Able", "random")
    assert (status, cause in err) == (2, True)


def test_two_bots_may_not_import_one_name_from_two_folders_as_they_play(run):
    for number in 1, 2:
        Path(f"v{number}").mkdir()
        Path(f"v{number}/late_values.py").write_text(f"PLACE = {number - 2}")
        Path(f"v{number}/late{number}.py").write_text(
            "from backgammon import bots\nclass Late(bots.Bot):\n    def choose(self, state):\n"
            "        import late_values\n        return state.legal_plays()[late_values.PLACE]"
        )
    assert run("duel", "v1/late1.py:Late", "random", "--games", 2).status == 0
    sys.modules.pop("late_values")
    status, _, err = run("duel", "v1/late1.py:Late", "v2/late2.py:Late", "--games", 2)
    assert (status, "have a module late_values" in err) == (2, True)


@pytest.mark.parametrize(
    ("files", "at_load", "in_play"),
    [
        (["twin/values.py"] * 2, "from twin import values", ""),
        (["twin/deep/values.py"] * 2, "", "import twin.deep.values"),
        (["twin.py", "twin/values.py"], "from twin import values", ""),
        (["lib/twin.py"] * 2, "sys.path.append(HERE + '/lib'); import twin", ""),
        (["lib/twin.py"] * 2, "sys.path.insert(0, HERE + '/lib')", "import twin"),
        (["twin.py"] * 2, "", "importlib.import_module('twin')"),
    ],
)
def test_two_bots_never_get_one_module_where_each_has_its_own(run, files, at_load, in_play):
    for folder, file in zip(["former", "latter"], files, strict=True):
        Path(folder, file).parent.mkdir(parents=True)
        Path(folder, file).write_text("values = 0")
        Path(folder, f"{folder}.py").write_text(
            f"import importlib, os, sys\nHERE = os.path.dirname(__file__)\n{at_load}\n"
            + UNABLE.replace("return state", f"{in_play}\n        return state")
        )
    status, _, err = run("duel", "former/former.py:Able", "latter/latter.py:Able", "--games", 2)
    for name in [*sys.modules]:
        if name.partition(".")[0] in ("twin", "former", "latter"):
            del sys.modules[name]
    assert (status, "have a module twin" in err) == (2, True)


LATE = """\
import importlib, os, pickle, sys
from backgammon import bots
HERE = os.path.dirname(__file__)

class Late(bots.RandomBot):
    def __init__(self, *folders):
        super().__init__()
        sys.path += folders

    def reset(self, seed):
        {}
"""
INSERT = "sys.path.insert(0, HERE + '/src'); import twin"


@pytest.fixture
def duel(start):
    """Writes the files, and runs the command in a process of its own, which has no modules yet."""

    def duel(files, *words, **options):
        for name, code in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(LATE.format(code) if code else "class Model: ...")
        process = start("duel", *words, "--games", "2", **options)
        out, err = process.communicate()
        is_refused = (process.returncode, out) == (2, b"") and b"have a module twin" in err
        assert is_refused or process.returncode == 0, err
        return "refused" if is_refused else "played"

    return duel


@pytest.mark.parametrize("options", ["--store=kept", "--jobs=2", "--move-seconds=60"])
@pytest.mark.parametrize(
    ("twin", "code"),
    [
        ("twin.py", r"pickle.loads(b'ctwin\nModel\n.')"),
        ("twin.py", "importlib.import_module('twin').Missing"),
        ("src/twin.py", INSERT),
        ("src/twin.py", f"{INSERT}; sys.path.pop(0)"),
    ],
)
def test_a_shared_name_is_refused_however_and_wherever_it_is_imported(duel, twin, code, options):
    files = {"a/one.py": code, "b/two.py": code, f"a/{twin}": "", f"b/{twin}": ""}
    assert duel(files, "a/one.py:Late", "b/two.py:Late", options) == "refused"


def test_one_class_may_not_import_one_name_from_two_folders(duel):
    files = {"one.py": "import twin", "a/twin.py": "", "b/twin.py": ""}
    assert duel(files, "one:Late('a')", "one:Late('b')") == "refused"


def test_a_bots_module_never_stands_in_for_an_installed_one(duel):
    files = {"a/one.py": "import twin", "b/two.py": "import twin", "b/twin.py": "", "c/twin.py": ""}
    path = {"PYTHONPATH": os.pathsep.join([str(Path(bg.__file__).parents[1]), "c"])}
    assert duel(files, "a/one.py:Late", "b/two.py:Late", environment=path) == "refused"


def test_other_versions_packages_and_environments_may_have_a_bots_names(duel):
    unused = "b/twin.py", "c/pkg/__init__.py", "c/pkg/twin.py", "c/env/pyvenv.cfg", "c/env/twin.py"
    files = dict.fromkeys(["a/twin.py", *unused], "")
    files |= {"a/one.py": "import twin", "outer.py": "pass", "c/two.py": "pass"}
    assert duel(files, "a/one.py:Late", "outer:Late") == "played"
    assert duel(files, "a/one.py:Late", "c/two.py:Late") == "played"


def test_a_file_with_a_relative_import_is_told_to_be_given_as_a_module(run):
    Path("pkg").mkdir()
    Path("pkg/relative.py").write_text("from . import other")
    assert "package.relative:Mine" in run("duel", "pkg/relative.py:Mine", "random").err


def test_files_that_no_bot_imports_and_folders_of_data_may_have_one_name(run):
    for folder in "inner/outer", "train", "inner/train":
        Path(folder).mkdir(parents=True)
    for file in "outer", "inner/inner", "train/run", "inner/train/run":
        Path(f"{file}.py").write_text(UNABLE)
    assert run("duel", "outer:Able", "inner/inner.py:Able", "--games", 2).status == 0


def test_a_quoted_path_on_windows_loses_its_quotes_and_keeps_its_backslashes():
    words = _bots._command(r'"C:\My Bots\engine.exe" --net C:\net.bin', is_posix=False)
    assert words == [r"C:\My Bots\engine.exe", "--net", r"C:\net.bin"]
