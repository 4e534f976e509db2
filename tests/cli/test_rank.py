import json
from pathlib import Path

import selinf_sym as ss
from selinf_sym.cli import main

LEADERBOARD = str(Path(__file__).parents[2] / "examples/leaderboard.csv")


def test_raw_scores_give_a_table_a_plot_and_a_sentence(capsys, tmp_path):
    plot = tmp_path / "ranks.svg"
    assert main(["rank", LEADERBOARD, "--layout", "scores", "--plot", str(plot)]) == 0
    assert "could be best: ash, cedar and birch" in capsys.readouterr().out and "<svg" in plot.read_text()


def test_the_command_gives_pythons_answer(capsys):
    options = {"top": 3, "cover": "each", "select": "smallest", "alpha": 0.2, "seed": 4}
    arguments = [f"--{name}={value}" for name, value in options.items()]
    assert main(["rank", LEADERBOARD, "--layout", "scores", "--format", "json", *arguments]) == 0
    expected = ss.rank(ss.read(LEADERBOARD, layout="scores"), **options).to_table().to_json()
    assert json.loads(capsys.readouterr().out) == json.loads(expected)
    assert main(["rank", LEADERBOARD, "--layout", "scores", "--top", "9"]) == 2
    assert "at most the number of items, 8" in capsys.readouterr().err
