"""What sets each cluster apart: its columns and its words."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

import tepui
from helpers import blobs, few, groups, shared

TOPICS = {
    "English": (
        ["how do I {} today", "please help me {}", "can I {} now?", "I want to {}, thanks"],
        ["reset my password", "order a new card", "learn C++"],
        ["reset my password", "order a new card", "learn c++"],
    ),
    "Russian": (
        ["Как мне {} сегодня", "Помогите мне {}", "Можно {} сейчас?"],
        ["сбросить пароль", "заказать карту", "закрыть счёт"],
        ["сбросить пароль", "заказать карту", "закрыть счёт"],
    ),
    "Chinese": (
        ["我今天想{}", "请帮我{}吧", "现在可以{}吗", "怎么{}呢"],
        ["重置密码", "申请新卡", "关闭账户"],
        ["重置密码", "申请新卡", "关闭账户"],
    ),
    "Japanese": (
        ["今日は{}です", "すぐ{}をお願い", "どうして{}なの"],
        ["パスワード変更", "口座解約", "海外送金"],
        ["パスワード変更", "口座解約", "海外送金"],
    ),
    "Thai": (
        ["วันนี้{}ครับ", "ช่วย{}หน่อย", "อยาก{}ค่ะ"],
        ["โอนเงิน", "เปิดบัญชี", "ลืมรหัส"],
        ["โอนเงิน", "เปิดบัญชี", "ลืมรหัส"],
    ),
}


@pytest.fixture
def table(rng):
    """Blobs of 120, 80 and 40 rows. `tenure` and `contract` go with the first, and `ssn` with the second."""
    blob = groups(120, 80, 40)
    points = np.take([(0, 0), (9, 0), (0, 9)], blob, axis=0) + rng.normal(0, 0.4, (240, 2))
    return pd.DataFrame(points, columns=["x", "y"]).assign(
        contract=np.where(rng.random(240) < np.where(blob == 0, 0.9, 0.1), "Two year", "Monthly"),
        shoe=rng.choice(["left", "right"], 240),
        ssn=np.where(blob == 1, "secret", "other"),
    )


def test_columns_are_compared_in_their_own_units(table):
    result = tepui.cluster(table, ignore="ssn", assign_noise=True)
    lines, inside = result.describe(), result.table["cluster"] == 0
    assert lines["rows"].tolist() == [120, 80, 40]
    assert_allclose(lines["share"], [0.5, 0.333, 0.167])
    shares = [100 * (table["contract"][rows] == "Two year").mean() for rows in (inside, ~inside)]
    assert "contract Two year {:.0f}% against {:.0f}%".format(*shares) in lines["differences"][0]
    assert f"x {table['x'][~inside & (table['x'] > 5)].mean():.1f} against" in lines["differences"][1]
    assert lines["name"][2].startswith("high y")
    assert not lines["differences"].str.contains("shoe|ssn|secret").any()
    assert re.search(r"1: +80 rows.* x 9\.\d against", repr(result))


def test_typical_rows_are_central_and_touching_clusters_are_less_distinct(rng):
    rows = np.vstack(
        [blobs([(50, 50)], 300), rng.uniform(0, [2, 1], (200, 2)), rng.uniform([0, 1.2], [2, 2.2], (180, 2))]
    )
    result = tepui.cluster(rows, min_cluster_size=100, min_samples=4, cluster_selection_method="leaf")
    lines = result.describe()
    assert lines["distinctness"][0] == 1 > lines["distinctness"][1:].max()
    for cluster, typical in enumerate(lines["typical_rows"]):
        members = rows[result.table["cluster"] == cluster]
        assert (
            cdist(rows[typical], members).sum(axis=1) < np.median(cdist(members, members).sum(axis=1))
        ).all()


def test_every_layer_is_described_with_its_parents_and_classes():
    rows = blobs([(0, 0), (3, 0), (40, 0), (43, 0), (0, 40), (3, 40)], 60, 0.3)
    labels = few(360, {0: "a", 1: "a", 2: "b", 130: "c", 70: "d"}, None)
    result = tepui.cluster(rows, layers=True, labels=labels)
    lines = result.describe()
    assert lines["layer"].max() > 1
    for line in lines.itertuples():
        own = result.table[result.table[f"layer_{line.layer}"] == line.cluster]
        assert len(own) == line.rows
        assert set(line.typical_rows) <= set(own.index)
        if line.layer < lines["layer"].max():
            assert set(own[f"layer_{line.layer + 1}"]) == {line.parent}
    for line in lines.dropna(subset="class").to_dict("records"):
        known = pd.Series(labels)[result.table[f"layer_{line['layer']}"] == line["cluster"]].dropna()
        assert line["class_share"] == pytest.approx((known == line["class"]).mean(), abs=1e-3)
    assert lines["class_share"].min() < 1


@pytest.mark.parametrize("language", TOPICS)
def test_words_name_the_clusters_in_any_language(language, rng):
    frames, subjects, names = TOPICS[language]
    topic = groups(70, 60, 50)
    texts = [str(rng.choice(frames)).format(subjects[own]) for own in topic]
    points = np.take([(0, 0), (9, 0), (0, 9)], topic, axis=0) + rng.normal(0, 0.4, (180, 2))
    result = tepui.cluster(points, text=texts, assign_noise=True)
    lines = result.describe()
    for name, expected in zip(lines["name"], names, strict=True):
        assert name.split(", ")[0] in expected
        assert len(name.split(", ")[0]) > len(expected) / 2
    assert result.table["cluster_name"].tolist() == lines["name"][topic].tolist()
    assert all(subject in example for subject, example in zip(subjects, lines["example"], strict=True))


def test_names_of_real_topics_hold_their_words():
    questions = pd.read_csv(shared("data/text/stackoverflow20k.csv"))[::4]
    points = questions[["y"]] * [10] + np.random.default_rng(0).normal(0, 0.1, (len(questions), 1))
    lines = tepui.cluster(
        points.assign(text=questions["text"], tag=questions["label"]), text="text", method="dbscan", eps=1
    ).describe()
    tags = questions["label"][[rows[0] for rows in lines["typical_rows"]]]
    named = [
        re.sub(r"\W", "", tag.lower())[:4] in re.sub(r"\W", "", name)
        for tag, name in zip(tags, lines["name"], strict=True)
    ]
    assert sum(named) >= 18


def test_the_description_ignores_the_order_of_rows(table, rng):
    table["text"] = [
        " ".join(rng.choice(list("abcdefgh"), 3)).replace(" ", "x ") + kind for kind in table["contract"]
    ]
    lines = [
        tepui.cluster(own, text="text").describe() for own in (table, table.sample(frac=1, random_state=0))
    ]
    pd.testing.assert_frame_equal(*lines)


def test_estimators_describe_their_clusters(table):
    X = table[["x", "y"]]
    model = tepui.GuidedHDBSCAN(20).fit(X, few(240, {0: "old", 130: "new"}, None))
    assert model.describe()["name"].tolist()[:2] == ["old", "new"]
    assert "Two year" in model.describe(table)["differences"][0]
    assert model.describe(text=list(table["ssn"]))["name"][1] == "secret"
    assert tepui.DensityPeaks(3).fit(X).describe(table, text="ssn")["rows"].tolist() == [120, 80, 40]
    with pytest.raises(ValueError, match="240 rows, but the table has 100"):
        model.describe(table[:100])


def test_text_stays_text_in_files_pages_and_notebooks(table, tmp_path):
    evil = "<img src=x onerror=alert(1)><!--script--></table>"
    table = table.rename(columns={"contract": "=1+1"}).assign(
        ssn=lambda own: own["ssn"].replace("secret", evil)
    )
    result = tepui.cluster(
        table.assign(text="=cmd|" + table["ssn"]),
        text="text",
        describe=tmp_path / "lines.csv",
        report=tmp_path / "page.html",
    )
    written = pd.read_csv(tmp_path / "lines.csv", dtype=str).fillna("")
    assert written["example"].str.startswith("'=cmd").all()
    assert not written.map(lambda cell: cell.startswith("=")).any(axis=None)
    for page in [result._repr_html_(), (tmp_path / "page.html").read_text()]:
        assert "&lt;img src=x" in page
        assert "<img src=x" not in page


def test_the_description_cannot_overwrite_another_file(table, tmp_path):
    table.to_csv(path := tmp_path / "rows.csv")
    for options in [{"describe": path}, {"describe": tmp_path / "a.csv", "output": tmp_path / "a.csv"}]:
        with pytest.raises(ValueError, match="would overwrite"):
            tepui.cluster(path, **options)
    with pytest.raises(ValueError, match="only for latitudes and longitudes"):
        tepui.cluster(path, describe=tmp_path / "map.geojson")
