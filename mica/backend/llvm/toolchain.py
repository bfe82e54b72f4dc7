"""LLVM itself: its parser, its passes and its code generator."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from llvmlite import binding

PASSES = {
    "adce": "add_aggressive_dce_pass",
    "aggressive-instcombine": "add_aggressive_instcombine_pass",
    "argpromotion": "add_argument_promotion_pass",
    "break-crit-edges": "add_break_critical_edges_pass",
    "dce": "add_dead_code_elimination_pass",
    "deadargelim": "add_dead_arg_elimination_pass",
    "dse": "add_dead_store_elimination_pass",
    "function-attrs": "add_post_order_function_attributes_pass",
    "globaldce": "add_global_dead_code_eliminate_pass",
    "globalopt": "add_global_opt_pass",
    "instcombine": "add_instruction_combine_pass",
    "ipsccp": "add_ipsccp_pass",
    "jump-threading": "add_jump_threading_pass",
    "lcssa": "add_lcssa_pass",
    "loop-deletion": "add_loop_deletion_pass",
    "loop-reduce": "add_loop_strength_reduce_pass",
    "loop-rotate": "add_loop_rotate_pass",
    "loop-simplify": "add_loop_simplify_pass",
    "loop-unroll": "add_loop_unroll_pass",
    "loop-unroll-and-jam": "add_loop_unroll_and_jam_pass",
    "lower-switch": "add_lower_switch_pass",
    "memcpyopt": "add_mem_copy_opt_pass",
    "mergefunc": "add_merge_functions_pass",
    "mergereturn": "add_unify_function_exit_nodes_pass",
    "newgvn": "add_new_gvn_pass",
    "partial-inliner": "add_partial_inliner_pass",
    "reassociate": "add_reassociate_pass",
    "reg2mem": "add_register_to_memory_pass",
    "rpo-function-attrs": "add_rpo_function_attrs_pass",
    "sccp": "add_sccp_pass",
    "simplifycfg": "add_simplify_cfg_pass",
    "sink": "add_sinking_pass",
    "sroa": "add_sroa_pass",
    "tailcallelim": "add_tail_call_elimination_pass",
}
"""The passes that can be asked for, by the names that LLVM's `opt` gives them, with llvmlite's methods."""

FAST, OPTIMIZING = 0, 2
"""Levels of the code generator."""
_PIPELINE_LEVEL = 3


class InvalidModule(Exception):
    """LLVM's parser or verifier rejected a module."""


@functools.cache
def _target() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    binding.initialize_native_asmparser()
    return binding.Target.from_default_triple()


@functools.cache
def machine(level: int) -> Any:
    """For the architecture's baseline processor, so that a finding shows on any host like this one."""
    return _target().create_target_machine(opt=level, reloc="pic", codemodel="small")


@functools.cache
def _header() -> str:
    return f'target datalayout = "{machine(FAST).target_data}"\ntarget triple = "{machine(FAST).triple}"\n'


def with_target(text: str) -> str:
    return _header() + text


@contextmanager
def parsed(text: str) -> Iterator[Any]:
    """The module has a context of its own, because a context keeps every constant that it has seen."""
    with binding.create_context() as context:
        try:
            module = binding.parse_assembly(with_target(text), context)
        except RuntimeError as error:
            raise InvalidModule(str(error)) from None
        with module:
            verify(module)
            yield module


def verify(module: Any) -> None:
    """The passes and the code generator would end the process on an invalid module."""
    try:
        module.verify()
    except RuntimeError as error:
        raise InvalidModule(str(error)) from None


def optimize(module: Any, passes: Sequence[str] | None) -> None:
    """Run the named passes, or else LLVM's own pipeline."""
    options = binding.create_pipeline_tuning_options(_PIPELINE_LEVEL)
    with binding.create_pass_builder(machine(OPTIMIZING), options) as builder:
        manager = builder.getModulePassManager() if passes is None else binding.ModulePassManager()
        for name in passes or ():
            getattr(manager, PASSES[name])()
        manager.run(module, builder)
        # llvmlite's own `close` resolves to a base class's method that frees nothing.
        binding.newpassmanagers.NewPassManager._dispose(manager)
        manager.detach()
    if passes:
        verify(module)
