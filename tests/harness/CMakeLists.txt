file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(harness STATIC ${sources})
defsmith_configure_test_target(harness)
target_link_libraries(harness PUBLIC binary GTest::gmock)
set_source_files_properties(locations.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\";BUILD_FOLDER=\"${PROJECT_BINARY_DIR}\";\
CACHE_FOLDER=\"${DEFSMITH_CACHE}\";LLVM_TOOLS_FOLDER=\"${LLVM_TOOLS_BINARY_DIR}\"")
