defsmith_library(discover USES link tensorflow)
