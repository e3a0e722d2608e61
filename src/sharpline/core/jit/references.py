"""A pointer to a named tuple, which reads like the tuple."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, typing
from numba.core.imputils import lower_getattr_generic
from numba.extending import infer_getattr, intrinsic, models, register_model


class _Reference(types.Type):
    """Passed by value, a tuple of arrays is a hundred words at every call."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference{target._code}")


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: _Reference) -> None:
        super().__init__(manager, reference, manager.lookup(reference.target).get_value_type().as_pointer())


@infer_getattr
class _ReferenceFields(typing.templates.AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:  # type: ignore[override]
        return reference.target[reference.target.fields.index(name)]


@lower_getattr_generic(_Reference)
def _load_field(context: Any, builder: Any, reference: _Reference, pointer: Any, name: str) -> Any:
    value = builder.load(cgutils.gep_inbounds(builder, pointer, 0, reference.target.fields.index(name)))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))  # so that it can leave a loop
    return value


@intrinsic
def reference_to(typing_context: Any, named_tuple: Any) -> Any:
    """Valid until the calling kernel returns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = cgutils.alloca_once_value(builder, arguments[0])
        # An empty barrier, so that no invariant load is moved to before the store.
        return builder.asm(ir.FunctionType(pointer.type, [pointer.type]), "", "=r,0,~{memory}", [pointer], True)

    return _Reference(named_tuple)(named_tuple), generate
