// patch --style class.

#include "patch/two_sides.h"
#include "support/text.h"

namespace defsmith::test {
namespace {

class ClassStyle : public TwoSides {
protected:
  const std::string api = exportMacro("API", "kit_EXPORTS");
};

TEST_F(ClassStyle, MarksEachClassOnceAndWhatThatDoesNotReach) {
  build(api + R"(
    struct Shape {
      API int old();
      int area();
      static int count;
      template <class T> T as();
      friend int compare(Shape, Shape);
      struct Corner { int angle(); };
    };
    struct Unused { int get(); };
    int open();)",
        R"(int Shape::old() { return 1; }
           int Shape::area() { return 2; }
           int Shape::count = 4;
           template <class T> T Shape::as() { return 8; }
           template int Shape::as<int>();
           int compare(Shape, Shape) { return 16; }
           int Shape::Corner::angle() { return 32; }
           int Unused::get() { return 0; }
           int open() { return 100; })",
        R"(extern "C" int start() {
             Shape s;
             return s.old() + s.area() + s.count + s.as<int>() + compare(s, s) +
                    Shape::Corner().angle() + open();
           })");
  EXPECT_TRUE(exitsWith(0, patch({"--style", "class"}).result));
  EXPECT_EQ(read("include/kit.h"), api + R"(
    struct API Shape {
      int old();
      int area();
      static int count;
      template <class T> API T as();
      friend API int compare(Shape, Shape);
      struct API Corner { int angle(); };
    };
    struct Unused { int get(); };
    API int open();)");
  EXPECT_EQ(rebuildAndRun(), 163);
}

TEST_F(ClassStyle, FallsBackOnMembersForJustTheClassesThatCannotBeExported) {
  // As with a vector of unique_ptr, Owner's copy constructor is declared and does not compile.
  build(api + R"(
    template <class T> struct List { List() {} List(const List &) { T::copy(); } };
    struct First { int get(); };
    struct Owner { int get(); List<int> list; };
    struct Last { int get(); };
    struct Table { int get(); static const int table[1]; };)",
        R"(int First::get() { return 1; } int Owner::get() { return 2; }
           int Last::get() { return 4; } const int Table::table[1] = {8};
           int Table::get() { return 0; })",
        // A mark on the class would take in the table, whose address would be no constant then.
        R"(constexpr const int *unused = Table::table;
           extern "C" int start() {
             First first; Owner owner; Last last; Table table;
             return first.get() + owner.get() + last.get() + table.get();
           })");
  JsonReport report = patch({"--style", "class"});
  EXPECT_TRUE(exitsWith(0, report.result));
  EXPECT_THAT(report.result.output, HasSubstr("members of Owner, Table,"));
  EXPECT_THAT(read("include/kit.h"),
              testing::AllOf(HasSubstr("struct API First"), HasSubstr("struct API Last"),
                             HasSubstr("struct Owner { API int get()")));
  EXPECT_EQ(rebuildAndRun(), 7);
}

TEST_F(ClassStyle, FallsBackWhereTheDllWouldLackWhatTheClassNeeds) {
  build(api + R"(
    int hook();
    int helper();
    struct Calls { int get(); int other() { return hook(); } };
    struct Defers { int get(); inline int other(); };
    struct Sound { int get(); int other() { return helper(); } };)",
        R"(int Calls::get() { return 1; } int Defers::get() { return 2; }
           int Sound::get() { return 4; } int helper() { return 0; })",
        R"(int hook() { return 8; }
           inline int Defers::other() { return 16; }
           extern "C" int start() {
             Calls calls; Defers defers; Sound sound;
             return calls.get() + defers.get() + sound.get() + calls.other() + defers.other();
           })");
  EXPECT_THAT(patch({"--style", "class"}).result.output, HasSubstr("members of Calls, Defers,"));
  EXPECT_EQ(rebuildAndRun(), 31);
}

TEST_F(ClassStyle, ChecksAConsumerThatNeedsNoneOfTheMembers) {
  build(api + "struct Kit { int get(); static const int id; };", "int Kit::get() { return 1; }",
        "extern \"C\" int start() { Kit kit; return kit.get(); }");
  compile("own.cpp", "#include \"include/kit.h\"\nconst int Kit::id = 1;");
  EXPECT_TRUE(exitsWith(0, patch({"--style", "class", "--consumer", "own.obj"}).result));
  EXPECT_TRUE(exitsWith(0, run({llvmTool("clang-cl"), "/c", "own.cpp"})));
}

} // namespace
} // namespace defsmith::test
