"""What a kernel's parts promise the compiler, which then makes less and faster code.

No computed index is negative, and no memory is read both as integers and as floats.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import compiler_machinery


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class UnsignedIndices(compiler_machinery.FunctionPass):
    """Numba tests each signed index for counting from the end."""

    _name = "sharpline_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for step, signature in list(state.calltypes.items()):
            is_indexing = getattr(step, "op", type(step).__name__) in ("getitem", "SetItem")
            if is_indexing and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[step]
                state.calltypes[step] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if hasattr(index, "types"):  # a tuple of indices
        return types.Tuple([*map(_unsigned, index.types)])
    return types.uintp if isinstance(index, types.Integer) else index


def mark_accesses(module: ir.Module) -> None:
    """With type-based alias information, so that counts and sizes stay in registers while floats are stored."""
    root, zero, tags = module.add_metadata(["sharpline"]), ir.IntType(64)(0), {}
    for kind in (ir.IntType(8), ir.IntType(64), ir.FloatType(), ir.DoubleType()):
        node = module.add_metadata([str(kind), root, zero])
        tags[str(kind)] = module.add_metadata([node, node, zero])
    for function in module.functions:
        for step in (step for block in function.blocks for step in block.instructions):
            if step.opname in ("load", "store"):
                value = step if step.opname == "load" else step.operands[0]
                if tag := tags.get(str(value.type)):
                    step.set_metadata("tbaa", tag)
