"""What was read of a scene, on only some of its frames."""

from dataclasses import replace

from .model import Head, Shot, Subject


def shot_during(shot: Shot, rows: slice) -> Shot:
    """Goals and pins are left for the caller to replace, and volumes are left out."""
    lens = shot.lens
    return replace(
        shot,
        first_frame=shot.first_frame + rows.start,
        subjects=tuple(subject_during(subject, rows) for subject in shot.subjects),
        bystanders=tuple(head_during(head, rows) for head in shot.bystanders),
        lens=replace(lens, **{name: getattr(lens, name)[rows] for name in ("zoom", "centre", "near", "far")}),
        limits=replace(shot.limits, fences=()),
    )


def subject_during(subject: Subject, rows: slice) -> Subject:
    return replace(
        subject,
        **{name: getattr(subject, name)[rows] for name in ("points", "outline", "axes", "present")},
        anchor=None if subject.anchor is None else subject.anchor[rows],
        head=subject.head and head_during(subject.head, rows),
    )


def head_during(head: Head, rows: slice) -> Head:
    return replace(head, centre=head.centre[rows], front=head.front[rows], present=head.present[rows])
