import pytest

from mlm_clwe.errors import ClweError
from mlm_clwe.io.yaml import dump_yaml
from mlm_clwe.mapping.recipe import load_recipe
from mlm_clwe.mapping.settings import RECIPES


@pytest.mark.parametrize("name", RECIPES)
def test_a_saved_recipe_reads_back_the_same(name, tmp_path):
    content, path = load_recipe(name).to_dict(), tmp_path / "saved.yaml"
    path.write_text(dump_yaml(content))
    assert load_recipe(path).to_dict() == content


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("gromov-wasserstein", "words entropy rounds"),
        ("sinkhorn", "words entropy back_translation batch steps rate"),
        (
            "wasserstein-procrustes",
            "words convex_words convex_rounds convex_entropy entropy batch steps rate",
        ),
    ],
)
def test_the_options_that_the_first_release_saved_are_still_known(method, options):
    assert load_recipe({"seed": {"method": method} | dict.fromkeys(options.split(), 1)})


def test_options_add_to_a_stage_unless_its_method_changes(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("extends: smith\nsolver: {whiten: true}\nself_learning: {tolerance: 1e-3}\n")
    recipe = load_recipe(path, {"self_learning.words": 50})
    assert recipe.solver.keywords["share"] == 0.9 and recipe.solver.keywords["whiten"]
    assert (recipe.self_learning.words, recipe.self_learning.tolerance) == (50, 0.001)
    assert load_recipe(path, {"solver": "cca"}).to_dict()["solver"] == {
        "method": "cca",
        "share": 0.8,
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("seed: magic", "seed: there is no method 'magic'; choose from dictionary"),
        ("seeds: icp", "there is no stage 'seeds'"),
        ("seed: {method: icp, axis: 3}", "no option 'axis'; did you mean axes"),
        ("seed: {method: icp, words: many}", "words must be a valid integer"),
        ("seed: {method: adversarial, steps: 0}", "steps must be greater than 0"),
        ("solver: {method: geomm, ridge: -1}", "ridge must be greater than or equal to 0"),
        ("self_learning: {keep: 2}", "keep must be less than or equal to 1"),
        ("self_learning: true", "expected a mapping"),
        ("normalise: [unit, center]", "no step 'center'"),
        ("restarts: 0", "restarts must be greater than 0"),
        ("extends: mine", "no recipe 'mine'"),
        ("solver: profiles", "set vectors.model to counts"),
        ("extends: coocmap\nself_learning: {first_axes: 9}", "set self_learning.first_axes to 0"),
        ("- seed", "expected the stages"),
        ("seed: !!python/object/apply:os.getcwd []", "line 1: not valid YAML"),
    ],
)
def test_a_faulty_recipe_is_named_with_its_fault(tmp_path, content, message):
    path = tmp_path / "mine.yaml"
    path.write_text(content)
    with pytest.raises(ClweError, match=f"mine.yaml.*{message}"):
        load_recipe(path)


def test_an_unknown_name_lists_the_recipes():
    with pytest.raises(ClweError, match="no recipe 'vecmp'; choose from .*vecmap"):
        load_recipe("vecmp")
