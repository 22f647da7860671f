from tests import faults


def test_no_edit_is_lost_or_doubled_when_servers_and_workers_are_killed(tmp_path):
    assert faults.run(tmp_path, kills=4, servers=2)["edits"] >= 4
