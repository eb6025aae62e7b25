defsmith_tests(msbuild USES msbuild)
