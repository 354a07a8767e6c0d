import os
import time
from concurrent.futures import ThreadPoolExecutor

from hkgdb.storage.cached import cached


def checked(data):
    if bytes(data) != b"whole":
        raise ValueError("damaged")
    return bytes(data)


def test_one_of_several_builds_it_and_a_damaged_copy_is_built_again(tmp_path):
    path, builds = tmp_path / "new" / "file", []

    def build():
        builds.append(time.sleep(0.05))
        return b"whole"

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda _: cached(path, build, checked), range(3))) == {b"whole"}
    assert len(builds) == 1
    for damaged in (b"wh", b""):
        path.write_bytes(damaged)
        assert cached(path, build, checked) == path.read_bytes() == b"whole"


def test_a_place_that_cannot_be_written_still_gives_the_value(tmp_path, caplog):
    (tmp_path / "file").touch()
    assert cached(tmp_path / "file" / "below", lambda: b"whole", checked) == b"whole"
    assert "cannot be written" in caplog.text


def test_a_new_file_takes_the_place_of_those_of_its_kind_from_before_today(tmp_path):
    for name, days in {"cues-2": 0, "cues-1": 2, "characters-1": 2}.items():
        cached(tmp_path / name, lambda: b"whole", checked)
        for file in tmp_path.glob(f"{name}*"):
            os.utime(file, (time.time() - days * 24 * 3600,) * 2)
    cached(tmp_path / "cues-3", lambda: b"whole", checked)
    left = {file.stem for file in tmp_path.iterdir()}
    assert left == {"characters-1", "cues-2", "cues-3"}
