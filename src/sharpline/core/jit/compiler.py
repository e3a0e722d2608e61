"""Compiling a deep call graph once, as a whole.

By itself Numba links, optimises and emits every function again with each caller above it, which for the engine
takes minutes. These kinds of library leave all that to the function at the top.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba import types
from numba.core import codegen, compiler, typed_passes

from sharpline.core.jit.promises import UnsignedIndices, mark_accesses


class Deferred(codegen.JITCodeLibrary):
    """A function's code as it was lowered, with the list of those that it calls."""

    def finalize(self) -> None:
        self._finalized = True
        self._shared_module = self._final_module.clone()
        for shared, own in zip(self._shared_module.functions, self._final_module.functions, strict=True):
            if not own.is_declaration and own.linkage.name in ("external", "linkonce_odr"):
                shared.linkage, own.linkage = "linkonce_odr", "available_externally"
        self._finalize_final_module()  # emits no code, only the variables that Numba looks up

    def add_ir_module(self, module: Any) -> None:
        mark_accesses(module)
        super().add_ir_module(module)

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


#: Passes for closures, generators, array expressions and reference counting, of which kernels have none.
_UNUSED_PASSES = {
    *("WithLifting", "InlineClosureLikes", "MakeFunctionToJitFunction", "FindLiterallyCalls"),
    *("RewriteSemanticConstants", "DeadBranchPrune", "RewriteDynamicRaises", "LiteralUnroll"),
    *("LiteralPropagationSubPipelinePass", "InlineOverloads", "NopythonRewrites", "IRLegalization"),
}


def compiler_into(library: type) -> type:
    """Numba's compiler, but with another kind of library for the code."""

    class Compiler(compiler.Compiler):
        def define_pipelines(self) -> list:
            (manager,) = super().define_pipelines()
            manager.passes = [step for step in manager.passes if step[0].__name__ not in _UNUSED_PASSES]
            manager.add_pass_after(UnsignedIndices, typed_passes.PreLowerStripPhis)
            manager.finalize()
            return [manager]

        def compile_extra(self, func: Callable) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), func.__qualname__)
            self.state.library.enable_object_caching()
            with _remembered_types():
                return super().compile_extra(func)

    return Compiler


_signatures: dict[tuple, Any] = {}


@contextmanager
def _remembered_types() -> Iterator[None]:
    """Numba tries every overload of `+` at every `+`, many times over. Its lock keeps other threads out meanwhile."""
    if "get_call_type" in vars(types.Function):
        yield
        return
    resolve = types.Function.get_call_type

    def remembered(self: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        if keywords:
            return resolve(self, context, arguments, keywords)
        if (key := (self, *arguments)) not in _signatures:
            _signatures[key] = resolve(self, context, arguments, keywords)
        return _signatures[key]

    types.Function.get_call_type = remembered  # type: ignore[assignment, method-assign]
    try:
        yield
    finally:
        del types.Function.get_call_type
