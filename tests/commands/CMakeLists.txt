defsmith_end_to_end_tests(commands USES report)
target_compile_definitions(commands_tests PRIVATE
  $<$<BOOL:${DEFSMITH_WITH_CLANG}>:DEFSMITH_WITH_CLANG>)
