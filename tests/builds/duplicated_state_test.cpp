// Variables of which each module has its own. The program shows that by what it returns.

#include "builds/layers.h"

namespace defsmith::test {
namespace {

class State : public BuildTest {
protected:
  State() {
    copyIn(sourcePath("fixtures/layers/toolchain.cmake"), "toolchain.cmake");
    write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.19)
project(kit CXX)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(/Zc:threadSafeInit-)
add_library(kit SHARED kit.cpp)
add_executable(app app.cpp)
target_link_libraries(app kit)
)");
  }

  /// The DLL adds one to `counter`, and the program returns it.
  void writeSources(const std::string &header, const std::string &counter,
                    const std::string &library = "") const {
    write("kit.h", "#ifdef kit_EXPORTS\n#define API __declspec(dllexport)\n#else\n"
                   "#define API __declspec(dllimport)\n#endif\nAPI void add();\n" +
                       header);
    write("kit.cpp",
          fmt::format("#include \"kit.h\"\nvoid add() {{ ++{}; }}\n{}", counter, library));
    write("app.cpp",
          fmt::format("#include \"kit.h\"\nextern \"C\" int start() {{ add(); return {}; }}",
                      counter));
  }

  Strings buildAndFindWarnings() const {
    mustSucceed(run({"cmake", "-GNinja", "-Bbuild", "--toolchain", "toolchain.cmake"}));
    mustSucceed(ninja());
    JsonReport report(*this, {"fix", "build"});
    EXPECT_TRUE(exitsWith(0, report.result));
    return report.values("findings", "message", "id", "duplicated-state");
  }

  void expectTwoCopiesOf(const std::string &name) const {
    EXPECT_THAT(buildAndFindWarnings(), ElementsAre(HasSubstr(name)));
    EXPECT_TRUE(exitsWith(0, runWindows({"build/app.exe"})));
  }

  void expectOneCopy() const {
    EXPECT_THAT(buildAndFindWarnings(), IsEmpty());
    EXPECT_TRUE(exitsWith(1, runWindows({"build/app.exe"})));
  }
};

TEST_F(State, TheStaticOfAnInlineFunctionIsOneOnceTheBodyHasMoved) {
  writeSources("struct Registry { static int &get() { static int one; return one; } };",
               "Registry::get()");
  expectTwoCopiesOf("Registry::get()::one");
  Strings objects{"--consumer", "build/CMakeFiles/app.dir", "--library",
                  "build/CMakeFiles/kit.dir"};
  for (const Strings &command : {Strings{"fix"}, Strings{"audit", "build/kit.dll"}})
    EXPECT_THAT(JsonReport(*this, command + objects).findingIds(), ElementsAre("duplicated-state"));

  writeSources("struct Registry { API static int &get(); };", "Registry::get()",
               "int &Registry::get() { static int one; return one; }");
  expectOneCopy();
}

TEST_F(State, AConstantPointerToStateIsState) {
  writeSources("inline int *make() { static int cell; return &cell; }\n"
               "inline int &get() { static int *const one = make(); return *one; }",
               "get()");
  EXPECT_THAT(buildAndFindWarnings(),
              UnorderedElementsAre(HasSubstr("make()::cell"), HasSubstr("get()::one")));
}

TEST_F(State, AnInlineOrATemplatesVariableIsOneOnceItIsDefinedInTheDll) {
  writeSources("inline int count;", "count");
  expectTwoCopiesOf("count");
  writeSources("API extern int count;", "count", "int count;");
  expectOneCopy();

  writeSources("template <class T> struct Box { static inline int count; };", "Box<int>::count");
  expectTwoCopiesOf("Box<int>::count");
  writeSources("template <class T> struct Box { API static int count; };", "Box<int>::count",
               "template <class T> int Box<T>::count; template struct Box<int>;");
  expectOneCopy();
}

TEST_F(State, AThreadLocalVariableIsToBeReachedThroughAFunction) {
  write("kit.h", "inline thread_local int count;");
  compile("kit.cpp", "#include \"kit.h\"\nint first() { return count; }", {"/std:c++17"});
  compile("app.cpp", "#include \"kit.h\"\nint second() { return count; }", {"/std:c++17"});
  EXPECT_THAT(JsonReport(*this, {"fix", "--consumer", "app.obj", "--library", "kit.obj"})
                  .values("findings", "advice"),
              ElementsAre(HasSubstr("export a function")));
}

TEST_F(State, AStaticLibrarysIsOneOnceThatIsADll) {
  write("util.cpp", "static const int step = 1; int &counter() { static int n; return n; }\n");
  append("CMakeLists.txt",
         "add_library(util STATIC util.cpp)\ntarget_link_libraries(kit PUBLIC util)\n");
  writeSources("int &counter();", "counter()");
  expectTwoCopiesOf("counter()::n,");

  replace("CMakeLists.txt", "STATIC util.cpp)",
          "SHARED util.cpp)\nset_property(TARGET util PROPERTY WINDOWS_EXPORT_ALL_SYMBOLS ON)");
  expectOneCopy();
}

TEST_F(State, ConstantsTheRuntimesAndWhatNoProcessHasTwiceAreLeftOut) {
  writeSources(R"(
    API extern int count;
    struct Text { Text(); int size; };
    inline Text::Text() : size(0) {}
    inline constexpr int table[] = {0, 1};
    inline int size() { static const Text text; static const char *const name = ""; return text.size + *name; }
    inline int (*pick())() { return size; }
    inline int more() {
      static const Text rows[2][2];
      static int (*const function)() = pick();
      static const char *names[] = {"", ""};
      return rows[0][0].size + function() + *names[0];
    }
    extern "C" inline int *__local_stdio_printf_options() { static int _OptionsStorage; return &_OptionsStorage; }
    namespace std { template <class T> struct numpunct { static inline int id; }; }
    inline int zero() { return *table + more() + *__local_stdio_printf_options() + std::numpunct<char>::id; })",
               "(&count)[zero()]", "int count;");
  // These two programs and this DLL are never loaded together.
  write("own.cpp",
        "inline int alone; extern \"C\" __declspec(dllexport) int start() { return alone; }");
  append("CMakeLists.txt", "add_library(plugin SHARED own.cpp)\n"
                           "foreach(name one two)\nadd_executable(${name} own.cpp)\n"
                           "target_link_libraries(${name} kit)\nendforeach()\n");
  expectOneCopy();
}

} // namespace
} // namespace defsmith::test
