import os
import subprocess
import sys

import pytest

from selinf_sym.render import atomic_write, check_folder, check_writable, write_text


@pytest.mark.parametrize("old", [None, "old"])
def test_a_failure_leaves_things_as_they_were(tmp_path, old):
    path = tmp_path / "out"
    if old:
        path.write_text(old)
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [entry.read_text() for entry in tmp_path.iterdir()] == ([old] if old else [])


def test_a_link_and_permissions_survive(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    write_text(link, "né")
    assert link.is_symlink()
    assert target.read_bytes() == "né".encode()
    assert target.stat().st_mode & 0o777 == 0o640


def test_a_new_file_has_the_usual_permissions(tmp_path):
    (tmp_path / "usual").touch()
    write_text(tmp_path / "ours", "")
    assert (tmp_path / "ours").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_redirected_standard_output_is_appended_to(tmp_path):
    log = tmp_path / "log"
    log.write_text("before ")
    code = "from selinf_sym.render import write_text; write_text('/dev/stdout', 'after')"
    with log.open("a") as stream:
        subprocess.run([sys.executable, "-c", code], stdout=stream, check=True)
    assert log.read_text() == "before after"


def test_checks_name_the_fault_and_create_nothing(tmp_path):
    (tmp_path / "file").touch()
    for check, path, error in [
        (check_writable, tmp_path, IsADirectoryError),
        (check_writable, f"{tmp_path}/new/", IsADirectoryError),
        (check_writable, tmp_path / "absent" / "out", FileNotFoundError),
        (check_writable, tmp_path / "file" / "out", NotADirectoryError),
        (check_folder, tmp_path / "file" / "deep" / "er", NotADirectoryError),
    ]:
        with pytest.raises(error):
            check(path)
    check_writable(tmp_path / "out")
    check_folder(tmp_path / "deep" / "er")
    assert os.listdir(tmp_path) == ["file"]


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_file_is_not_replaced(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(PermissionError):
        write_text(path, "new")
    assert path.read_text() == "old"
