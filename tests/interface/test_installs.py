"""What a locked-down or private machine needs: no files outside the work, and no reports to anyone."""

import sys


def test_an_analysis_leaves_nothing_in_the_home_folder(demo, call, tmp_path):
    """ONNX Runtime stores a device identifier there whenever its telemetry is on."""
    page = str(demo[0] / "synthetic-newspaper.png")
    script = f"import foliolens; assert foliolens.find_verse({page!r}).findings"
    ended = call("env", "-i", f"HOME={tmp_path}", sys.executable, "-c", script)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert list(tmp_path.iterdir()) == []
