"""Rewrites tests/fixtures/sampling/crops.json from the installed TensorFlow.

It must be a build that fuses multiply-add, such as conda-forge's 2.19.1 for x86-64. The wheel of
that version does not, and differs on the cases with very long sides.

For a larger test, give --random and --output, and then run
TWISTATE_CROPS=FILE build/tests/augment_test
"""

import argparse
import importlib
import json
import math
import random
from pathlib import Path
from typing import Any

FIXTURE = Path(__file__).resolve().parents[2] / "tests" / "fixtures" / "sampling" / "crops.json"
CALLS = 6
WHOLE = [[0, 0, 1, 1]]

# Height, width, boxes, and the options that differ from TensorFlow's defaults.
Case = tuple[int, int, list[list[Any]], dict[str, Any]]

CASES: list[Case] = [
    (720, 1280, [[0.2, 0.3, 0.6, 0.8]], {}),
    (333, 517, [], {"use_image_if_no_bounding_boxes": True, "min_object_covered": 0.6}),
    (256, 192, [[0, 0.1, 0.2, 0.3], [0.7, 0.6, 1, 1]], {"min_object_covered": 1}),
    (90, 90, [[0.2, 0.2, 0.8, 0.8]], {"min_object_covered": 0.95, "max_attempts": 3}),
    (1, 1, WHOLE, {}),
    (2, 5, WHOLE, {}),
    (70, 1, WHOLE, {"aspect_ratio_range": [0.01, 0.2]}),
    (1, 70, WHOLE, {"aspect_ratio_range": [2, 90]}),
    (31, 30, WHOLE, {"aspect_ratio_range": [0.5, 0.5]}),  # widths that end in a half
    (150, 110, WHOLE, {"aspect_ratio_range": [3, 0.4]}),
    (83, 149, WHOLE, {"area_range": [0.3, 0.301], "max_attempts": 4}),
    (50, 50, WHOLE, {"min_object_covered": 1.5}),
    (50, 50, [[0.3, 0.3, 0.305, 0.305]], {"min_object_covered": 0}),  # under a pixel
    (50, 50, [[0.8, 0.1, 0.2, 0.9]], {"min_object_covered": 0}),  # flipped once
    (50, 50, [[0.8, 0.9, 0.2, 0.1]], {"min_object_covered": 0}),  # flipped twice
    (50, 50, [[0.8, 0.9, 0.2, 0.1]], {}),
    (46000, 45999, [[0.1, 0.1, 0.9, 0.9]], {}),
    (500000003, 4, WHOLE, {"aspect_ratio_range": [5e-9, 3e-8]}),  # shows the fused step
    (1000000007, 2, WHOLE, {"aspect_ratio_range": [1e-9, 9e-9]}),
    (3, 600000001, WHOLE, {"aspect_ratio_range": [1e8, 4e8]}),
]


def random_case(rng: random.Random) -> Case:
    """The area stays below 2^31, where TensorFlow's overflows."""
    height = int(math.exp(rng.uniform(0, rng.choice([7, 20]))))
    width = int(math.exp(rng.uniform(0, min(8, 21 - math.log(height)))))
    boxes = []
    for _ in range(rng.randrange(4)):
        (y0, y1), (x0, x1) = (sorted(round(rng.random(), 2) for _ in "ab") for _ in "yx")
        boxes.append([y0, x0, y1, x1])
    ratios = [float(f"{width / height * math.exp(rng.uniform(-1, 1)):.3g}") for _ in "ab"]
    options = {
        "min_object_covered": round(rng.random() ** 2, 2),
        "aspect_ratio_range": ratios,
        "area_range": sorted(rng.randint(1, 100) / 100 for _ in "ab"),
        "max_attempts": rng.choice([1, 7, 100]),
        "use_image_if_no_bounding_boxes": True,
    }
    return height, width, boxes, options


def record(tf: Any, case: Case, rng: random.Random) -> dict[str, Any]:
    """Each result is y, x, height, width and the four fractions."""
    height, width, boxes, options = case
    seed, seed2 = rng.getrandbits(53), rng.getrandbits(53)
    results = []
    for _ in range(CALLS):
        begin, size, box = tf.raw_ops.SampleDistortedBoundingBoxV2(
            image_size=[height, width, 3],
            bounding_boxes=tf.reshape(tf.constant(boxes, tf.float32), [1, len(boxes), 4]),
            seed=seed,
            seed2=seed2,
            **{"min_object_covered": 0.1, **options},
        )
        pixels = begin.numpy()[:2].tolist() + size.numpy()[:2].tolist()
        results.append(pixels + [float(f"{corner:.9g}") for corner in box.numpy().ravel()])
    fields = {"image": [height, width], "boxes": boxes, "options": options}
    return {**fields, "seeds": [seed, seed2], "results": results}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--random", type=int, default=10, help="random configurations to add")
    parser.add_argument("--seed", type=int, default=19937)
    parser.add_argument("--output", type=Path, default=FIXTURE)
    arguments = parser.parse_args()
    tf = importlib.import_module("tensorflow")  # by name, so that type checks do not need it
    rng = random.Random(arguments.seed)
    cases = CASES + [random_case(rng) for _ in range(arguments.random)]
    lines = ",\n".join(json.dumps(record(tf, case, rng), separators=(",", ":")) for case in cases)
    arguments.output.write_text(f'{{"tensorflow": "{tf.__version__}", "cases": [\n{lines}\n]}}\n')


if __name__ == "__main__":
    main()
