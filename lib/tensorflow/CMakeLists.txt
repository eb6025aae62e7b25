defsmith_library(tensorflow USES link)
