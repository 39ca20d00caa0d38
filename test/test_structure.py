import re
import subprocess
import sys
from pathlib import Path

from sov_seg.cli.reference import parameter_page

ROOT = Path(__file__).parent.parent
SOURCES = sorted((ROOT / "sov_seg").rglob("*.py"))


def importers(pattern):
    imports = re.compile(rf"^\s*(from|import) ({pattern})\b", re.MULTILINE)
    return {
        path.relative_to(ROOT / "sov_seg") for path in SOURCES if imports.search(path.read_text())
    }


def test_only_the_ros_folder_imports_ros():
    assert {path.parts[0] for path in importers(r"rclpy|\w+_msgs|\w+_interfaces")} == {"ros"}


def test_the_gpl_library_is_imported_in_one_module():
    assert importers("maxflow") == {Path("correction/graph_cut.py")}


def test_running_needs_neither_ros_nor_the_training_libraries():
    code = "import sys, sov_seg; sov_seg.Pipeline(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "onnxruntime" in loaded
    assert not loaded & {"rclpy", "torch", "sklearn"}


def test_the_parameter_page_is_current():
    assert (ROOT / "docs/parameters.md").read_text() == parameter_page(), (
        "python -m sov_seg.cli.reference > docs/parameters.md"
    )


def test_the_docs_link_only_to_files_that_exist():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\(([^):#]+)[#)]", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_shipped_models_fit_in_20_mb():
    assert (
        0 < sum(path.stat().st_size for path in (ROOT / "sov_seg/model/shipped").iterdir()) <= 20e6
    )
