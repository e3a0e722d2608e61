import os
import sys

import pytest

from sharpline.errors import InputError
from sharpline.io.atomic import atomic_path


def test_success_replaces_the_target(tmp_path):
    target = tmp_path / "out.png"
    target.write_text("old")
    with atomic_path(target) as temporary:
        assert temporary.suffix == ".png"
        temporary.write_text("new")
        assert target.read_text() == "old"
    assert target.read_text() == "new"
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_failure_leaves_the_target_and_nothing_else(tmp_path, error):
    target = tmp_path / "out.csv"
    target.write_text("old")
    with pytest.raises(error), atomic_path(target) as temporary:
        temporary.write_text("half")
        raise error
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    with atomic_path(tmp_path / "link") as temporary:
        temporary.write_text("new")
    assert (tmp_path / "real").read_text() == "new"


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere does not exist"), atomic_path(tmp_path / "nowhere" / "x"):
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_permissions_are_kept_and_never_wider(tmp_path, mode):
    (target := tmp_path / "out.csv").touch()
    target.chmod(mode)
    with atomic_path(target) as temporary:
        temporary.write_text("new")
        assert not temporary.stat().st_mode & 0o777 & ~mode
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", mode)


def test_a_read_only_file_is_refused_before_any_work(tmp_path):
    (target := tmp_path / "out.csv").write_text("old")
    target.chmod(0o444)
    with pytest.raises(InputError, match="read-only"), atomic_path(target):
        pytest.fail("the work began")


@pytest.mark.parametrize(("locked", "free"), [("out.csv", "out.png"), ("out.png", "out.csv")])
def test_no_result_is_lost_when_a_target_is_open_as_on_windows(tmp_path, monkeypatch, locked, free):
    def replace(source, target):
        if target.name == locked:
            raise PermissionError(13, "Access is denied")
        os.rename(source, target)

    monkeypatch.setattr(os, "replace", replace)
    (tmp_path / locked).write_text("old")
    outer, inner = atomic_path(tmp_path / "out.csv"), atomic_path(tmp_path / "out.png")
    with pytest.raises(InputError, match="another program") as refusal, outer as table, inner as picture:
        table.write_text("new")
        picture.write_text("new")
    (kept,) = tmp_path.glob("out-*")
    assert str(kept) in str(refusal.value)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        locked: "old",
        free: "new",
        kept.name: "new",
    }
