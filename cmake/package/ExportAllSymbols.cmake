# Gives every shared library of a project its export list, with no edit to the project:
#
#   cmake -B build -DCMAKE_PROJECT_INCLUDE=DIR/share/cmake/defsmith/ExportAllSymbols.cmake

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/defsmithConfig.cmake")
if(NOT COMMAND defsmith_export_all_symbols)
  message(FATAL_ERROR "${defsmith_NOT_FOUND_MESSAGE}")
endif()
defsmith_export_all_symbols()
