// The reader of /GL objects, on records written from the layout in lib/binary/ltcg_records.h.

#include "binary/object.h"
#include "harness/ltcg_writer.h"

namespace defsmith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::UnorderedElementsAre;
using Class = LtcgWriter::Class;

constexpr uint32_t isInline = LtcgWriter::isInline;

class Ltcg : public testing::Test {
protected:
  const Object &read(std::string written) {
    bytes = std::move(written);
    object.emplace(valueOf(readObject(bytes)));
    return *object;
  }
  const Object &read() { return read(writer.object()); }

  Strings definitions() {
    constexpr const char *linkages[] = {"strong", "inline", "weak", "static"};
    Strings all;
    for (const Definition &one : read().definitions)
      all.push_back(fmt::format("{} {} {}", one.name, linkages[static_cast<int>(one.linkage)],
                                kindName(one.kind)));
    return all;
  }

  LtcgWriter writer;

private:
  std::string bytes;
  std::optional<Object> object;
};

TEST_F(Ltcg, GivesEachClassOfSymbolInEachLayout) {
  for (uint32_t version : {20150812, 20181108, 20240319, 20251208}) {
    SCOPED_TRACE(version);
    writer = {};
    writer.version = version;
    writer.addOtherRecords();
    writer.function("plain", {writer.declare("elsewhere"),
                              writer.declare("imported", Class::ImportedFunction),
                              writer.variable("theirs", Class::UndefinedVariable),
                              writer.variable("shared", Class::ImportedVariable),
                              writer.function("copy", {}, Class::Function, isInline)});
    writer.function("hidden", {}, Class::StaticFunction);
    writer.function("marked", {}, Class::ExportedFunction);
    writer.variable("value");
    writer.variable("common", Class::CommonVariable);
    writer.variable("own", Class::StaticVariable);
    writer.variable("", Class::StaticVariable);
    writer.variable("table", Class::ExportedVariable);
    writer.variable("perThread", Class::Variable, LtcgWriter::isThreadLocal);
    EXPECT_THAT(definitions(),
                UnorderedElementsAre("plain strong code", "copy inline code", "hidden static code",
                                     "marked strong code", "value strong data", "common weak data",
                                     "own static data", "table strong data",
                                     "perThread strong thread-local"));
    const Object &object = read();
    EXPECT_EQ(object.role, ObjectRole::Ordinary) << object.whyOpaque;
    EXPECT_THAT(object.references,
                UnorderedElementsAre("elsewhere", "__imp_imported", "theirs", "__imp_shared"));
    EXPECT_THAT(object.directives.exports,
                ElementsAre(testing::FieldsAre("marked", "marked", false, false),
                            testing::FieldsAre("table", "table", true, false)));
  }
}

TEST_F(Ltcg, LeavesOutWhatOnlyUnusedInlineCodeNeeds) {
  writer.declare("declared");
  writer.function("unused", {writer.declare("ofUnused")}, Class::Function, isInline);
  writer.function("unusedStatic", {writer.declare("ofUnusedStatic")}, Class::StaticFunction,
                  isInline);
  writer.variable("unusedTable", Class::Variable, isInline, {writer.declare("ofUnusedTable")});
  uint32_t table = writer.variable("table", Class::Variable, isInline, {writer.declare("inTable")});
  uint32_t hint =
      writer.function("hint", {writer.declare("ofHint")}, Class::ImportedFunction, isInline);
  writer.function("main", {table, hint}, Class::Function, 0, false, {writer.declare("virtual")});
  writer.function("instantiated", {writer.declare("ofInstance")}, Class::Function, isInline, true);
  writer.variable("selectAny", Class::Variable, LtcgWriter::isSelectAny);
  EXPECT_THAT(read().references, UnorderedElementsAre("inTable", "__imp_hint", "ofInstance"));
  EXPECT_THAT(definitions(), UnorderedElementsAre("unusedStatic static code", "table inline data",
                                                  "main strong code", "instantiated inline code",
                                                  "selectAny inline data"));
}

TEST_F(Ltcg, CodeThatRunsAtStartUpIsUsed) {
  EXPECT_FALSE(read().hasInitialisers);
  writer.initialiser(
      writer.function("??__Ex@@YAXXZ", {writer.declare("make")}, Class::StaticFunction, isInline));
  EXPECT_THAT(read().references, ElementsAre("make"));
  EXPECT_TRUE(read().hasInitialisers);
}

TEST_F(Ltcg, ATableNeedsAnImportedFunctionByItsPlainName) {
  writer.variable("table", Class::Variable, 0, {writer.declare("draw", Class::ImportedFunction)});
  EXPECT_THAT(read().references, ElementsAre("draw"));
}

TEST_F(Ltcg, AnAliasFallsBackOnADefinitionHereOrElsewhere) {
  writer.function("main",
                  {writer.alias("here", writer.function("body", {}, Class::Function, isInline)),
                   writer.alias("there", writer.declare("other"))});
  const Object &object = read();
  EXPECT_THAT(object.fallbacks, ElementsAre(Pair("here", "body"), Pair("there", "other")));
  EXPECT_THAT(object.aliases, ElementsAre("there"));
  EXPECT_THAT(object.references, ElementsAre("other"));
}

TEST_F(Ltcg, X86sCNamesGetTheirUnderscore) {
  writer.machine = Machine::X86;
  writer.function("DllMain@12", {writer.declare("?f@@YAXXZ"), writer.declare("multiply"),
                                 writer.declare("malloc", Class::ImportedFunction)});
  EXPECT_THAT(definitions(), ElementsAre("_DllMain@12 strong code"));
  EXPECT_THAT(read().references, ElementsAre("?f@@YAXXZ", "_multiply", "__imp__malloc"));
}

TEST_F(Ltcg, GivesTheLibrariesAndOptionsOfPragmasAndTheRuntime) {
  writer.libraries = {"ws2_32.lib"};
  writer.linkerOptions = {R"(/FAILIFMISMATCH:"_ITERATOR_DEBUG_LEVEL=0")", "/include:kept"};
  EXPECT_THAT(read().directives.libraries, ElementsAre("ws2_32.lib"));
  writer.compilerOptions = {"-Ot", "-MD", "-GS"};
  const Directives &directives = read().directives;
  EXPECT_THAT(directives.libraries, ElementsAre("ws2_32.lib", "MSVCRT", "OLDNAMES"));
  EXPECT_THAT(directives.includes, ElementsAre("kept"));
  EXPECT_EQ(directives.runtime.library, "/MD");
  EXPECT_EQ(directives.runtime.iteratorDebugLevel, "0");
  EXPECT_EQ(toolsetVersionIn(directives.compiler), "14.44.35207");
}

TEST_F(Ltcg, AnUnseenFormatToolsetOrMachineIsOpaque) {
  writer.function("main");
  auto reasonWith = [&](const std::function<void(LtcgWriter &)> &change) {
    LtcgWriter other = writer;
    change(other);
    EXPECT_THAT(read(other.object()).definitions, IsEmpty());
    return read(other.object()).whyOpaque;
  };
  EXPECT_THAT(reasonWith([](auto &other) { other.version = 20270101; }), HasSubstr("20270101"));
  EXPECT_THAT(reasonWith([](auto &other) { other.toolset = "14.52.1"; }), HasSubstr("14.52.1"));
  EXPECT_THAT(reasonWith([](auto &other) { other.machine = Machine::Arm64EC; }),
              HasSubstr("ARM64EC"));
}

TEST_F(Ltcg, ASectionThatIsCutOrLongerOrHasAStrangeRecordIsOpaque) {
  writer.addOtherRecords();
  writer.function("main", {writer.declare("elsewhere")});
  std::string whole = writer.section();
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_EQ(read(writer.objectAround(whole.substr(0, size))).role, ObjectRole::Opaque) << size;
  EXPECT_THAT(read(writer.objectAround(whole + '\0')).whyOpaque, HasSubstr("do not fit"));
  writer.function("odd", {}, static_cast<Class>(0x06));
  EXPECT_THAT(read().whyOpaque, HasSubstr(fmt::format("from byte {}", whole.size() - 4)));
}

} // namespace
} // namespace defsmith::test
