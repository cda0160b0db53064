"""Prints pipelines.stmt. It was last run with version 21.0.0 of the halide package."""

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

with tempfile.TemporaryDirectory() as folder:
    for func, source in [(gray, pixels), (gains, samples)]:
        path = Path(folder, "lowered.stmt")
        target = hl.Target("arm-64-linux-no_bounds_query-no_runtime")
        func.compile_to_lowered_stmt(str(path), [source], hl.StmtOutputFormat.Text, target)
        print(path.read_text().strip())
