from benchmarks.durability import kill_repeatedly


def test_twenty_kills_lose_no_acknowledged_judgement(tmp_path):
    tally = kill_repeatedly(tmp_path, 20)
    assert tally["acknowledged"] >= 20
    assert tally["during mining"] > 0
    assert tally["lost"] == tally["torn"] == 0
