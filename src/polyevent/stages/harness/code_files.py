"""Which of the package's files a stage uses, from its imports."""

import ast
import functools
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2]


@functools.cache
def _file(module: str) -> Path | None:
    top, *parts = module.split(".")
    base = PACKAGE.joinpath(*parts)
    paths = (base / "__init__.py", base.with_name(f"{base.name}.py"))
    return next((path for path in paths if path.is_file()), None) if top == PACKAGE.name else None


def _imports(node: ast.AST, inside_functions: bool) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        yield from (name if _file(name := f"{node.module}.{alias.name}") else node.module for alias in node.names)
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    elif inside_functions or not isinstance(node, ast.FunctionDef):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from _imports(child, inside_functions)


@functools.cache
def _imported_by(path: Path, inside_functions: bool) -> frozenset[str]:
    return frozenset(_imports(ast.parse(path.read_bytes()), inside_functions))


def files_used_by(*modules: str) -> set[Path]:
    """The modules' files and all that they import, at any depth.

    A package that is only passed through runs its top level, so the imports inside its functions do not count.
    """
    seen: set[tuple[Path, bool]] = set()
    waiting = [(module, True) for module in modules]
    while waiting:
        name, called = waiting.pop()
        if (path := _file(name)) and (path, called) not in seen:
            seen.add((path, called))
            waiting += [(name.rpartition(".")[0], False), *((other, True) for other in _imported_by(path, called))]
    files = {path for path, _ in seen}
    data = {"downloads.py": "pins.tsv", "published_lists.py": "published_lists.tsv"}
    return files | {path.with_name(data[path.name]) for path in files if path.name in data}
