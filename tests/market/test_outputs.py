"""Only files that ltflab wrote, and that nobody changed, are replaced or removed."""

import contextlib
import os
import shutil

import pytest

from ltf_market.outputs import BOOKKEEPING, FolderTaken, Outputs

NAMES = ["a.csv", "figures/b.*"]
FORMAT_1 = {"a.csv": rb"market,seat"}


def write(folder, files, **options):
    outputs = Outputs(folder, NAMES, stale=[*NAMES, "old.csv"], **options)
    outputs.check()
    with outputs.writing() as draft:
        put(draft, files)
    return outputs


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and BOOKKEEPING not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_own_unchanged_files_are_replaced_or_removed_and_others_stay(tmp_path):
    write(tmp_path, {"a.csv": "1", "figures/b.pdf": "1"})
    put(tmp_path, {"notes.txt": "mine", "old.csv": "mine"})
    write(tmp_path, {"a.csv": "2"})
    assert contents(tmp_path) == {"a.csv": "2", "notes.txt": "mine", "old.csv": "mine"}


@pytest.mark.parametrize(("name", "cause"), [("a.csv", "was changed"), ("figures/b.pdf", "not ltflab's")])
def test_a_changed_or_foreign_file_is_refused_before_any_work(tmp_path, name, cause):
    write(tmp_path, {"a.csv": "market,seat"})
    put(tmp_path, {name: "market,seat,mine"})
    before = contents(tmp_path)
    with pytest.raises(FolderTaken, match=f"{cause}.*--out"):
        Outputs(tmp_path, NAMES, unrecorded=FORMAT_1).check()
    assert contents(tmp_path) == before


def test_a_file_saved_during_the_work_is_kept(tmp_path):
    with pytest.raises(FolderTaken), Outputs(tmp_path, NAMES).writing() as draft:
        put(draft, {"a.csv": "1", "unannounced.csv": "1"})
        put(tmp_path, {"unannounced.csv": "mine"})
    assert contents(tmp_path) == {"unannounced.csv": "mine"}


def test_a_link_is_the_users_even_if_it_leads_to_our_content(tmp_path):
    write(tmp_path, {"a.csv": "1"})
    (tmp_path / "a.csv").rename(tmp_path / "kept.csv")
    (tmp_path / "a.csv").symlink_to("kept.csv")
    with pytest.raises(FolderTaken):
        write(tmp_path, {"a.csv": "2"})


def test_a_file_of_format_1_is_moved_and_never_destroyed(tmp_path):
    put(tmp_path, {"a.csv": "market,seat,edited", "earlier-files/a.csv": "mine"})
    assert "earlier-files-2" in write(tmp_path, {"a.csv": "2"}, unrecorded=FORMAT_1).note
    assert not write(tmp_path, {"a.csv": "3"}, unrecorded=FORMAT_1).note
    kept = {"earlier-files/a.csv": "mine", "earlier-files-2/a.csv": "market,seat,edited"}
    assert contents(tmp_path) == {"a.csv": "3"} | kept


def test_a_failed_draft_leaves_the_earlier_files(tmp_path):
    write(tmp_path, {"a.csv": "1"})
    with pytest.raises(OSError, match="full"), Outputs(tmp_path, NAMES, stale=NAMES).writing() as draft:
        put(draft, {"a.csv": "half"})
        raise OSError("full")
    assert contents(tmp_path) == {"a.csv": "1"}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_after_a_kill_at_any_step_the_same_command_succeeds(tmp_path):
    new, steps = {"a.csv": "2", "figures/b.pdf": "2", "figures/b.svg": "2"}, 0
    for steps in range(100):
        shutil.rmtree(folder := tmp_path / "out", ignore_errors=True)
        write(folder, {"figures/b.pdf": "1", "figures/b.png": "1"})
        put(folder, {"a.csv": "market,seat", "notes.txt": "mine"})
        killed = killed_after(steps, lambda: write(tmp_path / "out", new, unrecorded=FORMAT_1))
        write(folder, new, unrecorded=FORMAT_1)
        assert contents(folder) == new | {"notes.txt": "mine", "earlier-files/a.csv": "market,seat"}
        if not killed:
            break
    assert 7 < steps < 99


def killed_after(steps, work):
    """Does `work` in a process that dies without cleaning up before one of its changes to the disk."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] != 0
    left = iter(range(steps))

    def dying(change):
        return lambda *args, **kwargs: os._exit(9) if next(left, None) is None else change(*args, **kwargs)

    os.replace, os.rename, os.unlink = dying(os.replace), dying(os.rename), dying(os.unlink)
    with contextlib.suppress(Exception):
        work()
    os._exit(0)
