defsmith_end_to_end_tests(manual USES report)
