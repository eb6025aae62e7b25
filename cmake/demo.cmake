# A build whose links fail, `defsmith fix build --apply`, and the same build succeeding.
# Run with `cmake -P` once build/bin/defsmith exists. It works in build/demo, or in WORK.

cmake_minimum_required(VERSION 3.25)
if(NOT BUILD)
  set(BUILD "${CMAKE_CURRENT_LIST_DIR}/../build")
endif()
if(NOT WORK)
  set(WORK "${BUILD}/demo")
endif()
file(REMOVE_RECURSE "${WORK}")
file(COPY "${CMAKE_CURRENT_LIST_DIR}/../fixtures/layers/" DESTINATION "${WORK}")

# clang-cl and lld-link come from the LLVM that the program was built with.
file(READ "${BUILD}/llvm-tools.txt" llvm_tools)
cmake_path(CONVERT "${BUILD}/bin;${llvm_tools}" TO_NATIVE_PATH_LIST tools)
if(CMAKE_HOST_WIN32)
  set(ENV{PATH} "${tools};$ENV{PATH}")
else()
  set(ENV{PATH} "${tools}:$ENV{PATH}")
endif()

function(say text)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E echo "${text}")
endfunction()

# Runs a command, and stops the demo unless its exit code is `expected`. Sets `output`.
function(run expected)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${WORK}" RESULT_VARIABLE code
    OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT code EQUAL expected)
    message(FATAL_ERROR "${ARGV1} exited with ${code}, not ${expected}:\n${output}")
  endif()
  string(STRIP "${output}" output)
  set(output "${output}" PARENT_SCOPE)
endfunction()

# The same, showing the command and the part of its output that matches `pattern`.
function(show pattern expected)
  list(JOIN ARGN " " command)
  say("$ ${command}")
  run(${expected} ${ARGN})
  string(REGEX MATCH "${pattern}" shown "${output}")
  if(NOT shown STREQUAL output)
    say("...")
  endif()
  say("${shown}")
endfunction()

run(0 "${CMAKE_COMMAND}" -G Ninja -B build --toolchain toolchain.cmake)
show("lld-link: error: [^\n]*" 1 ninja -C build -k 0)
say("")
show(".*" 0 defsmith fix build --apply)
say("")
show("\\[5/5][^\n]*" 0 ninja -C build -j 1)
