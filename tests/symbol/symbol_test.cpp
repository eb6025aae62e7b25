#include "harness/workspace.h"
#include "symbol/demangle.h"
#include "symbol/ownership.h"
#include "symbol/twin_filter.h"
#include "symbol/twin_index.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>

namespace defsmith::test {
namespace {

TEST(Decoration, SpellsX86NamesAsALinkerReadsThem) {
  for (auto [object, entry] : {std::pair("_f", "f"),
                               {"__f", "_f"},
                               {"_f@8", "_f@8"},
                               {"@f@8", "@f@8"},
                               {"f@@8", "f@@8"},
                               {"?f@@YAXXZ", "?f@@YAXXZ"}}) {
    EXPECT_EQ(listSpelling(object, Machine::X86), entry);
    EXPECT_EQ(objectSpelling(entry, Machine::X86), object);
  }
  EXPECT_EQ(listSpelling("_f", Machine::X64), "_f");
}

TEST(Shape, FindsTheNameInsideAnyDeclaration) {
  for (auto [text, name] :
       {std::pair("void (__cdecl * __cdecl a::handler(int))(int)", "a::handler"),
        {"int (__cdecl *a::callback)(int)", "a::callback"},
        {"int (*a::table)[3]", "a::table"},
        {"public: bool __cdecl a::B<int (__cdecl *)(void)>::operator<(int) const",
         "a::B::operator<"},
        {"class a::S & __cdecl a::operator<<<char>(class a::S &, char)", "a::operator<<"},
        {"public: void __cdecl a::B::operator()(void)", "a::B::operator()"},
        {"public: virtual __cdecl a::B::~B(void)", "a::B::~B"},
        {"const a::B::`vftable'{for `a::C'}", "a::B::`vftable'"},
        {"a::B::run", "a::B::run"}})
    EXPECT_EQ(llvm::join(identifiersOf(shapeOfText(text).value().name), "::"), name);
}

class Names : public WorkspaceTest {
protected:
  // The external names that `code` defines, as the compiler mangles them.
  std::set<std::string> namesOf(StringRef code) {
    compile("a.cpp", code);
    return externalNames("--defined-only", {"a.obj"});
  }

  // The cause that relates the one name of each side, as the filter and the comparison see it.
  std::string relation(StringRef wantedCode, StringRef definedCode) {
    std::string defined = *namesOf(definedCode).begin();
    Shape wanted = shapeOfName(*namesOf(wantedCode).begin(), machine).value();
    std::vector<TwinMatch> twins = TwinIndex(StringRef(defined), machine).twinsOf(wanted);
    TwinFilter filter(machine);
    filter.add(wanted);
    if (!twins.empty() && !filter.mayBeTwin(defined))
      return "lost by the filter";
    return twins.empty() ? "unrelated" : causeId(twins.front().likeness.cause).str();
  }
};

// The index compares only a few neighbours, and must still find what comparing every pair finds.
TEST_F(Names, AmongHundredsOfOverloadsTheClosestTwinIsFound) {
  auto overloads = [&](StringRef parameters) {
    std::string code;
    for (int i = 0; i < 200; ++i)
      code += fmt::format("void put({}) {{}}\n", fmt::format(fmt::runtime(parameters.str()), i));
    return namesOf("template <int> struct N;" + code);
  };
  for (auto [wantedForm, definedForm] : {std::pair("class A{} *", "struct A{} *"),
                                         {"const struct A{} *, long", "class A{} *, int"},
                                         {"N<{}> *, float", "N<{}> *, int"},
                                         {"float, struct A{} *", "int, struct A{} *"},
                                         {"float, int (*)[1{}]", "int, int (*)[1{}]"}}) {
    std::set<std::string> defined = overloads(definedForm);
    TwinIndex index(std::vector<StringRef>(defined.begin(), defined.end()), machine);
    std::vector<ErasedForms> all;
    for (const std::optional<Shape> &shape : index.shapes())
      all.emplace_back(shape.value());
    for (const std::string &name : overloads(wantedForm)) {
      ErasedForms wanted(shapeOfName(name, machine).value());
      std::set<Likeness> everyPair;
      for (const ErasedForms &other : all)
        everyPair.insert(compareShapes(wanted, other).value());
      ASSERT_EQ(index.twinsOf(wanted.shape).at(0).likeness, *everyPair.begin()) << name;
    }
  }
}

TEST_F(Names, SpecialMembersHaveTwins) {
  auto member = [](StringRef declaration, StringRef definition) {
    return fmt::format("namespace n {{ struct A {{ {}; }}; {} }}", declaration, definition);
  };
  EXPECT_EQ(relation(member("A(int)", "A::A(int) {}"), member("A(long)", "A::A(long) {}")),
            "integer-type");
  EXPECT_EQ(relation(member("~A()", "A::~A() {}"), member("private: ~A()", "A::~A() {}")),
            "access");
  EXPECT_EQ(relation(member("void operator+=(int)", "void A::operator+=(int) {}"),
                     member("void operator+=(int) const", "void A::operator+=(int) const {}")),
            "qualifier");
  EXPECT_EQ(relation(member("template <class T> A(T)", "template <> A::A(int) {}"),
                     member("template <class T> A(T)", "template <> A::A(float) {}")),
            "template-arguments");
  EXPECT_EQ(relation("namespace n { inline namespace v1 { struct A; void operator-(A &) {} } }",
                     "namespace n { inline namespace v2 { struct A; void operator-(A &) {} } }"),
            "inline-namespace");
}

TEST_F(Names, OnX86AStaticMethodDiffersInItsQualifierNotItsConvention) {
  machine = Machine::X86;
  EXPECT_EQ(relation("struct A { void f(); }; void A::f() {}",
                     "struct A { static void f(); }; void A::f() {}"),
            "qualifier");
}

TEST_F(Names, SimilarSpellingIsNoRelation) {
  for (auto [wanted, defined] :
       {std::pair("namespace a { void run() {} }", "namespace b { void run() {} }"),
        {"namespace a { void run() {} }", "namespace a { namespace detail { void run() {} } }"},
        {"namespace layer1 { void run() {} }", "namespace layer2 { void run() {} }"},
        {"namespace a { void run() {} }", "extern \"C\" void run() {}"},
        {"void Plan() {}", "void PlanA() {}"},
        {"void read2() {}", "void read3() {}"},
        {"void size() {}", "int size;"},
        {"struct S; struct A; void operator<<(S &, A &) {}",
         "struct S; struct B; void operator<<(S &, B &) {}"}})
    EXPECT_EQ(relation(wanted, defined), "unrelated") << wanted << " against " << defined;
}

TEST_F(Names, StdCodeIsTheRuntimesUnlessItIsOverALibraryType) {
  StringRef templates = "namespace std { template <class T> struct box {}; "
                        "template <class T> void swap(T &) {} } namespace lib { struct A {}; } ";
  auto isRuntime = [&](StringRef code) {
    return isRuntimeName(*namesOf(templates.str() + code.str()).begin(), machine, Linkage::Inline);
  };
  EXPECT_TRUE(isRuntime("template void std::swap(std::box<int> &);"));
  EXPECT_TRUE(isRuntime("void *operator new(size_t size) { return &size + size; }"));
  EXPECT_TRUE(isRuntime("extern \"C\" void __CxxFrameHandler3() {}"));
  EXPECT_TRUE(isRuntime("float sin(float x) { return x; }"));
  EXPECT_FALSE(isRuntime("void log(const char *) {}"));
  EXPECT_TRUE(isRuntime("void operator delete(void *, size_t) {}"));
  EXPECT_FALSE(
      isRuntime("void *operator new(size_t size, int, const char *) { return &size + size; }"));
  EXPECT_FALSE(isRuntime("extern \"C\" void time_s() {}"));
  EXPECT_FALSE(isRuntime("template void std::swap(std::box<lib::A> &);"));
  EXPECT_FALSE(isRuntime("namespace lib { void take(std::box<int>) {} }"));
  EXPECT_FALSE(isRuntime("extern \"C\" void __gmpz_init() {}"));
}

TEST_F(Names, ALibraryMayShareANamespaceOrANameWithTheRuntime) {
  auto isRuntime = [&](StringRef code) {
    return isRuntimeName(*namesOf(code.str()).begin(), machine);
  };
  EXPECT_TRUE(isRuntime(
      "namespace stdext { struct exception { void _Raise(); }; void exception::_Raise() {} }"));
  EXPECT_FALSE(isRuntime("namespace stdext { int millis() { return 1; } }"));
  EXPECT_FALSE(isRuntime(
      "namespace stdext { struct timer; } namespace std { void swap(stdext::timer &) {} }"));
  EXPECT_TRUE(isRuntime("namespace Concurrency { void wait(unsigned) {} }"));
  EXPECT_FALSE(isRuntime("namespace Concurrency::streams { void open() {} }"));
  EXPECT_TRUE(isRuntime("void terminate() {}"));
  EXPECT_FALSE(isRuntime("void terminate(int) {}"));
}

// Clang gives one function both names, when its name is so long that it is hashed.
TEST(Decoration, Arm64ECMarkLeavesAHashedName) {
  if (LLVM_VERSION_MAJOR < 22)
    GTEST_SKIP() << "LLVM 19 does not know this form";
  EXPECT_EQ(withoutArm64ECMark("??@4ce9b45c1678696766753c3451aef8f8@$$h@"),
            "??@4ce9b45c1678696766753c3451aef8f8@");
}

} // namespace
} // namespace defsmith::test
