"""An ONNX graph, built one operator at a time."""

from __future__ import annotations

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

_OPSETS = {"": 17, "ai.onnx.ml": 2}

Operand = str | float | np.ndarray
"""The name of a tensor, or a constant."""


class Graph:
    """Methods take and return the names of tensors, whose first axis is the rows."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, dtype: type, width: int) -> str:
        self._inputs.append(_described(name, np.dtype(dtype), [width]))
        return name

    def output(self, name: str, tensor: str, dtype: np.dtype | type, *shape: int) -> None:
        self._nodes.append(helper.make_node("Identity", [tensor], [name]))
        self._outputs.append(_described(name, np.dtype(dtype), list(shape)))

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        name = f"{operator.lower()}_{len(self._nodes)}"
        inputs = [each if isinstance(each, str) else self.constant(each) for each in operands]
        self._nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def constant(self, value: float | np.ndarray) -> str:
        name = f"constant_{len(self._constants)}"
        array = value if isinstance(value, np.ndarray) else np.array(value, dtype=float)
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def pick(self, tensor: str, places: Any, axis: int = 1) -> str:
        return self("Gather", tensor, np.array(places, dtype=np.int64), axis=axis)

    def total(self, tensor: str) -> str:
        """The sum along the second axis, which stays with a length of 1."""
        return self("ReduceSum", tensor, np.array([1], dtype=np.int64))

    def largest(self, tensor: str, count: int = 1) -> str:
        """The `count` largest values along the second axis, in descending order."""
        name = self("TopK", tensor, np.array([count], dtype=np.int64), axis=1)
        self._nodes[-1].output.append(f"{name}_places")
        return name

    def as_number(self, truth: str) -> str:
        return self("Cast", truth, to=onnx.TensorProto.DOUBLE)

    def serialised(self, description: str, metadata: dict[str, str]) -> bytes:
        graph = helper.make_graph(self._nodes, "svm", self._inputs, self._outputs, self._constants)
        model = helper.make_model_gen_version(
            graph,
            opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
            producer_name="SVM Desktop",
            doc_string=description,
        )
        helper.set_model_props(model, metadata)
        return model.SerializeToString()


def _described(name: str, dtype: np.dtype, shape: list[int]) -> onnx.ValueInfoProto:
    kind = helper.np_dtype_to_tensor_dtype(dtype)
    return helper.make_tensor_value_info(name, kind, ["rows", *shape])
