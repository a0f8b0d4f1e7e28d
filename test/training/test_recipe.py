import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from training.degrade import check_steps
from training.distil import plan
from training.recipe import Recipe, load_recipe, recipe_names
from training.run import first_stage, new_network
from uw_enhance_ros import EnhanceError
from uw_enhance_ros.pipeline.catalog import shipped_weights
from uw_enhance_ros.pipeline.weights import read_card


@pytest.mark.parametrize("name", recipe_names())
def test_every_recipe_builds_its_network_and_never_names_test_data(name):
    recipe = load_recipe(name)
    first = first_stage(recipe) if recipe.pretraining else recipe
    with torch.device("cpu" if recipe.start else "meta"):
        network = new_network(first)
    assert network.restores or network.corrects
    for source in [*recipe.sources.values(), *recipe.validation.values()]:
        check_steps(source.degrade | source.overlay)
        assert "test" not in f"{source.input} {source.target}".lower()


@pytest.mark.parametrize("name", shipped_weights())
def test_shipped_weights_came_from_the_committed_recipe(name):
    recipe = load_recipe(name)
    ran = Recipe(**{key: value for key, value in read_card(name).recipe.items() if key != "processes"})
    for key in ("network", "sources", "sampling", "loss", "optimiser", "batch", "steps"):
        assert getattr(ran, key) == getattr(recipe, key)


def test_the_paper_student_has_the_papers_stages(tmp_path):
    stages = plan(load_recipe("paper/student"), tmp_path)
    assert list(stages)[4:] == ["hints", "student"]
    for teacher in list(stages.values())[:4]:
        assert len(teacher.sources) == 1 and teacher.loss.model_dump(exclude_defaults=True) == {"l1": 1}
    assert stages["student"].loss.model_dump(exclude_defaults=True) == {"l1": 1, "perceptual": 0.5}
    assert [source.share for source in stages["student"].sources.values()] == [1] * 4


def test_the_stages_share_the_given_minutes(tmp_path):
    stages = plan(load_recipe("student", ["minutes=100"]), tmp_path)
    assert sum(stage.minutes for stage in stages.values()) == pytest.approx(100)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_recipe_reads_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "mine.yaml").write_bytes("extends: dembff\r\noptimiser: {rate: 1e-4}\r\n".encode(encoding))
    recipe = load_recipe(str(tmp_path / "mine.yaml"))
    assert (recipe.name, recipe.optimiser.rate, recipe.optimiser.name) == ("mine", 1e-4, "muon")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("extends: dembff\nbacth: 4", "bacth"),
        ("extends: dembff\nsteps: 0", "steps"),
        ("extends: dembff\nsteps: 5\nsteps: 6", "duplicate key"),
        ("extends: mine.yaml", "extends itself"),
        ("extends: nothing", "unknown recipe"),
        ("a: [", "not valid YAML"),
        ("", "key: value"),
    ],
)
def test_a_bad_recipe_names_its_fault(tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(EnhanceError, match=cause):
        load_recipe(str(tmp_path / "mine.yaml"))


@given(st.sampled_from(["steps=", "loss=", "sources.pairs=", "sampling.zoom=", ""]), st.text(max_size=12))
def test_any_setting_gives_a_recipe_or_one_clear_error(key, text):
    try:
        assert load_recipe("finetune", [key + text]).steps > 0
    except EnhanceError as error:
        assert "\n" not in str(error)
