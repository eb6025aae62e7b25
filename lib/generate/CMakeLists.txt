defsmith_library(generate USES diagnose)
