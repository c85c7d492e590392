"""What nbval cannot see: each lab at the ends of its controls, and whether its goal can be met."""

import pkgutil
import re
from functools import cache
from importlib import import_module
from io import BytesIO
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import course_lib.labs
from course_lib.display.picture import pixels
from course_lib.display.style import WIDTH
from tests.homework.figures import driven_by_references

BUILDERS = {
    f"{module.name}.{name}": driven_by_references(module.name, builder)
    for module in pkgutil.iter_modules(course_lib.labs.__path__)
    for name, builder in vars(import_module(f"course_lib.labs.{module.name}")).items()
    if name.endswith("_lab")
}


def test_the_sweep_finds_every_lab():
    sources = [path.read_text("utf-8") for path in Path(*course_lib.labs.__path__).rglob("*.py")]
    assert 0 < len(BUILDERS) == len(re.findall(r"^def \w+_lab\(", "".join(sources), re.MULTILINE))


@cache
def built(name):
    lab = BUILDERS[name]()
    return lab, positions(lab)


def positions(lab):
    return [control.index for control in lab.controls.values()]


def go_to(lab, indices):
    for control, index in zip(lab.controls.values(), indices, strict=True):
        control.index = index


@pytest.fixture(params=BUILDERS)
def lab(request):
    lab, defaults = built(request.param)
    go_to(lab, defaults)
    return lab


def values_of(control):
    return [option[1] if isinstance(option, tuple) else option for option in control.options]


def test_every_corner_draws_with_a_caption_that_fits(lab):
    for corner in product(*((0, len(c.options) - 1) for c in lab.controls.values())):
        go_to(lab, corner)
        box = lab.caption.get_window_extent()
        assert 0 <= box.x0 < box.x1 <= WIDTH, lab.reading.caption
        assert "nan" not in lab.reading.caption.split()


def test_every_position_of_every_control_reads_and_each_control_moves_the_picture(lab):
    defaults = {name: control.value for name, control in lab.controls.items()}
    for name, control in lab.controls.items():
        with np.errstate(all="ignore"):
            assert all(lab.draw(**defaults | {name: value}).caption for value in values_of(control))
        pictures, default = set(), control.index
        for index in (0, len(control.options) - 1, default):
            control.index = index
            pictures.add(np.asarray(pixels(lab.figure))[40:].tobytes())  # below the caption
        assert len(pictures) > 1, name


def test_the_goal_is_not_met_at_first_but_can_be(lab):
    assert "Goal:" in lab.banner.value and "Goal met" not in lab.banner.value
    values = [values_of(control) for control in lab.controls.values()]
    settings = list(product(*(range(len(options)) for options in values)))
    for setting in np.random.default_rng(0).permutation(settings).tolist():
        chosen = {
            name: options[i] for name, options, i in zip(lab.controls, values, setting, strict=True)
        }
        with np.errstate(all="ignore"):
            if lab.draw(**chosen).solved:
                break
    go_to(lab, setting)
    assert "Goal met" in lab.banner.value


def test_a_picture_depends_only_on_where_the_controls_are(lab):
    before, defaults = lab.image.value, positions(lab)
    go_to(lab, [len(control.options) - 1 for control in lab.controls.values()])
    go_to(lab, defaults)
    assert lab.image.value == before


def test_repainting_the_moving_parts_is_as_good_as_drawing_everything(lab):
    go_to(lab, [len(control.options) // 3 for control in lab.controls.values()])
    quick = np.asarray(pixels(lab.figure), dtype=float)
    file = BytesIO()
    lab.figure.savefig(file, format="png")
    lab.refresh()
    full = np.asarray(Image.open(file).convert("RGB"), dtype=float)
    differs = abs(quick - full).max(axis=-1) > 60
    assert (
        np.mean(differs[40:]) < 0.003
    )  # savefig omits the caption, and may stack overlaps otherwise
