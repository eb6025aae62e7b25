defsmith_library(tensorflow USES buildtree deffile headers)
