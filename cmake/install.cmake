# What `cmake --install` lays out. Each part finds the others by a relative path, so the folders
# are fixed and the whole tree can be moved.

include(CMakePackageConfigHelpers)

if(MSVC)
  # conda-forge's DLLs and Microsoft's runtime go beside the program.
  list(TRANSFORM CMAKE_PREFIX_PATH APPEND /bin OUTPUT_VARIABLE dll_folders)
  install(TARGETS defsmith
    RUNTIME_DEPENDENCIES DIRECTORIES ${dll_folders}
      PRE_EXCLUDE_REGEXES "^(api|ext)-ms-" "^(vcruntime|msvcp|ucrtbase)"
      POST_EXCLUDE_REGEXES "[/\\\\][Ss]ystem32[/\\\\]"
    RUNTIME DESTINATION bin COMPONENT program)
  set(CMAKE_INSTALL_SYSTEM_RUNTIME_COMPONENT program)
  include(InstallRequiredSystemLibraries)
else()
  install(TARGETS defsmith RUNTIME DESTINATION bin COMPONENT program)
endif()

if(DEFSMITH_WITH_CLANG)
  install(DIRECTORY "${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/"
    DESTINATION lib/defsmith/clang/include COMPONENT clang-headers)
endif()

# The package holds a program to run, so it suits a project that builds for any machine.
configure_file(cmake/package/defsmithConfig.cmake.in package/defsmithConfig.cmake @ONLY)
write_basic_package_version_file(package/defsmithConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES
    "${PROJECT_BINARY_DIR}/package/defsmithConfig.cmake"
    "${PROJECT_BINARY_DIR}/package/defsmithConfigVersion.cmake"
    cmake/package/defsmithConsumers.cmake
    cmake/package/defsmithExportAll.cmake
    cmake/package/defsmithFlags.cmake
    cmake/package/defsmithFunctions.cmake
    cmake/package/ExportAllSymbols.cmake
  DESTINATION share/cmake/defsmith COMPONENT integration)

install(DIRECTORY bazel/ DESTINATION share/defsmith/bazel COMPONENT integration)
install(FILES msbuild/defsmith.targets DESTINATION share/defsmith/msbuild COMPONENT integration)
