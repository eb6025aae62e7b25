if(DEFSMITH_WITH_CLANG)
  defsmith_library(headers USES symbol HIDES defsmith_clang EXCLUDE without_clang.cpp)
  set_source_files_properties(flags.cpp PROPERTIES COMPILE_DEFINITIONS
    "CLANG_RESOURCE_FOLDER=\"${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}\"")
else()
  add_library(headers STATIC without_clang.cpp)
  defsmith_configure_target(headers)
  defsmith_use_layers(headers symbol)
endif()
