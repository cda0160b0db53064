"""Writes pipelines.stmt and parallel.stmt. It was last run with version 21.0.0 of the halide package."""

import tempfile
from pathlib import Path

import halide as hl

x, c = hl.Var("x"), hl.Var("c")
pixels = hl.ImageParam(hl.UInt(8), 1, "in")
samples = hl.ImageParam(hl.Int(16), 1, "samples")

gray = hl.Func("gray")
gray[x] = pixels[3 * x] + pixels[3 * x + 2]
gray.bound(x, 0, 64).vectorize(x, 4)

gains = hl.Func("gains")
gains[x] = hl.select(x % 2 == 0, samples[x / 2] * 5, samples[x / 2 + 100] + 1)
gains.bound(x, 0, 64).vectorize(x, 8)

pairs = hl.ImageParam(hl.Float(64), 1, "in")
sums = hl.Func("sums")
sums[x] = pairs[2 * x] + pairs[2 * x + 1]
sums.bound(x, 0, 64).vectorize(x, 4).parallel(x)


def lowered(func: hl.Func, source: hl.ImageParam, feature: str) -> str:
    target = hl.Target(f"arm-64-linux-{feature}-no_runtime")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "lowered.stmt")
        func.compile_to_lowered_stmt(str(path), [source], hl.StmtOutputFormat.Text, target)
        return path.read_text().strip() + "\n"


Path(__file__).with_name("pipelines.stmt").write_text(
    lowered(gray, pixels, "no_bounds_query") + lowered(gains, samples, "no_bounds_query")
)
Path(__file__).with_name("parallel.stmt").write_text(lowered(sums, pairs, "no_asserts"))
