import pytest

from mlm_clwe.errors import ClweError
from mlm_clwe.io.yaml import parse_yaml


def test_language_codes_stay_text_and_exponents_are_numbers():
    found = parse_yaml("{no: 1e-3, on: true, to: yes}", "file")
    assert found == {"no": 0.001, "on": True, "to": "yes"}


def test_a_repeated_key_is_refused_but_a_merged_one_may_be_overridden():
    with pytest.raises(ClweError, match="file, line 3: .*'model' is given twice"):
        parse_yaml("model: {layers: 2}\nseed: 1\nmodel: {dropout: 0}", "file")
    assert parse_yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, x: 3}", "file")["b"] == {"x": 3, "y": 2}
