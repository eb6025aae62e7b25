defsmith_library(msbuild USES support HIDES EXPAT::EXPAT)
