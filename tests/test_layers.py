"""Imports point one way, and the stdio server needs the standard library alone."""

import ast
import sys

import pytest

from shelf.bundled import PACKAGE
from shelf.wire.process import run

# Each part may import from the parts below it. Whatever is not listed may import from none of them.
LAYERS = ["__main__", "cli", "commands", "views", "course", "check", "choose", "agent", "wire", "server", "books"]
MODULES = sorted(path for path in PACKAGE.rglob("*.py") if "__pycache__" not in path.parts)


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", sorted({path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in MODULES}))
def test_nothing_imports_from_above(layer):
    above = {f"shelf.{name}" for name in (LAYERS[: LAYERS.index(layer)] if layer in LAYERS else LAYERS)}
    paths = [path for path in MODULES if path.relative_to(PACKAGE).parts[0].removesuffix(".py") == layer]
    assert paths
    assert [(p.name, name) for p in paths for name in imports(p) if ".".join(name.split(".")[:2]) in above] == []


def test_the_server_never_imports_the_sdk():
    names = {name.split(".")[0] for path in (PACKAGE / "server").rglob("*.py") for name in imports(path)}
    assert "json" in names and not names & {"mcp", "mcp_types"}


def test_the_stdio_server_runs_with_no_installed_packages():
    ping = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n'
    done = run([sys.executable, "-S", "-m", "shelf", "serve"], ping, env={"SHELF_DATA": ":memory:"}, cwd=PACKAGE.parent)
    assert done.stdout == '{"jsonrpc":"2.0","id":1,"result":{}}\n', done.stderr
