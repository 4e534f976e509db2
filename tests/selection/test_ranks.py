import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import selinf_sym as ss


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=30), st.randoms(), st.data())
def test_selection_is_a_sort_by_score_then_label(values, random, data):
    labels = [f"item {i}" for i in range(len(values))]
    random.shuffle(labels)
    ranks = np.array(sorted(data.draw(st.sets(st.integers(1, len(values)), min_size=1))))
    for select, score in (("largest", lambda v: v), ("smallest", lambda v: -v), ("absolute", abs)):
        order = sorted(range(len(values)), key=lambda i, score=score: (-score(values[i]), labels[i]))
        result = ss.infer(values, 1, labels=labels, ranks=ranks, select=select, method="naive")
        chosen, ties = result.index, [note for note in result.notes if "tie for" in note]
        assert chosen.tolist() == [order[rank - 1] for rank in ranks]
        assert bool(ties) == any(list(map(score, values)).count(score(values[i])) > 1 for i in chosen)


def test_a_tie_across_the_last_rank_is_reported():
    result = ss.infer({"d": 5, "c": 1, "b": 1, "a": 0, 7: 1}, 1, k=2)
    assert result.label.tolist() == ["d", 7]
    assert "7, b and c tie for ranks 2 to 4" in result.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "at least 1"),
        ({"k": 4}, "at most the number"),
        ({"k": 1.5}, "integer"),
        ({"k": 2, "ranks": [1]}, "not both"),
        ({"ranks": [0]}, "from 1"),
        ({"ranks": [1.5]}, "integers"),
        ({"ranks": []}, "one or more"),
        ({"ranks": [True]}, "one or more"),
        ({"select": "best"}, "one of"),
        ({"ranks": range(1, 10**10)}, "from 1"),
        ({"method": "best"}, "one of"),
        ({"alpha": 95}, "between 0 and 1"),
        ({"alpha": 1e-20}, "between 1e-15"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        ss.infer([1, 2, 3], 1, **options)
