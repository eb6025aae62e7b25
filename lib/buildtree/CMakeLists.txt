defsmith_library(buildtree USES symbol HIDES LLVMWindowsDriver)
