"""`uw-enhance models`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from uw_enhance_ros.cli.printing import printable

#: How the usual figures of a card read. Any other is shown under its own name.
_FIGURES = {"input_psnr": "{:.2f} dB in", "psnr": "{:.2f} dB out", "ssim": "SSIM {:.3f}"}


def models(
    names: Annotated[
        list[str] | None, typer.Argument(help="Models, weights files or chains; the shipped models if none.")
    ] = None,
) -> None:
    """Show what each model is, what it learned from and how it scored."""
    from uw_enhance_ros.pipeline.catalog import FORMULAS, WEIGHTS, find_chain, shipped_models

    for model in [model for name in names or shipped_models() for model in find_chain(name)]:
        if model in FORMULAS:
            lines = [f"{model}: {FORMULAS[model]}", "  file      none: it is a formula"]
        else:
            path = Path(model)
            lines = list(_card_lines(path.stem if path.parent == WEIGHTS else path.name, path))
        print(printable("\n".join(lines)), end="\n\n")


def _card_lines(name: str, path: Path) -> Iterator[str]:
    from uw_enhance_ros.pipeline.weights import read_card

    card = read_card(path)
    yield f"{name}: {card.description}"
    yield f"  file      {path} ({path.stat().st_size / 1e6:.2f} MB)"
    if "widths" in card.config:
        yield f"  network   {card.architecture}, widths {card.config['widths']}"
    else:
        yield f"  kind      {card.architecture}"
    if "steps" in card.recipe:
        yield f"  recipe    {card.name}, {card.recipe['steps']} steps of {card.recipe.get('batch')}"
    for credit in card.data:
        yield f"  data      {credit}"
    for title, scores in card.scores.items():
        figures = (_FIGURES[key].format(x) if key in _FIGURES else f"{key} {x}" for key, x in scores.items())
        yield f"  validated {title}: {', '.join(figures)}"
