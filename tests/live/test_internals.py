"""oTree's private names stay in one folder."""

import ast
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
INTERNALS = ROOT / "otree_project" / "internals"
# Columns of our own, and names of the standard library.
OURS = {"_reasoning", "_asdict", "_fields", "_make", "_replace", "_exit"}


def private_uses(source):
    """Imports from oTree beyond its API, and underscored attributes that the file does not define itself."""
    nodes = list(ast.walk(ast.parse(source)))
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own |= {
        node.attr
        for node in attributes
        if isinstance(node.ctx, ast.Store) and getattr(node.value, "id", "") == "self"
    }
    modules = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
    underscored = {node.attr for node in attributes if node.attr[0] == "_" and node.attr[1:2] != "_"}
    beyond_api = {module for module in modules if module.partition(".")[0] == "otree"} - {"otree.api"}
    return beyond_api | (underscored - own - OURS)


def test_the_search_finds_both_kinds():
    source = "from otree.lookup import x\nfrom otree.api import Page\nperson._index_in_pages = 3"
    assert private_uses(source) == {"otree.lookup", "_index_in_pages"}


def test_no_other_file_uses_a_private_name():
    files = [*ROOT.glob("otree_project/**/*.py"), *ROOT.glob("ltflab/live/**/*.py")]
    found = {
        str(path.relative_to(ROOT)): private_uses(path.read_text(encoding="utf-8"))
        for path in files
        if INTERNALS not in path.parents
    }
    assert len(found) > 30
    assert {path: names for path, names in found.items() if names} == {}


def test_an_otree_that_lacks_a_name_is_refused_at_start_up(tmp_path):
    (tmp_path / "settings.py").write_text("import otree_project\nfrom otree_project.settings import *\n")
    script = "from otree import tasks\ndel tasks.post\nfrom otree.main import setup\nsetup()"
    for app in ("intro", "market", "payment"):
        (tmp_path / app).symlink_to(ROOT / "otree_project" / app)
    (tmp_path / "_static").mkdir()
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    assert "lacks otree.tasks.post" in result.stderr
