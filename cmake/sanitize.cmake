# The build that scripts/fuzz uses: the parsers under ASan and UBSan, with libFuzzer's coverage. The
# code of their tests is left plain.

set(parsers support symbol binary deffile msbuild buildtree linklog)

foreach(parser IN LISTS parsers)
  target_compile_options(${parser} PRIVATE
    -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  target_link_options(${parser} INTERFACE -fsanitize=address,undefined)
endforeach()

# Nearly all of this file is LLVM's parser, inlined from a header.
set_source_files_properties(lib/symbol/itanium_expansion.cpp TARGET_DIRECTORY symbol PROPERTIES
  COMPILE_OPTIONS "-O0;-fno-sanitize=all" SKIP_PRECOMPILE_HEADERS ON)
