defsmith_library(diagnose USES link)
