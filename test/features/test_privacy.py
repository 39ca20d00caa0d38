import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from sov_seg import InputError
from sov_seg.features.appearance import AppearanceNetwork

# Ends at the moment of the import, so ONNX Runtime never starts with its telemetry on.
AT_THE_IMPORT = """
import importlib, os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"], flush=True)
        os._exit(0)
sys.addaudithook(watch)
importlib.import_module(sys.argv[1])
import onnxruntime
"""


@pytest.mark.parametrize("package", ["sov_seg", "benchmarks"])
def test_telemetry_is_off_before_any_module_can_import_onnx_runtime(package):
    printed = subprocess.check_output(
        [sys.executable, "-c", AT_THE_IMPORT, package],
        env=os.environ | {"ORT_DISABLE_TELEMETRY": "0"},
        cwd=Path(__file__).parents[2],
    )
    assert printed == b"1\n"


@pytest.mark.parametrize(
    "place", ["initializer", "attribute", "subgraph", "sparse", "function", "function default"]
)
def test_a_network_that_reads_another_file_is_refused(place, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.zeros(1, np.float32).tofile("weights.bin")
    tensor = TensorProto(
        name="outside", data_type=TensorProto.FLOAT, dims=[1], data_location=TensorProto.EXTERNAL
    )
    tensor.external_data.add(key="location", value="weights.bin")
    constant = helper.make_node("Constant", [], ["outside"], value=tensor)
    network = onnx.load_from_string(model.network)
    if place == "initializer":
        network.graph.initializer.append(tensor)
    elif place == "attribute":
        network.graph.node.append(constant)
    elif place == "subgraph":
        branch = helper.make_graph([], "branch", [], [], [tensor])
        network.graph.node.append(helper.make_node("If", ["x"], ["y"], then_branch=branch))
    elif place == "sparse":
        network.graph.sparse_initializer.add(values=tensor)
    elif place == "function":
        network.functions.add(name="f", node=[constant])
    else:
        network.functions.add(name="f", attribute_proto=[helper.make_attribute("a", tensor)])
    with pytest.raises(InputError, match=r"external data from .*weights\.bin"):
        AppearanceNetwork(network.SerializeToString())
