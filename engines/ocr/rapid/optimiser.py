"""Rewrites RapidOCR's recogniser, in memory, to do the same work sooner.

The rewriting is fitted to one model. `pyproject.toml` therefore holds rapidocr to the releases that carry it,
and a model of any other shape is refused, since it would give wrong text and no error.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from engines.ocr.rapid.decoder import Floats
from engines.ocr.rapid.model_files import unknown_model

_MICROSOFT = "com.microsoft"
# Seven bits, since a processor without VNNI adds products in pairs that must fit in sixteen.
_LARGEST_WEIGHT = 63
_MIXER = ("Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add")


class Recogniser(NamedTuple):
    """`model` stops before the last layer, whose `weights` and `bias` give a score for each character."""

    model: bytes
    weights: Floats
    bias: Floats
    characters: list[str]


def recogniser(path: Path, *, in_integers: bool) -> Recogniser:
    """Return the rewritten model. Raise `Unavailable` if it is not built as the rewriting expects."""
    graph = _Graph(onnx.load(path))
    for pool in graph.of_type("AveragePool"):
        graph.pool_any_height(pool)
    if in_integers:
        for activation in graph.of_type("Erf"):
            graph.mix_in_integers(activation)
    weights, bias = graph.cut_last_layer()
    notes = {each.key: each.value for each in graph.model.metadata_props}
    characters = notes.get("character", "").splitlines()
    if weights.shape[1:] != bias.shape or bias.shape != (len(characters) + 2,):  # A blank and a space too.
        raise unknown_model("its recogniser does not score the characters that it lists")
    return Recogniser(graph.written(), weights, bias, characters)


class _Graph:
    def __init__(self, model: onnx.ModelProto) -> None:
        self.model = model
        self._values = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
        self._nodes: list[NodeProto] = []
        self._output = model.graph.output[0].name
        same: dict[str, str] = {}
        for node in model.graph.node:
            node.input[:] = [same.get(name, name) for name in node.input]
            if node.op_type == "Identity":
                same[node.output[0]] = node.input[0]
            else:
                self._nodes.append(node)
        self._output = same.get(self._output, self._output)

    def of_type(self, op_type: str) -> list[NodeProto]:
        return [node for node in self._nodes if node.op_type == op_type]

    def pool_any_height(self, pool: NodeProto) -> None:
        """The model was trained on lines of several heights, but is published for one."""
        settings = {each.name: helper.get_attribute_value(each) for each in pool.attribute}
        if not settings.get("kernel_shape") == settings.get("strides") == [3, 2]:
            raise unknown_model("its recogniser pools in another way")
        mean = helper.make_node("ReduceMean", pool.input, [f"{pool.name}.mean"], axes=[2])
        pairs = helper.make_node("AveragePool", mean.output, pool.output, kernel_shape=[1, 2], strides=[1, 2])
        at = self._nodes.index(pool)
        self._nodes[at : at + 1] = [mean, pairs]

    def mix_in_integers(self, activation: NodeProto) -> None:
        """Two 1×1 convolutions around a GELU, which are most of the work, become integer matrix products."""
        first = self._nodes.index(activation) - _MIXER.index("Erf")
        old = self._nodes[first : first + len(_MIXER)]
        if tuple(node.op_type for node in old) != _MIXER:
            return
        names = [f"{activation.output[0]}.{n}" for n in range(4)]
        self._nodes[first : first + len(_MIXER)] = [
            helper.make_node("Transpose", old[0].input[:1], names[:1], perm=[0, 2, 3, 1]),
            self._product(old[0], old[1], names[0], names[1]),
            helper.make_node("Gelu", names[1:2], names[2:3], domain=_MICROSOFT),
            self._product(old[-2], old[-1], names[2], names[3]),
            helper.make_node("Transpose", names[3:], old[-1].output, perm=[0, 3, 1, 2]),
        ]

    def _product(self, convolution: NodeProto, addition: NodeProto, source: str, result: str) -> NodeProto:
        weights = self._values[convolution.input[1]][:, :, 0, 0].T
        scales = np.maximum(np.abs(weights).max(axis=0), 1e-12) / _LARGEST_WEIGHT
        constants = {
            f"{result}.weights": np.round(weights / scales).astype(np.int8),
            f"{result}.scales": scales,
            f"{result}.zeros": np.zeros(len(scales), np.int8),
            f"{result}.bias": self._values[addition.input[1]].ravel(),
        }
        self._values |= constants
        return helper.make_node("DynamicQuantizeMatMul", [source, *constants], [result], domain=_MICROSOFT)

    def cut_last_layer(self) -> tuple[Floats, Floats]:
        """Remove the MatMul, Add and Softmax that give the output, and return their weights and bias."""
        softmax = self._take_maker(self._output, "Softmax")
        addition = self._take_maker(softmax.input[0], "Add")
        product = self._take_maker(addition.input[0], "MatMul")
        if not {product.input[1], addition.input[1]} <= self._values.keys():
            raise unknown_model("its recogniser's last layer has no fixed weights")
        self._output = product.input[0]
        return self._values[product.input[1]], self._values[addition.input[1]]

    def _take_maker(self, value: str, op_type: str) -> NodeProto:
        maker = next((node for node in self.of_type(op_type) if value in node.output), None)
        if maker is None:
            raise unknown_model(f"its recogniser's last layer has no {op_type}")
        self._nodes.remove(maker)
        return maker

    def written(self) -> bytes:
        used = {name for node in self._nodes for name in node.input}
        constants = [
            numpy_helper.from_array(value, name) for name, value in self._values.items() if name in used
        ]
        output = helper.make_tensor_value_info(self._output, onnx.TensorProto.FLOAT, None)
        source = helper.make_tensor_value_info(self.model.graph.input[0].name, onnx.TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "tuned", [source], [output], constants)
        operators = [*self.model.opset_import, helper.make_opsetid(_MICROSOFT, 1)]
        tuned = helper.make_model(graph, opset_imports=operators, ir_version=self.model.ir_version)
        return bytes(tuned.SerializeToString())
