"""Compiling a deep call graph once, as a whole.

By itself Numba links, optimises and emits every function again with each caller above it, which for the engine
takes minutes. These kinds of library leave all that to the function at the top.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, compiler, typing
from numba.core.imputils import lower_getattr_generic
from numba.extending import infer_getattr, intrinsic, models, register_model


class Deferred(codegen.JITCodeLibrary):
    """A function's code as it was lowered, with the list of those that it calls."""

    def finalize(self) -> None:
        self._finalized = True
        self._shared_module = self._final_module.clone()
        for shared, own in zip(self._shared_module.functions, self._final_module.functions, strict=True):
            if not own.is_declaration and own.linkage.name in ("external", "linkonce_odr"):
                shared.linkage, own.linkage = "linkonce_odr", "available_externally"
        self._finalize_final_module()  # emits no code, only the variables that Numba looks up

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _verify_declare_only_symbols(self) -> None:
        pass


class Whole(codegen.JITCodeLibrary):
    """A function with all that it calls. Those are private to it, so they lose the arguments that they do not use."""

    def finalize(self) -> None:
        finished: dict[Any, None] = {}

        def visit(library: Any) -> None:
            if library not in finished:
                for callee in library._linking_libraries if isinstance(library, Deferred) else ():
                    visit(callee)
                finished[library] = None

        for library in self._linking_libraries:
            visit(library)
        self._linking_libraries = list(finished)[::-1]  # callers first, as the linker skips what nothing needs yet
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr" and "sharpline" in function.name:
                function.linkage = "internal"
        super()._optimize_final_module()


def compiler_into(library: type) -> type:
    """Numba's compiler, but with another kind of library for the code."""

    class Compiler(compiler.Compiler):
        def compile_extra(self, func: Callable) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), func.__qualname__)
            self.state.library.enable_object_caching()
            return super().compile_extra(func)

    return Compiler


class _Reference(types.Type):
    """A pointer to a named tuple. Passed by value, a tuple of arrays is a hundred words at every call."""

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
