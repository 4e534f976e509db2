from selinf_sym.render import progress_bar


def test_silent_unless_asked_or_on_a_terminal(capsys):
    with progress_bar("Work", 2) as advance:
        advance()
    assert capsys.readouterr() == ("", "")


def test_goes_to_standard_error(capsys):
    with progress_bar("[bold]Work", 4, show=True) as advance:
        advance()
        advance(2)
    out, err = capsys.readouterr()
    assert not out
    assert "[bold]Work" in err
    assert "75%" in err
