# What the build needs, from conda-forge: the route for Windows, and for Linux without Debian's
# LLVM 22. On Windows, Visual Studio's C++ tools must be installed too.
name: defsmith
channels:
  - conda-forge
  - nodefaults
dependencies:
  - llvmdev=22
  - clangdev=22
  - clangxx=22
  - lld=22
  - liblief=0.17
  - cli11
  - expat
  - fmt
  - gtest
  - gmock
  - zlib
  - zstd
  - libxml2-devel
  - cmake>=3.25
  - ninja
