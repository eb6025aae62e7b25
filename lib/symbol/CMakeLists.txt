defsmith_library(symbol USES support HIDES LLVMCore)
