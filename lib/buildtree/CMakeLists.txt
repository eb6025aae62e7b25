defsmith_library(buildtree USES symbol msbuild HIDES LLVMWindowsDriver)
