# Fails if a source file in FOLDER includes a header from a folder of lib/ that is not in ALLOWED.
# All of lib/ has one include root, so the compiler would find any header.
#
#   cmake -DFOLDER=lib/binary "-DALLOWED=binary;symbol;support" -P check_layers.cmake

cmake_minimum_required(VERSION 3.25)

file(GLOB sources "${FOLDER}/*.cpp" "${FOLDER}/*.h")
foreach(source IN LISTS sources)
  file(STRINGS "${source}" includes REGEX "^ *# *include *\"[^\"]*/")
  foreach(include IN LISTS includes)
    string(REGEX MATCH "\"(([^/]*)/[^\"]*)" header "${include}")
    if(NOT CMAKE_MATCH_2 IN_LIST ALLOWED)
      message(SEND_ERROR "${source} includes ${CMAKE_MATCH_1}, and its CMakeLists.txt does not "
        "name that library under USES.")
    endif()
  endforeach()
endforeach()
