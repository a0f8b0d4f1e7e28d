"""Files that belong beside a picture or a video, and are found by sharing its name."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from uw_enhance_ros.convert.job import Job
from uw_enhance_ros.media.output import staged

SUBTITLES = {".ass", ".ssa", ".srt", ".vtt", ".sub", ".idx"}  # which is how ground stations log telemetry
LOGS = {".csv", ".json", ".gpx", ".kml", ".txt", ".log", ".tlog", ".pts", ".xml", ".xmp", ".yaml", ".yml"}
GEOREFERENCES = {".tfw", ".tifw", ".jgw", ".jpgw", ".pgw", ".pngw", ".wld", ".prj"}


def find_sidecars(source: Path, output: Path) -> dict[Path, Path]:
    """Each one, such as dive.ass, dive.en.srt or dive.mkv.json, with its place beside the output."""
    places = {}
    for path in sorted(source.parent.iterdir()):
        if (
            path.suffix.lower() not in SUBTITLES | LOGS | GEOREFERENCES
            or not path.is_file()
            or path == source
        ):
            continue
        for old, new in (source.name, output.name), (source.stem, output.stem):
            ending = path.name[len(old) :]
            # At most a language stands before the extension: dive.2.srt and dive.enhanced.srt are not dive's.
            word = ending.removesuffix(path.suffix)[1:]
            fits = not word or (
                word.isalpha() and len(word) <= 3 and path.suffix.lower() in SUBTITLES | {".xml"}
            )
            if path.name.startswith(old + ".") and fits:
                places[path] = output.with_name(new + ending)
                break
    return places


def to_copy(job: Job) -> dict[Path, Path]:
    """Those of the job's source that are not in place already, as they are for dive.mkv -> dive.mp4."""
    found = find_sidecars(job.source, job.output)
    return {path: place for path, place in found.items() if not (place.exists() and place.samefile(path))}


@contextmanager
def staged_with_sidecars(job: Job) -> Iterator[Path]:
    """As `staged`, for an output of one file. The sidecars are put in place with it."""
    sidecars = to_copy(job)
    inputs = [*job.other_inputs, *sidecars]
    with ExitStack() as drafts:
        for path, place in sidecars.items():
            draft = drafts.enter_context(staged(place, source=job.source, force=job.force, also=inputs))
            shutil.copyfile(path, draft)
            job.findings.note(f"copied {path.name} to {place.name}")
        yield drafts.enter_context(staged(job.output, source=job.source, force=job.force, also=inputs))
