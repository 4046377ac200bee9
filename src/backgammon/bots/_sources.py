"""Reads the modules that a bot imports inside a function, without running them.

The bot may never come to such an import, and a module may be a script that writes files.
"""

import ast
import contextlib
import copy
import importlib.util
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, NamedTuple

_DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
_ONLY_AS_A_SCRIPT = ast.dump(ast.parse("__name__ == '__main__'", mode="eval").body)


class Import(NamedTuple):
    """An import statement."""

    package: str
    """Where a relative import starts."""
    module: str
    """With its leading dots."""
    names: tuple[str, ...]


class _Statement(NamedTuple):
    module: str
    package: str
    node: ast.stmt
    defines: list[str]


def used_code(
    imports: Iterable[Import], names: Iterable[str], is_users: Callable[[str], bool]
) -> Iterator[tuple[str, str]]:
    """A label and a text for each statement that is used in the user's imported modules.

    A statement is unused if it only defines names that are neither in `names` nor in a statement
    that is used.
    """
    coming, wanted = [*imports], {*names}
    seen, waiting = set[str](), list[_Statement]()
    while True:
        for module in {module for each in coming for module in _modules(each)} - seen:
            seen.add(module)
            # A module that cannot be read is the bot's to report, if it ever imports it.
            with contextlib.suppress(Exception):
                waiting += _statements(module) if is_users(module) else []
        coming, unused = [], []
        for each in waiting:
            if each.defines and wanted.isdisjoint(each.defines):
                unused.append(each)
                continue
            yield ".".join([each.module, *each.defines[:1]]), ast.dump(each.node)
            for node in ast.walk(each.node):
                wanted.update(v for _, v in ast.iter_fields(node) if isinstance(v, str))
                coming += _imports(node, each.package)
        if len(unused) == len(waiting):
            return
        waiting = unused


def _imports(node: ast.AST, package: str) -> list[Import]:
    if isinstance(node, ast.ImportFrom):
        names = tuple(alias.name for alias in node.names)
        return [Import(package, "." * node.level + (node.module or ""), names)]
    return [Import(package, a.name, ()) for a in node.names] if isinstance(node, ast.Import) else []


def _modules(statement: Import) -> list[str]:
    """What the import may run: the module, its packages, and any submodules among the names."""
    try:
        parts = importlib.util.resolve_name(statement.module, statement.package).split(".")
    except ImportError:
        return []
    paths = [parts[: end + 1] for end in range(len(parts))]
    return [".".join(path) for path in paths + [[*parts, name] for name in statement.names]]


def _spec(module: str) -> ModuleSpec | None:
    """Finds a module. `importlib.util.find_spec` would run its packages."""
    parent, _, name = module.rpartition(".")
    if not parent:
        return next(filter(None, (each.find_spec(name, None) for each in sys.meta_path)), None)
    package = _spec(parent)
    return package and PathFinder.find_spec(name, [*(package.submodule_search_locations or ())])


def _statements(module: str) -> Iterator[_Statement]:
    """What importing the module would run, without docstrings."""
    if (spec := _spec(module)) is None:
        return
    loader: Any = spec.loader
    package = module if spec.submodule_search_locations else module.rpartition(".")[0]
    tree = ast.parse((loader and loader.get_source(spec.name)) or "")
    for part in ast.walk(tree):
        if isinstance(part, (ast.Module, *_DEFINITIONS)) and ast.get_docstring(part) is not None:
            del part.body[0]
    # With `pass`, every module has a text under its own label, to compare with a later one.
    for node in ast.Pass(), *tree.body:
        if isinstance(node, ast.If) and ast.dump(node.test) == _ONLY_AS_A_SCRIPT:
            yield from (_Statement(module, package, each, []) for each in node.orelse)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                alone, name = copy.copy(node), alias.asname or alias.name.partition(".")[0]
                alone.names = [alias]
                yield _Statement(module, package, alone, [] if name == "*" else [name])
        else:
            yield _Statement(module, package, node, _defined_by(node))


def _defined_by(node: ast.stmt) -> list[str]:
    """The names of a definition or of a plain assignment."""
    if isinstance(node, _DEFINITIONS):
        return [] if node.decorator_list else [node.name]  # A decorator may register it.
    targets = [node.target] if isinstance(node, ast.AnnAssign) else getattr(node, "targets", [])
    names = [target.id for target in targets if isinstance(target, ast.Name)]
    return names if len(names) == len(targets) else []
