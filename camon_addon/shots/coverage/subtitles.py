"""Read who speaks when from an SRT, WebVTT or ASS file."""

import importlib.util
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...core.errors import CamOnError, unknown_name
from ...core.files import reading

LARGEST_FILE = 2 * 2**20
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]{1,80})>")
MARKUP = re.compile(r"<[^<>]{0,200}>|\{[^{}]{0,200}\}")
# "Name:", "- NAME (off):" or "[Name]:", but not the colon of a time.
NAMED = re.compile(r"[-–—>\s]{0,8}\[?([^\W\d_][^:：()\[\],!?]{0,60}?)\]?\s*(?:\([^()]{0,60}\))?\s*[:：](?!\d)\s*(.*)")
NO_SPEECH = re.compile(r"[-\s]*(\[[^\]]*\]|\([^)]*\)|[♪♫].*)?")  # as in "[door slams]"
MOST_WORDS = 3  # of a name that is not in the cast: anything longer is a sentence with a colon


class Subtitle(NamedTuple):
    """One character's words. Times are in seconds."""

    speaker: int
    start: float
    end: float
    text: str


def speaker_among(name: str, cast: Sequence[str]) -> int | None:
    """Find a character by name, in any case. "Anna" also finds the only "Anna_rig" or "CH Anna.001"."""
    words = _words(name)
    for fits in (words.__eq__, lambda own: words and set(words) <= set(own)):
        if len(found := [index for index, each in enumerate(cast) if fits(_words(each))]) == 1:
            return found[0]
    return None


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def read_subtitles(path: Path, cast: Sequence[str]) -> list[Subtitle]:
    """Words without a name go on from the speaker before."""
    found: list[Subtitle] = []
    for start, end, actor, text in _cues(path):
        where = f"{path.name!r}, the line at {int(start // 60)}:{start % 60:06.3f}"
        if end < start:
            raise CamOnError(f"{where} ends before it starts. Correct its times.")
        turns: list[tuple[int, str]] = []
        for name, words in _turns(actor, text, cast):
            if name and (speaker := speaker_among(name, cast)) is not None:
                turns.append((speaker, words))
            elif name:
                error = unknown_name("character in the cast", name, cast, f"The cast is {', '.join(cast)}.")
                raise CamOnError(f"{where} ({f'{name}: {words}'[:50]!r}): {error}")
            elif turns:
                turns[-1] = turns[-1][0], f"{turns[-1][1]} {words}".strip()
            elif found:
                turns.append((found[-1].speaker, words))
            else:
                raise CamOnError(f"{where} ({words[:50]!r}) names no speaker. Begin it with a name and a colon.")
        share = (end - start) / max(1, len(turns))
        found += [
            Subtitle(who, start + at * share, start + (at + 1) * share, words) for at, (who, words) in enumerate(turns)
        ]
    if not found:
        raise CamOnError(f"{path.name!r} has no spoken lines. Choose an SRT, WebVTT or ASS file that has some.")
    return found


def _cues(path: Path) -> list[tuple[float, float, str, str]]:
    if importlib.util.find_spec("pysubs2") is None:
        raise CamOnError("Reading subtitles needs pysubs2. Install the zip for your platform, which has it inside.")
    import pysubs2
    from charset_normalizer import from_bytes
    from pysubs2.exceptions import Pysubs2Error

    with reading(path, LARGEST_FILE, "Give the subtitles of this scene alone."):
        text = str(from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=1).best() or "")
    try:
        events = pysubs2.SSAFile.from_file(io.StringIO(text, newline=None), keep_unknown_html_tags=True)
    except (Pysubs2Error, ValueError, LookupError, TypeError, AttributeError) as error:
        raise CamOnError(f"{path.name!r} is no SRT, WebVTT or ASS file, or it is damaged. Export it again.") from error
    if events.format in ("srt", "vtt") and (lost := text.count("-->") - len(events)) > 0:
        raise CamOnError(f"{path.name!r} has {lost} line(s) whose times cannot be read. Write them as 00:01:02,500.")
    return [
        (each.start / 1000, each.end / 1000, each.name, each.text) for each in sorted(events) if not each.is_comment
    ]


def _turns(actor: str, text: str, cast: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield the name, if there is one, and the words of each row of a cue."""
    cue = re.split(r"\\N\s*\\N", text)[0]  # what follows a blank row is a note, or the next cue's label
    for row in re.split(r"\\[Nn]", cue):
        voice, words = VOICE.search(row), " ".join(MARKUP.sub("", row).replace(r"\h", " ").split())
        named = None if voice or actor.strip() else NAMED.fullmatch(words)
        if named and (len(_words(named[1])) <= MOST_WORDS or speaker_among(named[1], cast) is not None):
            yield named[1].strip(), named[2]
        elif not NO_SPEECH.fullmatch(words):
            yield voice[1].strip() if voice else actor.strip(), words.lstrip("- ")
            actor = ""
