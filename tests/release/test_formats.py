"""The published schemas and conformance vectors are those of the code."""

import json

import pytest
import write_formats as tool
from support.project import ROOT
from write_vectors import Vectors, expected_views

from camon_addon.core.records import decode, fields_of
from camon_addon.levels.level_file import read_level


@pytest.mark.parametrize("name", tool.SCHEMAS)
def test_the_schema_is_current_and_its_page_names_every_key(name):
    text = (tool.FORMATS / f"{name}.schema.json").read_text()
    assert text == tool.schema_text(name)
    keys = {
        *fields_of(tool.SCHEMAS[name][0]),
        *(key for part in json.loads(text)["$defs"].values() for key in part["properties"]),
    }
    pages = "".join(path.read_text() for path in (ROOT / "docs").glob("*-file.md"))
    assert [key for key in sorted(keys) if f"`{key}`" not in pages] == []


@pytest.mark.parametrize("name", ["forward", "back", "orbit"])
def test_the_director_gives_the_conformance_vectors(name):
    vectors = decode(Vectors, json.loads((tool.FORMATS / f"vectors.{name}.json").read_text()))
    views = expected_views(
        read_level(tool.FORMATS / vectors.level_file)[0], vectors.aspect, vectors.steps, vectors.walls
    )
    for view, expected in zip(views, vectors.expected, strict=True):
        assert (view.camera, view.is_cut, view.orthographic) == (
            expected.camera,
            expected.is_cut,
            expected.orthographic,
        )
        numbers = [(*v.position, *v.forward, *v.up, v.vertical_fov, v.ortho_height) for v in (view, expected)]
        assert numbers[0] == pytest.approx(numbers[1], abs=3e-4)
