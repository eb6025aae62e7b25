defsmith_library(tensorflow USES model)
