# These tests need a Unix shell and setenv.
if(DEFSMITH_WITH_CLANG AND NOT WIN32)
  defsmith_end_to_end_tests(variables)
endif()
