"""What COLMAP makes of some folders of one survey, each enhanced another way. Needs only pycolmap.

    uw-enhance run SURVEY -o tracked -m track
    python benchmarks/reconstruct.py SURVEY tracked

It runs on one thread, with one camera, sequential matching and a fixed seed.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import pycolmap

#: Each picture is matched with this many that follow it.
OVERLAP = 4


def reconstruct(pictures: Path, work: Path) -> list["pycolmap.Reconstruction"]:
    database = work / "database.db"
    pycolmap.set_random_seed(0)
    pycolmap.extract_features(
        database, pictures, camera_mode=pycolmap.CameraMode.SINGLE, extraction_options={"num_threads": 1}
    )
    pairing = {"overlap": OVERLAP, "quadratic_overlap": False}
    pycolmap.match_sequential(database, matching_options={"num_threads": 1}, pairing_options=pairing)
    options = {"num_threads": 1, "random_seed": 0}
    return list(pycolmap.incremental_mapping(database, pictures, work, options=options).values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    pycolmap.logging.minloglevel = 2
    print(
        "| Folder | Pieces | Images | In the largest | Points | Reprojection error, px |\n" + "|---" * 6 + "|"
    )
    for folder in parser.parse_args().folders:
        with TemporaryDirectory() as work:
            pieces = reconstruct(folder, Path(work))
        images = [set(piece.reg_image_ids()) for piece in pieces]
        points = sum(piece.num_points3D() for piece in pieces)
        error = sum(each.compute_mean_reprojection_error() * each.num_points3D() for each in pieces) / max(
            points, 1
        )
        counts = len(pieces), len(set().union(*images)), max(map(len, images), default=0), points
        print(f"| {folder.name} | {' | '.join(map(str, counts))} | {error:.2f} |", flush=True)


if __name__ == "__main__":
    main()
