"""A real GPU for the tests that need one, and a pretended one for all machines."""

import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

MPS = torch.device("mps")
OUT_OF_MEMORY = [torch.OutOfMemoryError(), RuntimeError("MPS backend out of memory")]


def _claims(tensor):
    return not tensor.is_mkldnn and hasattr(tensor.untyped_storage(), "is_on_mps")


def _is_device(value):
    return isinstance(value, torch.device | str) and str(value) in ("cpu", "mps")


class PretendedMps(TorchFunctionMode):
    """CPU tensors that claim to be on MPS: no float64, no NumPy, and no mixing with the CPU's.

    It does not see the backward pass, so gradients claim nothing.
    """

    def __torch_function__(self, func, types, args=(), kwargs=None):
        name = func.__self__.__name__ if func.__name__ == "__get__" else func.__name__
        leaves = tree_leaves((args, kwargs))
        tensors = [leaf for leaf in leaves if isinstance(leaf, Tensor)]
        is_there = any(map(_claims, tensors))
        if is_there and name in ("device", "is_cpu"):
            return MPS if name == "device" else False
        if name in ("device", "_parse_to", "__set__", "_has_compatible_shallow_copy_type", "grad"):
            return func(*args, **kwargs or {})
        assert not (is_there and name in ("numpy", "__array__")), "NumPy cannot read MPS"
        if named := ["cpu"] if name == "cpu" else [*filter(_is_device, leaves)]:
            is_there = str(named[0]) == "mps"
        elif name in ("to", "__getitem__"):  # an index may be on the CPU
            assert name == "to" or _claims(args[0]) or not is_there, "an index on MPS"
            is_there = _claims(tensors[-1 if name == "to" else 0])
        elif is_there and name != "copy_":
            assert all(_claims(t) for t in tensors if t.ndim), f"{name} mixes MPS and the CPU"
        args, kwargs = tree_map(lambda v: "cpu" if _is_device(v) else v, (args, kwargs or {}))
        result = func(*args, **kwargs)
        if name in ("to", "cpu") and _claims(result) != is_there:
            result = result.clone()
        for tensor in tree_leaves(result):
            if is_there and isinstance(tensor, Tensor):
                assert tensor.dtype != torch.float64, "MPS has no float64"
                tensor.untyped_storage().is_on_mps = True
        return result
