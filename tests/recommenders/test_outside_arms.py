import gzip
import importlib

import pyarrow as pa
import pytest

from serendip.design.arms import Arm
from serendip.errors import SerendipError
from serendip.recommenders.arms import outside
from serendip.recommenders.arms.base import ArmError
from serendip.recommenders.arms.file import store_precomputed
from serendip.recommenders.lineup import Lineup, Sources, prepare_arms
from serendip.recommenders.plugins import installed_plugins
from tests.recommenders import logs, moody_plugin, service
from tests.recommenders.service import answers, drips, hangs
from tests.support.outside import ROOT


def http_lineup(model, remote, hosts=None, seconds=10):
    arm = Arm(name="arm", algorithm="http", url=remote.url, timeout_seconds=seconds)
    return Lineup(model, [arm], 2, Sources(allowed_hosts=[remote.host] if hosts is None else hosts))


def moody(mood, seconds=10):
    return Arm(
        name="arm", algorithm="plugin", plugin="moody", options={"mood": mood}, timeout_seconds=seconds
    )


def failure(lineup):
    """A faulty arm keeps nobody out, and fails aloud."""
    history = lineup.model.history(picks=["1"])
    assert lineup.can_serve(history)
    with pytest.raises(ArmError) as caught:
        lineup.recommend("arm", history)
    return caught.value.reason


def test_a_service_is_asked_only_for_the_recommendation_and_told_only_the_history(model, remote):
    lineup, history = http_lineup(model, remote), model.history("new", clicks=[("5", logs.at(1.5))])
    assert lineup.can_serve(history)
    remote.reply = answers({"items": [7, {"item_id": "8", "score": 3}, "ignored"]})

    picks = lineup.recommend("arm", history, curiosity=0.25, key="secret")

    assert [pick.item_id for pick in picks] == ["7", "8"]
    clicks = [{"item_id": "5", "time": "2024-01-02T12:00:00+00:00"}]
    assert remote.questions == [{"user_id": "new", "clicks": clicks, "curiosity": 0.25, "count": 2}]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (hangs, "timeout"),
        (drips(b"HTTP/1.1 200 OK\r\nSlow:"), "timeout"),
        (drips(b"HTTP/1.1 200 OK\r\n\r\n"), "timeout"),
        (lambda handler: None, "error"),
        (answers({"items": ["2", "3"]}, 500), "error"),
        (answers(b"<html>"), "bad_reply"),
        (answers(b"[" * 100_000), "bad_reply"),
        (answers({"items": "23"}), "bad_reply"),
        (answers({"items": [None, 2.5]}), "bad_reply"),
        (answers({"items": ["2", "2"]}), "bad_reply"),
        (answers({"items": ["2", "3"], "more": "x" * 1_000_000}), "bad_reply"),
        (answers(gzip.compress(b'{"items": ["2", "3"]}'), **{"Content-Encoding": "gzip"}), "bad_reply"),
        (answers({"items": ["\ud800", "2", "3"]}), "unknown_item"),
        (answers({"items": ["2", "1", "3"]}), "already_clicked"),
        (answers({"items": ["2"]}), "too_few"),
    ],
)
def test_a_service_that_misbehaves_fails_with_its_reason(model, remote, reply, reason):
    remote.reply = reply
    assert failure(http_lineup(model, remote, seconds=0.2 if reason == "timeout" else 10)) == reason


def test_a_redirect_is_not_followed(model, remote):
    with service.running(["2", "3"]) as elsewhere:
        remote.reply = answers(b"", 307, Location=elsewhere.url)
        assert failure(http_lineup(model, remote, [remote.host, elsewhere.host])) == "error"
        assert elsewhere.questions == []


def test_only_allowed_hosts_are_contacted(model, remote):
    with service.running([]) as other:
        for hosts in ([], [other.host], ["127.0.0.10"]):
            assert failure(http_lineup(model, remote, hosts)) == "not_allowed"
        disguised = Arm(name="arm", algorithm="http", url=f"http://{other.host}@{remote.host}/")
        with pytest.raises(SerendipError, match=f"'arm' is not ready.*not allowed the host {remote.host}"):
            prepare_arms(model, [disguised], Sources(allowed_hosts=[other.host]))
    assert remote.questions == []
    assert len(http_lineup(model, remote, ["127.0.0.1"]).recommend("arm", model.history())) == 2


@pytest.mark.parametrize(
    ("mood", "reason"),
    [
        ("raises", "error"),
        ("exits", "error"),
        ("unknown", "unknown_item"),
        ("repeats", "already_clicked"),
        ("numbers", "bad_reply"),
        ("one id", "bad_reply"),
        ("untrainable", "unavailable"),
    ],
)
def test_a_plugin_that_misbehaves_fails_with_its_reason(model, plugins, mood, reason):
    assert failure(Lineup(model, [moody(mood)])) == reason


def test_a_plugin_that_hangs_holds_a_limited_number_of_threads(model, plugins, monkeypatch):
    monkeypatch.setattr(outside, "MAX_CALLS_IN_FLIGHT", 2)
    lineup = Lineup(model, [moody("hangs", 0.05)])
    try:
        assert failure(lineup) == "timeout"
        with pytest.raises(ArmError, match="2 earlier calls"):
            lineup.recommend("arm", model.history())
    finally:
        moody_plugin.RELEASE.set()


def test_a_plugin_with_nothing_to_say_makes_the_person_ineligible(model, plugins):
    assert not Lineup(model, [moody("nothing")]).can_serve(model.history(picks=["1"]))


def test_a_plugin_is_trained_once_and_kept_with_the_model(model, plugins):
    prepare_arms(model, [moody("fine")])
    folder = next(
        path.parent for path in model.folder.glob("plugins/*/arm.json") if "fine" in path.read_text()
    )
    (folder / "items.json").write_text('["42"]')

    assert Lineup(model, [moody("fine")]).recommend("arm", model.history())[0].item_id == "42"
    assert {"als", "moody"} <= set(installed_plugins())


@pytest.mark.parametrize(
    ("arm", "message"),
    [
        (moody("untrainable"), "failed to train: ValueError: too few clicks"),
        (Arm(name="arm", algorithm="plugin", plugin="absent"), "not installed .installed: als, moody"),
        (Arm(name="arm", algorithm="plugin", plugin="moody", options={"size": 1}), "failed to start.*size"),
        (Arm(name="arm", algorithm="file", file="absent"), "files of 'absent' are missing"),
    ],
)
def test_preparing_names_what_is_wrong(model, plugins, tmp_path, arm, message):
    with pytest.raises(SerendipError, match=message):
        prepare_arms(model, [arm], Sources(tmp_path.joinpath))
    assert not list(model.folder.glob("plugins/.*"))


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ({}, ["3", "4"]),
        ({"rank": ["10", "1", "2", "3", "9"]}, ["4", "5"]),
        ({"score": [1, 9, 8, 2, 3]}, ["5", "4"]),
    ],
)
def test_a_file_gives_its_users_their_list_without_unusable_items(model, tmp_path, order, expected):
    table = pa.table({"user_id": ["007"] * 5, "item_id": ["3", "gone", "1", "4", "5"], **order})
    assert store_precomputed(table, tmp_path / "lists")["rows"] == 5
    lineup = Lineup(model, [Arm(name="arm", algorithm="file", file="lists")], 2, Sources(tmp_path.joinpath))

    assert [pick.item_id for pick in lineup.recommend("arm", model.history("007", picks=["1"]))] == expected
    assert not lineup.can_serve(model.history("7", picks=["1"]))
    assert not lineup.can_serve(model.history(picks=["1"]))
    assert not lineup.serves_visitors


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"item_id": ["1"]}, "no column 'user_id'"),
        ({"user_id": ["u", None], "item_id": ["1", "2"]}, "lacks its user"),
        ({"user_id": ["u"], "item_id": ["1"], "rank": ["first"]}, "'rank' must hold numbers"),
        ({"user_id": ["u", "u"], "item_id": ["1", "2"], "score": [1, None]}, "Recommendation 2 has no score"),
    ],
)
def test_a_bad_file_is_refused_and_leaves_nothing(tmp_path, columns, message):
    with pytest.raises(SerendipError, match=message):
        store_precomputed(pa.table(columns), tmp_path / "lists")
    assert not list(tmp_path.iterdir())


def test_the_manuals_plugin_runs_as_written(model, plugins):
    code = (ROOT / "docs" / "own-algorithms.md").read_text().split("```python\n")[1].split("```")[0]
    (plugins[0] / "my_package.py").write_text(code)
    with next(plugins[0].glob("*/entry_points.txt")).open("a") as points:
        points.write("newest = my_package:Newest\n")
    importlib.invalidate_caches()
    arm = Arm(name="arm", algorithm="plugin", plugin="newest", options={"keep": 500})

    picks = Lineup(model, [arm]).recommend("arm", model.history())

    assert picks[0].item_id == model.items[model.log.user_items[model.log.user_times.argmax()]]
