from glob import glob
from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NODES = [Path(file).stem for file in glob("sov_seg/ros/nodes/[!_]*.py")] + ["composed"]
MESSAGES = ["sensor", "stereo", "visualization", "diagnostic", "nav"]

setup(
    name="sov_seg",
    version=ElementTree.parse("package.xml").findtext("version"),
    description="Labelled street scenes from a stereo headset, as a ROS 2 node graph",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["sov_seg", "sov_seg.*"]),
    package_data={"sov_seg": ["py.typed", "model/shipped/*", "report/*.html", "report/*.js"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/sov_seg"]),
        ("share/sov_seg", ["package.xml"]),
        ("share/sov_seg/launch", glob("launch/*.xml")),
        ("share/sov_seg/config", glob("config/*.*")),
        ("share/sov_seg/config/classes", glob("config/classes/*.yaml")),
        ("share/sov_seg/config/rigs", glob("config/rigs/*.yaml")),
    ],
    install_requires=[
        "imageio-ffmpeg>=0.5",
        "jinja2>=3.1",
        "joblib>=1.3",
        "mcap>=1.2",
        "numba>=0.60",
        "numpy>=1.26",
        "onnx>=1.16",
        "onnxruntime>=1.17",
        "opencv-python-headless>=4.6",
        "pi-heif>=0.16",
        "pillow>=10.1",
        "PyMaxflow>=1.3",
        "PyYAML>=6",
        "rosbags>=0.11.7",
        "rosbags-image>=0.10.4",
        "scikit-learn>=1.4",
        "scipy>=1.11",
        "tqdm>=4.66",
        "transforms3d>=0.4.2",
    ],
    extras_require={
        "ros": ["ros-rclpy[fastrtps]==7.1.6", *(f"ros-{name}-msgs==5.3.6" for name in MESSAGES)],
        "sound": ["espeakng-loader>=0.2.4", "miniaudio>=1.61"],
        "network": ["torch>=2.4", "timm>=1.0", "transformers>=4.40"],
        "cluster": ["distributed"],
        "plots": ["matplotlib"],
        "peers": ["fast-slic", "pyelas", "scikit-image", "skl2onnx"],
        "test": [
            "axe-playwright-python",
            "distributed",
            "matplotlib",
            "playwright",
            "psutil",
            "types-psutil",
            "pytest>=8",
            "ruff~=0.17.0",
            "mypy~=2.5.0",
            "import-linter>=2.1",
            "types-PyYAML",
            "types-tqdm",
        ],
    },
    entry_points={
        "console_scripts": [
            "sov-seg = sov_seg.cli.main:main",
            *(f"sov_seg_{node} = sov_seg.ros.runtime.entry:main" for node in NODES),
        ]
    },
    zip_safe=False,
)
