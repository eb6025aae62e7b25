defsmith_library(actions USES diagnose HIDES LLVMWindowsDriver)
