"""native_jsonl's commit protocol, in orders of events that are hard to get from Spark."""

import json
import shutil

import pytest
from jsonl.folders import PRIVATE, assert_tidy, contents, ids_in, listed
from jsonl.host import SinkError, Write, write


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "out", [1, 2])
    return tmp_path / "out"


def test_only_the_winning_attempts_are_published(folder):
    with Write(folder) as job:
        with job.attempt([100]):
            job.task([101])
            messages = job.task([3]), job.task([]), job.task([4])
            assert ids_in(folder) == [1, 2]
            job.commit(*messages)
        with pytest.raises(SinkError, match="the write has ended"):
            job.task([102])
    assert ids_in(folder) == [1, 2, 3, 4]
    assert_tidy(folder)


@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_a_replay_is_known_by_query_and_epoch(folder, mode):
    write(folder, [3], mode, epoch=0)
    write(folder, [4], mode, epoch=1)
    before = contents(folder)
    for epoch in (1, 0):
        write(folder, [100], mode, epoch=epoch)
        with Write(folder, mode, epoch=epoch) as job:
            job.task([101])
            job.abort()
    assert contents(folder) == before

    write(folder, [5], mode, epoch=0, query="other")
    assert ids_in(folder) == ([1, 2, 3, 4, 5] if mode == "append" else [5])


def test_a_replay_is_known_after_its_rows_are_gone(folder):
    write(folder, [3], epoch=0)
    write(folder, [4], "overwrite")
    write(folder, [3], epoch=0)
    assert ids_in(folder) == [4]


def test_no_rows_add_no_file_but_do_overwrite(folder):
    write(folder, [])
    assert len(listed(folder)) == 1
    write(folder, [], "overwrite")
    assert ids_in(folder) == []


def test_a_staged_file_that_has_changed_fails_the_commit(folder):
    with Write(folder, "overwrite") as job:
        message = job.task([3, 4])
        [staged] = (folder / PRIVATE).glob("staging/*/*")
        staged.write_text('{"id":3}\n')
        with pytest.raises(SinkError, match="has 9 bytes, but its task wrote 18"):
            job.commit(message)
        job.abort()
    assert ids_in(folder) == [1, 2]
    assert_tidy(folder)


def test_a_writer_whose_folder_was_removed_leaves_the_new_one_alone(folder):
    with Write(folder, "overwrite") as first:
        shutil.rmtree(folder)
        with Write(folder) as second:
            message = second.task([3])
            with pytest.raises(SinkError, match="was removed during the write"):
                first.commit()
            first.abort()
            second.commit(message)
    assert ids_in(folder) == [3]


def test_a_file_from_another_folder_is_not_the_sinks_own(folder, tmp_path):
    write(tmp_path / "other", [7])
    [file] = listed(tmp_path / "other")
    with Write(folder, "overwrite") as job:
        message = job.task([3])
        shutil.copy(file, folder)
        with pytest.raises(SinkError, match=f'{file.name}", which this sink did not write'):
            job.commit(message)
        job.abort()
    assert ids_in(folder) == [1, 2, 7]


def test_a_copy_of_a_folder_is_a_folder_of_its_own(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    write(copy, [3], "overwrite")
    assert (ids_in(folder), ids_in(copy)) == ([1, 2], [3])


def test_the_state_has_the_documented_format(folder):
    write(folder, [3], epoch=5)
    state = json.loads((folder / PRIVATE / "state.json").read_text())
    assert state == {"version": 1, "id": state["id"], "epochs": {"q": 5}}
    assert len(list(folder.glob(f"part-{'[0-9a-f]' * 32}-{state['id']}.jsonl"))) == 2


@pytest.mark.parametrize(
    ("state", "message"), [('{"version": 2}', "has format version 2"), ("{", "is damaged")]
)
def test_a_state_that_is_not_understood_changes_nothing(folder, state, message):
    (folder / PRIVATE / "state.json").write_text(state)
    (folder / PRIVATE / "commit").mkdir()
    (folder / PRIVATE / "commit" / "unknown").touch()
    before = contents(folder)
    with pytest.raises(SinkError, match=message):
        write(folder, [3], "overwrite")
    assert contents(folder) == before
