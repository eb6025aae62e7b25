defsmith_library(model USES binary buildtree deffile headers linklog)
