# Cures a failed link from end to end with the compiler and linker given: on Windows, Microsoft's.
#   cmake -DDEFSMITH=... -DCOMPILER=... -DLINKER=... -DWORK=... -P toolchain_test.cmake

cmake_minimum_required(VERSION 3.25)
set(folder "${WORK}/내 프로젝트 پروژه")

# Leaves what the command printed in `output`. `expected` is a regular expression.
function(run expected)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${folder}" RESULT_VARIABLE code
    OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT code MATCHES "^(${expected})$")
    message(FATAL_ERROR "${ARGN}\nexited with ${code}, not ${expected}:\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

# The arguments are the command that must cure the link.
function(check_cure)
  file(REMOVE_RECURSE "${WORK}")
  file(COPY "${CMAKE_CURRENT_LIST_DIR}/../../fixtures/shapes/" DESTINATION "${folder}")
  run(0 ${COMPILER} /c /GS- /Zl /DBUILDING_SHAPES shapes.cpp)
  run(0 ${COMPILER} /c /GS- /Zl app.cpp)
  run(0 "${LINKER}" @shapes.rsp)

  # link.exe exits with the number of its last error.
  set(link_app "${LINKER}" /entry:start /subsystem:console app.obj shapes.lib)
  run("1|1120" ${link_app})
  file(WRITE "${folder}/link.log" "${output}")

  run(0 ${ARGN} --library shapes.rsp --def shapes.def --relink)
  run(0 ${link_app})
  run(0 "${DEFSMITH}" audit shapes.dll --implib shapes.lib --def shapes.def --consumer app.exe)
  if(CMAKE_HOST_WIN32)
    # A square of side 6, its 4 sides, and version 1.
    run(41 "${folder}/app.exe")
  endif()
endfunction()

check_cure("${DEFSMITH}" fix --consumer app.obj --linker "${LINKER}")
check_cure("${DEFSMITH}" fix --log link.log --linker "${LINKER}")

if(CMAKE_HOST_WIN32)
  # No developer prompt, and the `link` of Git's MSYS2 first on PATH.
  set(path "$ENV{ProgramFiles}/Git/usr/bin" "$ENV{CONDA_PREFIX}/Library/bin" "$ENV{SystemRoot}/System32")
  list(TRANSFORM path PREPEND "--modify;PATH=path_list_append:")
  check_cure("${CMAKE_COMMAND}" -E env --unset=VCToolsInstallDir --unset=VCINSTALLDIR --unset=LIB
    --unset=PATH ${path} "${DEFSMITH}" fix --consumer app.obj --linker link)
endif()
