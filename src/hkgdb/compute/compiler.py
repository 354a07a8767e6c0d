"""Numba's compiler, set up for kernels. Only a process that compiles imports this.

Like ``machine_code``, this goes beyond Numba's public interface.
"""

# mypy: allow-untyped-calls

from collections.abc import Callable
from enum import EnumType
from types import SimpleNamespace
from typing import Any

import numba
from numba.core import codegen, compiler, compiler_machinery, ir, untyped_passes


def dispatcher_of(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    options = options | {"error_model": "numpy", "no_cfunc_wrapper": True}
    return numba.njit(pipeline_class=_Pipeline, **options)(function)


class _Pipeline(compiler.Compiler):
    def define_pipelines(self) -> list[Any]:
        state = self.state
        if state.flags.no_cpython_wrapper:
            state.library = _InnerLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        passes.add_pass_after(_FoldEnums, untyped_passes.IRProcessing)
        passes.finalize()
        return [passes]


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _FoldEnums(compiler_machinery.FunctionPass):
    """A member of an enum, as in ``Role.WORD``, becomes its plain number. Write no ``.value``."""

    _name = "fold_enums"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        enums: dict[str, Any] = {}
        for block in state.func_ir.blocks.values():
            for step in list(block.find_insts(ir.Assign)):
                value = step.value
                if isinstance(value, ir.Global) and isinstance(value.value, EnumType):
                    enums[step.target.name] = value.value
                    block.remove(step)
                elif getattr(value, "op", "") == "getattr" and value.value.name in enums:
                    member = enums[value.value.name][value.attr]
                    step.value = ir.Const(member.value, value.loc, use_literal_type=False)
        return True


class _InnerLibrary(codegen.JITCodeLibrary):
    """An inner kernel becomes machine code within its callers, and so need not by itself."""

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        return 0
