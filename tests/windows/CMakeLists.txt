if(WIN32)
  find_program(DEFSMITH_MSVC_COMPILER cl REQUIRED)
  cmake_path(REPLACE_FILENAME DEFSMITH_MSVC_COMPILER link.exe OUTPUT_VARIABLE linker)
  set(compiler "${DEFSMITH_MSVC_COMPILER}")
else()
  set(compiler "${LLVM_TOOLS_BINARY_DIR}/clang-cl$<SEMICOLON>--target=x86_64-pc-windows-msvc")
  set(linker "${LLVM_TOOLS_BINARY_DIR}/lld-link")

  # These tests need the defsmith.exe of scripts/cross-windows, so that script runs them, not ctest.
  add_executable(windows_tests visual_studio_test.cpp wine_test.cpp)
  defsmith_configure_test_target(windows_tests)
  set_target_properties(windows_tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  target_link_libraries(windows_tests PRIVATE harness)
  add_dependencies(windows_tests defsmith)
endif()

add_test(NAME windows.Toolchain COMMAND "${CMAKE_COMMAND}" "-DDEFSMITH=$<TARGET_FILE:defsmith>"
  "-DCOMPILER=${compiler}" "-DLINKER=${linker}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/work"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/toolchain_test.cmake")
set_tests_properties(windows.Toolchain PROPERTIES LABELS windows)
