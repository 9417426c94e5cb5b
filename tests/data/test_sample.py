import csv
from pathlib import Path

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from data import prepare

SAMPLE = Path(prepare.__file__).parent / "sample"


def read(part):
    with (SAMPLE / part).open(encoding="utf-8", newline="") as file:
        return [prepare.Message(**record) for record in csv.DictReader(file)]


def labelled(part):
    messages = read(part)
    return [m.message for m in messages], [m.aid_related for m in messages]


def test_the_sample_has_the_columns_of_the_real_data_and_no_repeats():
    messages = [message for part in prepare.SHARES for message in read(part)]
    assert len(prepare.clean(messages)) == len(messages) >= 640


@pytest.mark.parametrize("part", prepare.SHARES)
def test_every_part_has_both_genres_originals_and_a_long_message(part):
    messages = read(part)
    assert {m.genre for m in messages} == {"direct", "news"}
    assert {m.aid_related for m in messages if m.original} == {"0", "1"}
    assert max(len(m.message) for m in messages) > 1000


@pytest.mark.parametrize("model", [LogisticRegression, MultinomialNB])
@pytest.mark.parametrize("part", ["public/dev.csv", "hidden/test.csv"])
def test_the_sample_can_be_learnt_but_not_perfectly(model, part):
    pipeline = make_pipeline(CountVectorizer(), model()).fit(*labelled("public/train.csv"))
    assert 0.75 <= pipeline.score(*labelled(part)) <= 0.9
