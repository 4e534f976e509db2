import pytest

from selinf_sym.prover import calls


@pytest.fixture(autouse=True)
def no_verdict_by_timeout(monkeypatch, request):
    """Give every claim all the time that a busy machine needs, and fail if even that runs out.

    Otherwise a test that expects "undecided" would pass on a timeout.
    """
    decide = calls.decide

    def patient(*claim):
        verdict = decide(*claim[:-1], 120)
        assert verdict.method != "timeout"
        return verdict

    if request.path.name != "test_worker.py":
        monkeypatch.setattr(calls, "decide", patient)
