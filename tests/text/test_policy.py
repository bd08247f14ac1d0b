import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlm_clwe.errors import ClweError
from mlm_clwe.text.policy import TextPolicy

# Characters that interact under case mapping and composition, among any others.
awkward_text = st.text(
    st.sampled_from("IİiıJΣσςa'-. \t\xad\u0301\u0307\u030c\u0323\u0345\u200b\u200d語ー")
    | st.characters()
)
policies = st.builds(
    TextPolicy,
    language=st.sampled_from(["en", "tr"]),
    letters=st.sampled_from(["", "'-", "]^\\"]),
    pretokenised=st.booleans(),
    split_han=st.booleans(),
    separators=st.sampled_from(["", "."]),
    apostrophes=st.sampled_from(["", "inside", "inside start end"]),
)


@pytest.mark.parametrize(
    "word",
    ["हिन्दी", "ọ̀rọ̀", "ශ්\u200dරී", "می\u200cخواهم", "مَكْتَبَة", "kʷʰa⁵⁵", "hawaiʻi", "straße", "ﬁn"],
)
def test_a_word_stays_whole_and_unchanged(word):
    assert TextPolicy().tokenise(f"({word}).") == ["(", word, ")", "."]


@pytest.mark.parametrize(
    ("policy", "text", "expected"),
    [
        (TextPolicy("fr"), "L'homme, peut-être", "l ' homme , peut - être"),
        (TextPolicy("fr"), unicodedata.normalize("NFD", "ÉTÉ\xa0!"), "été !"),
        (TextPolicy("tr"), "IŞIK İstanbul", "ışık istanbul"),
        (TextPolicy("tr"), "ILIK", "ılık"),
        (TextPolicy("az-Latn"), "I\u0307KI", "ikı"),
        (TextPolicy("azj_Latn"), "İŞIQ", "işıq"),
        (TextPolicy("om", apostrophes="inside"), "‘Ta’e’ ka'u", "' ta'e ' ka'u"),
        (TextPolicy("en"), "İSTANBUL i\u0307zmir", "istanbul izmir"),
        (TextPolicy("tli", letters="'."), "X’úx' yéi.át, tsú", "x'úx' yéi.át , tsú"),
        (TextPolicy("sw", pretokenised=True), "Ni-ku-penda =ka", "ni-ku-penda =ka"),
        (TextPolicy("de"), "Zu\xadsam\xadmen\u200f ❤\ufe0fda", "zusammen ❤ da"),
        (TextPolicy("km"), "ខ្ញុំ\u200bទៅ", "ខ្ញុំ ទៅ"),
        (TextPolicy("en", split_han=True), "the 少林寺temple", "the 少 林 寺 temple"),
        (TextPolicy("zh"), "少林寺 很 大", "少林寺 很 大"),
    ],
)
def test_tokens(policy, text, expected):
    assert policy.tokenise(text) == expected.split(" ")


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(policies, awkward_text)
def test_the_policy_is_idempotent(policy, text):
    normalised = policy.normalise(text)
    assert policy.normalise(normalised) == normalised
    assert unicodedata.is_normalized("NFC", normalised)
    words = policy.tokenise(text)
    assert all(word.split() == [word] for word in words)
    assert policy.tokenise(" ".join(words)) == words


def test_a_stored_policy_reads_back():
    policy = TextPolicy("haw", letters="'", split_han=True)
    assert TextPolicy.from_dict(policy.to_dict()) == policy


def test_a_policy_of_format_1_keeps_its_casing():
    assert TextPolicy.from_dict({"language": "azj_Latn"}).normalise("IRAQ") == "iraq"
    assert TextPolicy.from_dict(TextPolicy("azj_Latn").to_dict()).normalise("IRAQ") == "ıraq"


@pytest.mark.parametrize("stored", [[], {"letters": 3}, {"colour": "red"}, {"colour": None}])
def test_a_damaged_policy_is_refused(stored):
    with pytest.raises(ClweError, match="damaged"):
        TextPolicy.from_dict(stored)
