"""Scripts and files that were written against a release keep working."""

from support.public_surface import present_lines, recorded_lines


def test_nothing_that_was_released_has_disappeared():
    assert sorted(recorded_lines() - present_lines()) == []


def test_the_record_covers_every_kind_of_surface():
    assert {line.split()[0] for line in recorded_lines()} == {"api", "operator", "stored", "command"}
