// GoogleTest's own `main` is not used. On Windows conda-forge's gmock.dll and gtest_main.dll each
// hold a copy of GoogleTest, so that one would find no test and report success.

#include <gmock/gmock.h>

#include <iostream>

int main(int count, char **arguments) {
  testing::InitGoogleMock(&count, arguments);
  if (testing::UnitTest::GetInstance()->total_test_count() == 0) {
    std::cerr << "This program holds no test.\n";
    return 1;
  }
  return RUN_ALL_TESTS();
}
