# Nearly half of a compile, and of a run of clang-tidy, is parsing other projects' headers. The
# source shares one precompiled set of them, and the tests another.

set(common "${PROJECT_SOURCE_DIR}/lib/support/common.h")
target_precompile_headers(support PRIVATE ${common})
if(TARGET harness)
  target_precompile_headers(harness PRIVATE ${common} <gmock/gmock.h> <llvm/Support/JSON.h>)
endif()

get_property(all GLOBAL PROPERTY DEFSMITH_TARGETS)
get_property(tests GLOBAL PROPERTY DEFSMITH_TEST_TARGETS)
list(REMOVE_ITEM all support harness)
foreach(target IN LISTS all)
  if(target IN_LIST tests)
    target_precompile_headers(${target} REUSE_FROM harness)
  else()
    target_precompile_headers(${target} REUSE_FROM support)
  endif()
endforeach()
