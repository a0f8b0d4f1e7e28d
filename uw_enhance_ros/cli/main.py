"""Entry point. Each command imports its heavy libraries when it runs, so that --help is instant."""

from uw_enhance_ros.cli import bench, calibrate, demo, doctor, evaluate, export, models, run
from uw_enhance_ros.cli.program import new_program, run_program

app = new_program("Enhance underwater images, live or recorded.")
for command in (
    demo.demo,
    run.run,
    calibrate.calibrate,
    evaluate.evaluate,
    bench.bench,
    models.models,
    export.export,
    doctor.doctor,
):
    app.command()(command)


def main() -> None:
    run_program(app, "uw-enhance")
