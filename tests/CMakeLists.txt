find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

set(DEFSMITH_CACHE "${PROJECT_SOURCE_DIR}/.cache" CACHE PATH
  "Where the downloaded test material and the Wine prefix are kept")

function(defsmith_configure_test_target target)
  defsmith_configure_target(${target})
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}/tests")
  set_property(GLOBAL APPEND PROPERTY DEFSMITH_TEST_TARGETS ${target})
  # Optimising test bodies takes far longer than running them.
  target_compile_options(${target} PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
endfunction()

# Makes one test program from the current folder's sources.
function(defsmith_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  defsmith_configure_test_target(${name}_tests)
  set_target_properties(${name}_tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  target_link_libraries(${name}_tests PRIVATE harness ${arg_USES})
  gtest_discover_tests(${name}_tests TEST_PREFIX "${name}." NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${name} TIMEOUT 900)
endfunction()

# The same, for tests that run the program.
function(defsmith_end_to_end_tests name)
  defsmith_tests(${name} ${ARGN})
  # scripts/fuzz runs only the tests that need no program.
  if(NOT DEFSMITH_SANITIZE)
    add_dependencies(${name}_tests defsmith)
  endif()
endfunction()

defsmith_add_subdirectories()
