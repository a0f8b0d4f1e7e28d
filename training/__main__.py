"""`python -m training`: argument handling only."""

from pathlib import Path
from typing import Annotated

import typer

from uw_enhance_ros.cli.options import Force
from uw_enhance_ros.cli.program import new_program, run_program
from uw_enhance_ros.errors import EnhanceError

app = new_program("Train, distil and make data.")


@app.command()
def train(
    recipe: Annotated[str, typer.Argument(help="A name from `recipes`, or a YAML file.")],
    data: Annotated[
        Path, typer.Option(exists=True, help="Where the recipe's folders lie; or a video or a bag.")
    ],
    out: Annotated[
        Path, typer.Option(file_okay=False, help="For the model, checkpoint and logs. Repeat to resume.")
    ],
    minutes: Annotated[float | None, typer.Option(help="Fit the schedule to this time.")] = None,
    start: Annotated[str | None, typer.Option("--from", help="A model to start from.")] = None,
    settings: Annotated[list[str] | None, typer.Option("--set", help="Such as optimiser.rate=0.001.")] = None,
    stages: Annotated[
        list[str] | None, typer.Option("--stage", help="Run only this stage of a distillation.")
    ] = None,
    accelerator: Annotated[str, typer.Option(help="auto, cpu or cuda.")] = "auto",
    devices: Annotated[int, typer.Option(min=1, help="GPUs, or CPU processes, on each machine.")] = 1,
    nodes: Annotated[int, typer.Option(min=1, help="Machines.")] = 1,
    precision: Annotated[
        str, typer.Option(help="auto (mixed on a GPU), 32-true, 16-mixed or bf16-mixed.")
    ] = "auto",
    threads: Annotated[int | None, typer.Option(min=1, help="CPU threads for each process.")] = None,
    workers: Annotated[int | None, typer.Option(min=0, help="Data processes; 4 on a GPU, else 0.")] = None,
    checkpoint_minutes: Annotated[float, typer.Option(min=0, help="The most work that a kill can lose.")] = 2,
) -> None:
    """Train a recipe, and write OUT/model.safetensors."""
    from training.recipe import load_recipe

    loaded = load_recipe(recipe, settings or ())
    loaded = loaded.changed(
        {key: value for key, value in (("minutes", minutes), ("start", start)) if value is not None}
    )

    import cv2
    import torch

    from training import run
    from training.distil import distil
    from training.loop import Machine
    from training.recordings import pictures_in

    cv2.setNumThreads(1)
    # Tiny gradients would otherwise slow a CPU many times over.
    torch.set_flush_denormal(True)
    if threads:
        torch.set_num_threads(threads)
    machine = Machine(accelerator, devices, nodes, precision, workers, checkpoint_minutes)
    data = pictures_in(data, out)
    if loaded.distillation:
        distil(loaded, data, out, machine, stages or ())
    elif stages:
        raise EnhanceError(f"--stage needs a distillation recipe, and {recipe} is not one")
    else:
        run.train(loaded, data, out, machine)


@app.command()
def snow(
    source: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="A folder of snow-free pictures.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="A new folder, for input/ and target/.")],
    kind: Annotated[str, typer.Option(help="msrb1, msrb2, spots, real, dim or falling.")] = "real",
    seed: Annotated[int, typer.Option(min=0)] = 0,
    side: Annotated[
        int | None, typer.Option(min=16, max=8000, help="Resize to a square first; MSRB's is 384.")
    ] = None,
    grey: Annotated[bool, typer.Option("--grey", help="As a mono camera sees it.")] = False,
    force: Force = False,
) -> None:
    """Write a paired set by adding snow to pictures."""
    from training.snow_set import write_snow_set

    count = write_snow_set(source, out, kind=kind, seed=seed, side=side, grey=grey, force=force)
    print(f"wrote {count} pairs to {out}")


@app.command()
def recipes() -> None:
    """List the recipes."""
    from training.recipe import load_recipe, recipe_names

    for name in recipe_names():
        print(f"{name:36}{load_recipe(name).description}")


if __name__ == "__main__":
    run_program(app, "python -m training")
