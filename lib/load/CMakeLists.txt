defsmith_library(load USES binary)
