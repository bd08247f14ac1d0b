import pytest

from mlm_clwe.errors import ClweError
from mlm_clwe.io.lexicon import read_lexicon
from mlm_clwe.text.policy import TextPolicy

LIFT = """<?xml version="1.0" encoding="{encoding}"?>
<lift version="0.13" producer="SIL.FLEx">
<entry><lexical-unit><form lang="swh-fonipa"><text>mbwaa</text></form>
  <form lang="swh"><text>mbwa</text></form></lexical-unit>
  <sense><gloss lang="fr"><text>chien</text></gloss>
    <gloss lang="en"><text>dog; <span lang="en">ho</span>und</text></gloss>
    <definition><form lang="en"><text>pet</text></form></definition></sense></entry>
<entry><lexical-unit><form lang="swh"><text>pend</text></form></lexical-unit>
  <citation><form lang="swh"><text>penda</text></form></citation>
  <sense><definition><form lang="en"><text>love</text></form></definition>
    <subsense><gloss lang="en"><text>care_for</text></gloss></subsense></sense></entry>
<entry dateDeleted="2020-01-01"><lexical-unit><form lang="swh"><text>paka</text></form>
  </lexical-unit><sense><gloss lang="en"><text>dog</text></gloss></sense></entry>
<entry><lexical-unit><form lang="swh"><text>ni</text></form></lexical-unit>
  <trait name="morph-type" value="suffix"/>
  <sense><gloss lang="en"><text>in</text></gloss></sense></entry>
<entry><lexical-unit><form lang="swh"><text>kunguru</text></form></lexical-unit>
  <sense><definition><form lang="en"><text>a large, black bird</text></form></definition></sense>
</entry></lift>
"""
TOOLBOX = r"""\_sh v3.0  400  MDF 4.0

\lx mbwa
\gn chien
\ge dog;
 hound
\de pet
\xv mbwa anabweka

\lx pend
\lc penda
\sn 1
\de love
\sn 2
\ge care_for
\se kunguru
\de a large, black bird

\lx paka
\ge
"""
PAIRS = (
    ("dog", "mbwa"),
    ("hound", "mbwa"),
    ("love", "penda"),
    ("care for", "penda"),
    ("a large black bird", "kunguru"),
)


def sides():
    return [(["dog", "love"], TextPolicy()), (["mbwa", "penda"], TextPolicy())]


@pytest.fixture
def read(tmp_path):
    def read_text(name, text, encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.replace("{encoding}", encoding).encode(encoding))
        return read_lexicon(tmp_path / name, **options)

    return read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_tags_of_lift_choose_the_languages_and_their_order(read, encoding):
    assert read("a.lift", LIFT, encoding, languages=("en", "sw")).pairs == PAIRS
    assert read("a.lift", LIFT, encoding, languages=("sw", "fr")).pairs == (("mbwa", "chien"),)


def test_a_lexicon_of_other_languages_is_refused(read):
    with pytest.raises(ClweError, match="does not pair de and sw.*'swh'.*'en', 'fr'"):
        read("a.lift", LIFT, languages=("de", "sw"))


def test_the_vocabularies_decide_where_the_tags_do_not(read):
    text = LIFT.replace('"swh', '"qaa').replace('"en"', '"qab"')
    assert read("a.lift", text, languages=("en", "sw"), sides=sides).pairs == PAIRS


@pytest.mark.parametrize("name", ["a.sfm", "lexicon.db", "Dictionary.txt"])
def test_toolbox_is_read_under_any_name(read, name):
    text = "\ufeff" + TOOLBOX.replace("\n", "\r\n")
    assert read(name, text, languages=("en", "sw"), sides=sides).pairs == PAIRS
    assert read(name, text).reversed().pairs == PAIRS


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.lift", '\n<!DOCTYPE lift [<!ENTITY a "b">]><lift>&a;</lift>', "line 2: a DOCTYPE"),
        ("a.lift", "<lift>\n<entry>\n</lift>", "line 3: not valid XML: mismatched tag"),
        ("a.lift", '<?xml version="1.0" encoding="none"?><lift/>', "unknown encoding"),
        ("a.xml", "<tei/>", "expected <lift>, not <tei>"),
        ("a.lift", "<lift><entry/></lift>", "no entry with a gloss"),
        ("a.sfm", "\\id GEN\n\\v 1 In the beginning", r"no record starts with \\lx"),
        ("a.json", '[{"source": "dog"}]', "JSON is not read"),
    ],
)
def test_a_bad_file_names_its_cause(read, name, text, message):
    with pytest.raises(ClweError, match=message):
        read(name, text)
