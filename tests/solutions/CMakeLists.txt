# These tests need a Unix shell and setenv. On Windows, scripts/check-solution.ps1 takes their place.
if(NOT WIN32)
  defsmith_end_to_end_tests(solutions USES buildtree)
  target_compile_definitions(solutions_tests PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}")
endif()
