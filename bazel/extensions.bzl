"""Under Bzlmod, declares the repository that a WORKSPACE declares by itself."""

load(":repository.bzl", "defsmith_program")

def _program_impl(_ctx):
    defsmith_program(name = "defsmith_program")

program = module_extension(implementation = _program_impl)
