defsmith_library(link USES model)
