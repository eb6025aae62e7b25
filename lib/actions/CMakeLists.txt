defsmith_library(actions USES diagnose)
