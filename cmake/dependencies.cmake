# Finds the libraries that defsmith links and wraps each in one interface target.

find_package(LLVM REQUIRED CONFIG)
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "defsmith needs LLVM 19 or later, and found ${LLVM_VERSION} in ${LLVM_DIR}")
endif()
file(WRITE "${PROJECT_BINARY_DIR}/llvm-tools.txt" "${LLVM_TOOLS_BINARY_DIR}")
find_package(fmt 9 REQUIRED CONFIG)
find_package(CLI11 2 REQUIRED CONFIG)
find_package(EXPAT REQUIRED)

# A cross-build has only fmt's headers, which alone take twice as long to compile.
set(fmt_library $<IF:$<BOOL:${CMAKE_CROSSCOMPILING}>,fmt::fmt-header-only,fmt::fmt>)

# LLVM's components are static libraries: against the shared one, start-up takes six times as long.
add_library(defsmith_llvm INTERFACE)
target_include_directories(defsmith_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(defsmith_llvm INTERFACE LLVMSupport LLVMDemangle ${fmt_library})

if(DEFSMITH_WITH_CLANG)
  find_package(Clang REQUIRED CONFIG HINTS "${LLVM_DIR}/../clang")

  # Packagers tie Clang's static libraries to the shared LLVM. Two copies of LLVM in one program
  # abort at start-up, so point them at the components.
  set(llvm_for_clang LLVMFrontendOpenMP LLVMFrontendHLSL LLVMFrontendDriver LLVMOption
    LLVMProfileData LLVMWindowsDriver LLVMMCParser LLVMTextAPI LLVMPlugins LLVMSupport)
  foreach(component IN LISTS llvm_for_clang)
    if(NOT TARGET ${component})
      list(REMOVE_ITEM llvm_for_clang ${component})
    endif()
  endforeach()
  foreach(library IN LISTS CLANG_EXPORTED_TARGETS)
    if(NOT TARGET ${library})
      continue()
    endif()
    get_target_property(needs ${library} INTERFACE_LINK_LIBRARIES)
    if("LLVM" IN_LIST needs)
      list(REMOVE_ITEM needs LLVM)
      set_property(TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES ${needs} ${llvm_for_clang})
    endif()
  endforeach()

  add_library(defsmith_clang INTERFACE)
  target_include_directories(defsmith_clang SYSTEM INTERFACE ${CLANG_INCLUDE_DIRS})
  target_link_libraries(defsmith_clang INTERFACE clangTooling)
endif()

if(DEFSMITH_WITH_LIEF)
  add_library(defsmith_lief INTERFACE)
  find_package(LIEF QUIET CONFIG)
  if(TARGET LIEF::LIEF)
    target_link_libraries(defsmith_lief INTERFACE LIEF::LIEF)
  else()
    # Debian's package has no CMake files. Its archive, with Mbed TLS's, spares every run the
    # loading of four shared libraries.
    find_path(LIEF_INCLUDE_DIR LIEF/PE.hpp)
    find_library(LIEF_LIBRARY libLIEF.a)
    find_library(MBEDX509_LIBRARY libmbedx509.a)
    find_library(MBEDCRYPTO_LIBRARY libmbedcrypto.a)
    if(NOT (LIEF_INCLUDE_DIR AND LIEF_LIBRARY AND MBEDX509_LIBRARY AND MBEDCRYPTO_LIBRARY))
      message(FATAL_ERROR "LIEF was not found. Install it (on Debian, liblief-dev and "
        "libmbedtls-dev), or configure with -DDEFSMITH_WITH_LIEF=OFF.")
    endif()
    target_include_directories(defsmith_lief SYSTEM INTERFACE "${LIEF_INCLUDE_DIR}")
    target_link_libraries(defsmith_lief INTERFACE
      "${LIEF_LIBRARY}" "${MBEDX509_LIBRARY}" "${MBEDCRYPTO_LIBRARY}")
  endif()
endif()
