"""Calls through a table of addresses, so that caller and callee can be compiled apart, and at the same time."""

import typing
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import imputils
from numba.core.typing import templates
from numba.extending import intrinsic, lower_builtin

#: The table's length.
ENTRIES = 32
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.none}
_callees: dict[str, Any] = {}


def through_table(callee: Any) -> Callable:
    """What callers take in place of the compiled `callee`, whose first argument holds the table as `entries`."""
    function = callee.py_func
    _callees[function.__name__] = callee

    class Template(templates.AbstractTemplate):
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return _signature(function, arguments[0])

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        index = context.get_constant(types.intp, sorted(_callees).index(function.__name__))
        address = builder.load(builder.gep(_table(context, builder, signature.args[0], arguments[0]), [index]))
        result, parameters = signature.return_type, signature.args
        pointer = builder.inttoptr(address, context.call_conv.get_function_type(result, parameters).as_pointer())
        return context.call_conv.call_function(builder, pointer, result, parameters, arguments)[1]

    templates.infer_global(function, types.Function(Template))
    return function


@intrinsic
def fill_table(typing_context: Any, holder: Any) -> Any:
    """Compiles all the callees into the calling kernel, and writes their addresses into `holder.entries`."""
    compiled = []
    for name in sorted(_callees):
        signature = _signature(_callees[name].py_func, holder)
        _callees[name].compile(signature)
        compiled.append(_callees[name].overloads[signature.args])

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table = _table(context, builder, holder, arguments[0])
        for index, callee in enumerate(compiled):
            context.add_linking_libs([callee.library])
            address = builder.ptrtoint(context.declare_function(builder.module, callee.fndesc), table.type.pointee)
            builder.store(address, builder.gep(table, [context.get_constant(types.intp, index)]))
        return imputils.impl_ret_untracked(context, builder, types.none, context.get_dummy_value())

    return types.none(holder), generate


def _table(context: Any, builder: Any, holder: Any, value: Any) -> Any:
    kind = context.typing_context.resolve_getattr(holder, "entries")
    array = context.get_getattr(holder, "entries")(context, builder, holder, value, "entries")
    return context.make_array(kind)(context, builder, array).data


def _signature(function: Callable, holder: Any) -> Any:
    """From the annotations. An array is a matrix of float64."""

    def kind(hint: Any) -> Any:
        if typing.get_origin(hint) is tuple:
            return types.Tuple([*map(kind, typing.get_args(hint))])
        return _SCALARS.get(hint, types.float64[:, ::1])

    _, *parameters, result = map(kind, typing.get_type_hints(function).values())
    return result(holder, *parameters)
