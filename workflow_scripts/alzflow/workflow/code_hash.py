"""A hash of the code that a step runs: the modules it imports, and their data files."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from alzflow.layout import PACKAGE


@cache
def code_hash(*modules: str, package: Path = PACKAGE) -> str:
    """Depends on content alone, so a reinstall or a fresh checkout changes nothing."""
    sources = import_closure(*modules, package=package)
    subpackages = {source.parent for source in sources} - {package}
    data = {file for folder in subpackages for file in _data_files(folder)}
    digest = hashlib.sha256()
    for file in sorted(sources | data):
        digest.update(file.relative_to(package).as_posix().encode())
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:16]


def import_closure(*modules: str, package: Path = PACKAGE) -> set[Path]:
    """The package's source files that importing these modules and calling into them can load."""
    found: set[Path] = set()
    pending = list(modules)
    while pending:
        for source in _sources_run_by(pending.pop(), package) - found:
            found.add(source)
            pending += imported_names(source)
    return found


@cache
def _sources_run_by(name: str, package: Path) -> frozenset[Path]:
    """Importing a.b.c runs a and a.b first. The last part may name a function, not a module."""
    top, *parts = name.split(".")
    if top != package.name:
        return frozenset()
    stem = package.joinpath(*parts)
    own = filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py")))
    return _sources_run_by(name.rpartition(".")[0], package).union(own)


@cache
def imported_names(source: Path) -> tuple[str, ...]:
    """All imports are absolute: the linter forbids relative ones."""
    return tuple(_imports(ast.parse(source.read_bytes())))


def _imports(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
        for statement in node.orelse:
            yield from _imports(statement)
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _imports(child)


def _data_files(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if entry.name.startswith((".", "__")) or entry.name.endswith((".py", "~")):
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not (entry / "__init__.py").exists():
            yield from _data_files(entry)
