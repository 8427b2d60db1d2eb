"""A rewrite of the recogniser's ONNX graph, done in memory, that makes it faster.

The rewrite fits one model, so `pyproject.toml` pins rapidocr to the releases that include it. A model with
another structure is refused, because it would give wrong text without any error.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from engines.ocr.rapid.decoder import Floats
from engines.ocr.rapid.model_files import unsupported_release

_MICROSOFT_DOMAIN = "com.microsoft"
# Weights use seven bits, because a processor without VNNI adds pairs of products in sixteen bits.
_MAX_QUANTISED_WEIGHT = 63
# Two 1×1 convolutions with a GELU between them, as the operators appear in the graph.
_MIXER_BLOCK = ("Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add")


class OptimisedRecogniser(NamedTuple):
    """A serialised model without its output layer, and that layer's weights, bias and characters."""

    model: bytes
    weights: Floats
    bias: Floats
    characters: list[str]


def optimise_recogniser(path: Path, *, quantised: bool) -> OptimisedRecogniser:
    """Return the rewritten model, in int8 if `quantised`. Raise `Unavailable` if its structure is unknown."""
    graph = _Graph(onnx.load(path))
    for pool in graph.of_type("AveragePool"):
        graph.make_pooling_height_independent(pool)
    if quantised:
        for activation in graph.of_type("Erf"):
            graph.quantise_mixer_block(activation)
    weights, bias = graph.remove_output_layer()
    metadata = {each.key: each.value for each in graph.model.metadata_props}
    characters = metadata.get("character", "").splitlines()
    # The layer also scores the blank and the space.
    if weights.shape[1:] != bias.shape or bias.shape != (len(characters) + 2,):
        raise unsupported_release("its recogniser does not score the characters that it lists")
    return OptimisedRecogniser(graph.serialise(), weights, bias, characters)


class _Graph:
    """An ONNX graph that is being edited, with its Identity nodes removed."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self.model = model
        self._values = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
        self._nodes: list[NodeProto] = []
        self._output = model.graph.output[0].name
        aliases: dict[str, str] = {}
        for node in model.graph.node:
            node.input[:] = [aliases.get(name, name) for name in node.input]
            if node.op_type == "Identity":
                aliases[node.output[0]] = node.input[0]
            else:
                self._nodes.append(node)
        self._output = aliases.get(self._output, self._output)

    def of_type(self, op_type: str) -> list[NodeProto]:
        return [node for node in self._nodes if node.op_type == op_type]

    def make_pooling_height_independent(self, pool: NodeProto) -> None:
        """Replace a pooling node that assumes one line height with nodes that accept any height.

        The model was trained on lines of several heights, but is published for one.
        """
        settings = {each.name: helper.get_attribute_value(each) for each in pool.attribute}
        if not settings.get("kernel_shape") == settings.get("strides") == [3, 2]:
            raise unsupported_release("its recogniser pools in another way")
        mean = helper.make_node("ReduceMean", pool.input, [f"{pool.name}.mean"], axes=[2])
        pairs = helper.make_node("AveragePool", mean.output, pool.output, kernel_shape=[1, 2], strides=[1, 2])
        at = self._nodes.index(pool)
        self._nodes[at : at + 1] = [mean, pairs]

    def quantise_mixer_block(self, activation: NodeProto) -> None:
        """Replace the two 1×1 convolutions around a GELU with int8 matrix products.

        These blocks are most of the model's work. A GELU in any other setting is left alone.
        """
        first = self._nodes.index(activation) - _MIXER_BLOCK.index("Erf")
        old = self._nodes[first : first + len(_MIXER_BLOCK)]
        if tuple(node.op_type for node in old) != _MIXER_BLOCK:
            return
        names = [f"{activation.output[0]}.{n}" for n in range(4)]
        self._nodes[first : first + len(_MIXER_BLOCK)] = [
            helper.make_node("Transpose", old[0].input[:1], names[:1], perm=[0, 2, 3, 1]),
            self._quantised_matmul(old[0], old[1], names[0], names[1]),
            helper.make_node("Gelu", names[1:2], names[2:3], domain=_MICROSOFT_DOMAIN),
            self._quantised_matmul(old[-2], old[-1], names[2], names[3]),
            helper.make_node("Transpose", names[3:], old[-1].output, perm=[0, 3, 1, 2]),
        ]

    def _quantised_matmul(
        self, convolution: NodeProto, addition: NodeProto, source: str, result: str
    ) -> NodeProto:
        """Return an int8 matrix product that stands for a 1×1 convolution and its bias."""
        weights = self._values[convolution.input[1]][:, :, 0, 0].T
        scales = np.maximum(np.abs(weights).max(axis=0), 1e-12) / _MAX_QUANTISED_WEIGHT
        constants = {
            f"{result}.weights": np.round(weights / scales).astype(np.int8),
            f"{result}.scales": scales,
            f"{result}.zeros": np.zeros(len(scales), np.int8),
            f"{result}.bias": self._values[addition.input[1]].ravel(),
        }
        self._values |= constants
        return helper.make_node(
            "DynamicQuantizeMatMul", [source, *constants], [result], domain=_MICROSOFT_DOMAIN
        )

    def remove_output_layer(self) -> tuple[Floats, Floats]:
        """Remove the MatMul, Add and Softmax that give the output, and return their weights and bias."""
        softmax = self._remove_producer(self._output, "Softmax")
        addition = self._remove_producer(softmax.input[0], "Add")
        product = self._remove_producer(addition.input[0], "MatMul")
        if not {product.input[1], addition.input[1]} <= self._values.keys():
            raise unsupported_release("its recogniser's last layer has no fixed weights")
        self._output = product.input[0]
        return self._values[product.input[1]], self._values[addition.input[1]]

    def _remove_producer(self, value: str, op_type: str) -> NodeProto:
        """Remove and return the node that outputs `value`.

        Raise `Unavailable` if no node of the type `op_type` does.
        """
        producer = next((node for node in self.of_type(op_type) if value in node.output), None)
        if producer is None:
            raise unsupported_release(f"its recogniser's last layer has no {op_type}")
        self._nodes.remove(producer)
        return producer

    def serialise(self) -> bytes:
        """Return the edited model as bytes, without the weights that no node uses."""
        used = {name for node in self._nodes for name in node.input}
        constants = [
            numpy_helper.from_array(value, name) for name, value in self._values.items() if name in used
        ]
        output = helper.make_tensor_value_info(self._output, onnx.TensorProto.FLOAT, None)
        source = helper.make_tensor_value_info(self.model.graph.input[0].name, onnx.TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "tuned", [source], [output], constants)
        operators = [*self.model.opset_import, helper.make_opsetid(_MICROSOFT_DOMAIN, 1)]
        optimised = helper.make_model(graph, opset_imports=operators, ir_version=self.model.ir_version)
        return bytes(optimised.SerializeToString())
