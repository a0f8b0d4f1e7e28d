"""Writing report.html, summary.json and frames.csv."""

import csv
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import jinja2

from uw_enhance_ros import __version__
from uw_enhance_ros.evaluation.figures import FIGURES, GROUPS
from uw_enhance_ros.evaluation.report import plots
from uw_enhance_ros.evaluation.section import Section
from uw_enhance_ros.media import Findings

HTML, JSON, CSV = "report.html", "summary.json", "frames.csv"

_SCORES = list(dict.fromkeys(figure.score for figure in FIGURES.values() if figure.score != "drift"))
_FORMULA_STARTS = tuple("=+-@\t\r")


def write_report(folder: Path, title: str, sections: Sequence[Section], findings: Findings) -> None:
    _write_frames(folder / CSV, sections)
    summary = {
        "version": __version__,
        "input": title,
        **asdict(findings),
        "cameras": [_summary(section) for section in sections],
    }
    (folder / JSON).write_text(json.dumps(summary, indent=2, allow_nan=False) + "\n")

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template(HTML).render(
        title=title, sections=sections, findings=findings, groups=GROUPS, plots=plots, version=__version__
    )
    (folder / HTML).write_text(page, encoding="utf-8", errors="replace")


def _summary(section: Section) -> dict[str, object]:
    overview = section.scored.overview
    return {
        "name": section.name,
        "sequence": section.scored.excerpt.sequence,
        "frames": section.scored.excerpt.total,
        "frames_scored": len(section.scored.frames),
        "fixed_share": None if overview.fixed is None else float(overview.fixed.mean()),
        "marker_families": overview.marker_families,
        "verdicts": {purpose: asdict(verdict) for purpose, verdict in section.verdicts.items()},
        "methods": {
            method: {key: found._asdict() if found else None for key, found in figures.items()}
            for method, figures in section.figures.items()
        },
        "unavailable": section.unavailable,
    }


def _write_frames(path: Path, sections: Sequence[Section]) -> None:
    with path.open("w", newline="", encoding="utf-8", errors="replace") as file:
        rows = csv.writer(file)
        rows.writerow(["camera", "frame", "name", "stamp", "run", "method", *_SCORES])
        for section in sections:
            for frame in section.scored.frames:
                place = _text(section.name), frame.number, _text(frame.name), f"{frame.stamp:.6f}", frame.run
                for method, scores in frame.scores.items():
                    cells = (f"{scores[key]:.6g}" if key in scores else "" for key in _SCORES)
                    rows.writerow([*place, _text(method), *cells])


def _text(name: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    return f"'{name}" if name.lstrip(" ").startswith(_FORMULA_STARTS) else name
