import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "imports", ["sov_seg.compute.simd, coverage", "coverage, sov_seg.compute.kernels"]
)
def test_an_older_coverage_package_does_not_break_the_kernels(tmp_path, imports):
    # Like coverage 7.4.4, this has no `types.Tracer`, from which Numba derives a class.
    (tmp_path / "coverage.py").write_text("import types")
    code = f"import sys, {imports}; assert sys.modules['coverage'] is coverage"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
