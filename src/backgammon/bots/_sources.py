"""Reads the modules that a bot imports inside a function, without running them.

The bot may never come to such an import, and a module may be a script that writes files.
"""

import ast
import contextlib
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


def sources(
    imports: Iterable[Import], is_users: Callable[[str], bool]
) -> Iterator[tuple[str, str]]:
    """The name and the code of each module of the user's that the imports lead to."""
    coming, seen = [*imports], set[str]()
    for statement in coming:  # The list grows.
        for module in sorted({*modules_of(statement)} - seen):
            seen.add(module)
            # A module that cannot be read is the bot's to report, if it ever imports it.
            with contextlib.suppress(Exception):
                if is_users(module) and (spec := _spec(module)):
                    tree, is_package = _tree(spec), spec.submodule_search_locations
                    package = module if is_package else module.rpartition(".")[0]
                    coming += [each for node in ast.walk(tree) for each in _imports(node, package)]
                    yield module, ast.dump(tree)


def _imports(node: ast.AST, package: str) -> list[Import]:
    if isinstance(node, ast.ImportFrom):
        names = tuple(alias.name for alias in node.names)
        return [Import(package, "." * node.level + (node.module or ""), names)]
    return [Import(package, a.name, ()) for a in node.names] if isinstance(node, ast.Import) else []


def modules_of(statement: Import) -> list[str]:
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


def _tree(spec: ModuleSpec) -> ast.Module:
    """A module's code, without its docstrings and what it does only as a script."""
    loader: Any = spec.loader
    tree = ast.parse((loader and loader.get_source(spec.name)) or "")
    for node in ast.walk(tree):
        if isinstance(node, (ast.Module, *_DEFINITIONS)) and ast.get_docstring(node) is not None:
            del node.body[0]
        elif isinstance(node, ast.If) and ast.dump(node.test) == _ONLY_AS_A_SCRIPT:
            node.body.clear()
    return tree
