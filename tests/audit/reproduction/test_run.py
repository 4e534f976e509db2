import re

import pandas as pd
import pytest
from matplotlib.image import imread

import selinf_sym as ss
from selinf_sym.audit.reproduction import run


@pytest.fixture
def no_work(monkeypatch):
    monkeypatch.setitem(run._MAKERS, "table-3.1", lambda *args: pytest.fail("the work started"))


def test_files_and_page(tmp_path):
    folder = tmp_path / "new" / "report"
    result = ss.audit.reproduce("table-3.4", "figure-3.3", "table-3.4", output=folder)
    assert set(result.files) == set(folder.iterdir()) and len(result.files) == 5
    frame = pd.read_csv(folder / "table-3.4.csv")
    assert len(frame) == 20 and frame[frame.verdict == "DIFFERS"].printed.tolist() == [0.985]
    radii = pd.read_csv(folder / "figure-3.3.csv").query("p == 3")["radius h"]
    assert radii.tolist() == pytest.approx([3.1629, 2.3364, 2.4477], abs=1e-4)
    assert imread(folder / "figure-3.3.png").std() > 0.05
    page = result.page.read_text("utf-8")
    assert page.count("<mark>DIFFERS</mark></td>") == 1
    for link in re.findall(r'(?:href|src)="([^"]+)"', page):
        assert f'id="{link[1:]}"' in page if link.startswith("#") else (folder / link).is_file()
    assert re.search(r"table-3.4 +20 +0 +19 +1", repr(result)) and "figure-3.3" in repr(result)


def test_nothing_is_written_without_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = ss.reproduce("table-3.5")
    assert (result.files, result.page, list(tmp_path.iterdir())) == ((), None, [])


@pytest.mark.parametrize("name", ["table-3.12", "3.2", 3.2, ["table-3.2"]])
def test_an_unknown_name_is_refused_before_any_work(no_work, tmp_path, name):
    with pytest.raises(ValueError, match=r"nothing is named .* table-2.1"):
        ss.reproduce("table-3.1", name, output=tmp_path / "report")
    assert not list(tmp_path.iterdir())


def test_an_unwritable_output_is_refused_before_any_work(no_work, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(NotADirectoryError):
        ss.reproduce("table-3.1", output=tmp_path / "file" / "report")
    (tmp_path / "table-3.1-radii.csv").mkdir()
    with pytest.raises(IsADirectoryError):
        ss.reproduce("table-3.1", output=tmp_path)


def test_table_3_11_and_the_errata_come_from_the_audit(tmp_path, monkeypatch):
    report = ss.verify("table-3.11-m0")
    monkeypatch.setattr("selinf_sym.audit.verification.verify", lambda *ids: report)
    result = ss.reproduce("errata", "table-3.11", output=tmp_path)
    assert result.tables["table-3.11"].columns["verdict"] == [entry.verdict for entry in report]
    assert "admissibility proofs are not checked" in result.page.read_text("utf-8")
    assert repr(result) == "Recomputed: table-3.11, errata."
