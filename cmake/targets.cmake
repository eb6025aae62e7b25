# How this project's own targets are declared.

# Gives `target` the project's warnings and include root.
function(defsmith_configure_target target)
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}/lib")
  set_property(GLOBAL APPEND PROPERTY DEFSMITH_TARGETS ${target})
  if(MSVC)
    target_compile_options(${target} PRIVATE /W3 /utf-8 /bigobj /Zc:preprocessor)
  else()
    # Designated initialisers leave fields at their defaults on purpose.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # std::stable_sort in libstdc++ 12 calls a deprecated function, which Clang blames on us.
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${DEFSMITH_WERROR})
endfunction()

# Links `target` with the libraries that follow, and makes its build fail if a source in the current
# folder includes a header of any other. A library must be declared before its users, which rules
# out cycles: lib/CMakeLists.txt has the order.
function(defsmith_use_layers target)
  set(allowed ${target})
  foreach(used IN LISTS ARGN)
    if(NOT TARGET ${used})
      message(FATAL_ERROR "${target} uses ${used}, which is not in a layer below it")
    endif()
    get_property(below TARGET ${used} PROPERTY DEFSMITH_ALLOWED_LAYERS)
    list(APPEND allowed ${below})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set_property(TARGET ${target} PROPERTY DEFSMITH_ALLOWED_LAYERS ${allowed})
  target_link_libraries(${target} PUBLIC ${ARGN})

  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
  set(script "${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake")
  add_custom_command(OUTPUT layers.stamp
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}" "-DALLOWED=${allowed}"
      -P "${script}"
    COMMAND "${CMAKE_COMMAND}" -E touch layers.stamp
    DEPENDS ${sources} "${script}" COMMENT "Checking the includes of ${target}" VERBATIM)
  target_sources(${target} PRIVATE layers.stamp)
endfunction()

# Makes the current folder of lib/ a library. It and its callers may include what USES names. HIDES
# names other projects' libraries, which its callers do not see.
function(defsmith_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;HIDES;EXCLUDE")
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
  if(arg_EXCLUDE)
    list(REMOVE_ITEM sources ${arg_EXCLUDE})
  endif()
  add_library(${name} STATIC ${sources})
  defsmith_configure_target(${name})
  defsmith_use_layers(${name} ${arg_USES})
  target_link_libraries(${name} PRIVATE ${arg_HIDES})
endfunction()

# Adds each folder below the current one that has a CMakeLists.txt.
function(defsmith_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endfunction()
