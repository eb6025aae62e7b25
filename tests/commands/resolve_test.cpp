// Which evidence outranks which. The expected verdicts are those of docs/diagnostics.

#include "diagnose/resolve.h"

#include <gtest/gtest.h>

namespace defsmith::test {
namespace {

constexpr const char *function = "?open@kit@@YAHH@Z";

SymbolDefinition definitionIn(const char *object, SymbolKind kind = SymbolKind::Code) {
  return {function, {object}, kind};
}

class Precedence : public testing::Test {
protected:
  void SetUp() override { dll.inputs.files.emplace_back().contents = Contents::Objects; }

  Resolution resolved() const { return resolve(need, evidence, consumer, dll); }

  NeededSymbol need{.name = function, .references = {{{"app.obj"}, /*isDirect=*/true}}};
  Evidence evidence;
  Module consumer{.machine = Machine::X64};
  Module dll{.machine = Machine::X64};
};

// From the weakest evidence to the strongest. Each step adds to all that came before, and must win.
TEST_F(Precedence, EachKindOfEvidenceOutranksTheOnesBeforeIt) {
  struct Step {
    std::function<void()> add;
    Verdict verdict;
    Msg reason;
  };
  const Step steps[] = {
      {[] {}, Verdict::Foreign, Msg::OfOtherNamespace},
      {[&] { evidence.ownedFamily = "kit::"; }, Verdict::Undefined, Msg::FamilyDefined},
      {[&] { evidence.headerOwner = HeaderOwner::Library; }, Verdict::Undefined,
       Msg::DeclaredNotDefined},
      {[&] { evidence.twins = {{definitionIn("twin.obj"), {Cause::IntegerType}}}; },
       Verdict::Mismatch, Msg::IntegerTypeDiffers},
      {[&] { evidence.internal = definitionIn("static.obj"); }, Verdict::NotExportable,
       Msg::InternalLinkage},
      {[&] { evidence.outside = definitionIn("outside.obj"); }, Verdict::NotLinked,
       Msg::FileNotLinked},
      {[&] { evidence.opaqueObject = "ltcg.obj"; }, Verdict::Unverified, Msg::OnlyInLtcgObject},
      {[&] { evidence.definition = definitionIn("kit.obj"); }, Verdict::AddExport,
       Msg::DefinedNotExported},
      {[&] { need.importedFrom = "other.dll"; }, Verdict::Foreign, Msg::ImportedFromOtherDll},
      {[&] { evidence.otherLibrary = "other.lib"; }, Verdict::Foreign, Msg::OfOtherLibrary},
      {[&] { evidence.exported.inList = true; }, Verdict::Exported, Msg::AlreadyExported},
      {[&] { consumer.machine = Machine::X86; }, Verdict::Mismatch, Msg::MachineDiffers},
      {[&] { evidence.isRuntime = true; }, Verdict::Foreign, Msg::OfRuntime},
      {[&] { need.isDamaged = true; }, Verdict::Unverified, Msg::NameIsDamaged}};
  for (auto [number, step] : llvm::enumerate(steps)) {
    step.add();
    Resolution result = resolved();
    EXPECT_EQ(result.verdict, step.verdict) << "step " << number;
    EXPECT_EQ(result.reason.id, step.reason) << "step " << number;
    EXPECT_EQ(result.needsEntry, step.verdict == Verdict::AddExport) << "step " << number;
  }
}

TEST_F(Precedence, TheHeadersDisownANameOnlyIfNoObjectOrExportCanSpeak) {
  evidence.headerOwner = HeaderOwner::OtherLibrary;
  evidence.ownedFamily = "kit::";
  EXPECT_EQ(resolved().verdict, Verdict::Undefined);
  dll.inputs.files.clear();
  EXPECT_EQ(resolved().verdict, Verdict::Foreign);
  EXPECT_TRUE(resolved().needsUserAction);
  evidence.exported.inImage = true;
  EXPECT_EQ(resolved().verdict, Verdict::Exported);
  evidence = {};
  EXPECT_EQ(resolved().verdict, Verdict::Unverified);
}

TEST_F(Precedence, AVariableThatIsReadDirectlyNeedsDllimportWhetherExportedOrNot) {
  evidence.definition = definitionIn("kit.obj", SymbolKind::Data);
  for (bool isListed : {false, true}) {
    evidence.exported.inList = isListed;
    EXPECT_EQ(resolved().verdict, Verdict::NeedsDllimport);
    EXPECT_EQ(resolved().needsEntry, !isListed);
  }
  need.references.front().isDirect = false;
  EXPECT_EQ(resolved().verdict, Verdict::Exported);
  evidence.definition->kind = SymbolKind::ThreadLocal;
  EXPECT_EQ(resolved().verdict, Verdict::NotExportable);
}

TEST_F(Precedence, TheOldDllDoesNotCountWhereTheListFeedsTheNextLink) {
  evidence.definition = definitionIn("kit.obj");
  evidence.exported.inImage = true;
  EXPECT_EQ(resolved().verdict, Verdict::Exported);
  dll.list.feedsLink = true;
  EXPECT_EQ(resolved().verdict, Verdict::AddExport);
}

TEST_F(Precedence, AnEntryThatNothingDefinesExportsNothing) {
  evidence.exported.inList = true;
  evidence.ownedFamily = "kit::";
  EXPECT_EQ(resolved().verdict, Verdict::Undefined);
}

TEST_F(Precedence, ANameFromALogIsLeftToTheUserEvenIfItLooksSettled) {
  evidence.otherLibrary = "other.lib";
  EXPECT_FALSE(resolved().needsUserAction);
  need.isFromLog = true;
  EXPECT_TRUE(resolved().needsUserAction);
}

TEST_F(Precedence, OnlyTheTwinsOfTheMostExactCauseAreCandidates) {
  evidence.twins = {{definitionIn("a.obj"), {Cause::Qualifier}},
                    {definitionIn("b.obj"), {Cause::TemplateArguments}}};
  EXPECT_EQ(resolved().cause, Cause::Qualifier);
  EXPECT_EQ(resolved().candidates().size(), 1U);
  evidence.twins.erase(evidence.twins.begin());
  EXPECT_EQ(resolved().verdict, Verdict::NotInstantiated);
}

} // namespace
} // namespace defsmith::test
