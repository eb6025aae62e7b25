// The DLL against the programs that use it. A linked one names the DLL of each import. An object
// does not, so there the first question is whether a name is this DLL's at all.

#include "audit/checks.h"
#include "audit/load_faults.h"
#include "discover/build_settings.h"
#include "link/object_set.h"
#include "support/path.h"
#include "symbol/demangle.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

// A consumer's forwarder to the DLL is an import too, bound when it is first asked for.
std::vector<ImportRef> importsFrom(const Subject &subject, const Image &consumer) {
  std::vector<ImportRef> imports;
  for (const Import &import : consumer.imports)
    if (subject.isCalled(import.module))
      imports.push_back(import.ref());
  for (const Export &exported : consumer.table.exports) {
    ImportRef import = importOfForwarder(exported.forwarder);
    import.isDelayed = true;
    if (!exported.forwarder.empty() && subject.isCalled(import.module))
      imports.push_back(import);
  }
  return imports;
}

void checkImport(Context &context, const InputFile &consumer, const ImportRef &import) {
  const Subject &subject = context.subject;
  if (!import.name.empty())
    context.neededSymbols.insert(objectSpelling(import.name, subject.machine()));
  if (const Export *exported = import.name.empty() ? subject.withOrdinal(import.ordinal)
                                                   : subject.withName(import.name)) {
    context.factsOf(*exported).isUsed = true;
    return;
  }
  Finding finding = missingImport(import, subject.path(), subject.machine());
  finding.file = consumer.path;
  if (context.twins.mentionTwins(finding))
    finding.more.emplace_back(Msg::RebuildConsumer);
  context.add(std::move(finding));
}

// `file` is the one that lacks the symbol.
Finding unmetNeed(const NeededSymbol &need, Msg id, StringRef file, Msg advice = Msg::Nothing) {
  return {.id = FindingId::MissingImport,
          .message = {id, demangle(need.name), need.references, file},
          .more = {advice},
          .symbol = need.name,
          .file = need.references.empty() ? "" : need.references.front().from.file,
          // An opaque object may only declare it.
          .severity = need.isInferred ? Severity::Warning : Severity::Error};
}

void checkServedNeed(Context &context, Resolution symbol, const Export &exported) {
  const Subject &subject = context.subject;
  context.factsOf(exported).isUsed = true;
  const Export *entry = subject.entryOf(exported);
  if (entry && entry->isPrivate && symbol.verdict != Verdict::Foreign)
    context.add(unmetNeed(symbol.need, Msg::NeededButPrivate, ""));
  else if (subject.importLibrary && !subject.importOf(exported) &&
           symbol.verdict != Verdict::Foreign)
    context.add(unmetNeed(symbol.need, Msg::NeededButNotOffered, subject.importLibrary->path,
                          subject.isMisnamed(exported) ? Msg::AvoidWeakDefinition : Msg::Nothing));
  else if (symbol.verdict == Verdict::NeedsDllimport)
    context.audit.unlinkableSymbols.push_back(std::move(symbol));
}

// With no objects to ask, a twin or a namespace must show that a name is the DLL's.
bool reportIfOurs(Context &context, Finding finding) {
  if (context.twins.mentionTwins(finding)) {
    finding.more.emplace_back(Msg::RecompileConsumer);
    context.add(std::move(finding));
    return true;
  }
  std::optional<Shape> shape = shapeOfName(finding.symbol, context.subject.machine());
  std::string family = shape ? familyOf(*shape) : "";
  if (family == globalFamily || !context.twins.hasFamily(family))
    return false;
  finding.more.emplace_back(Msg::FamilyIsExported, family, family.ends_with(':') ? "" : ".");
  context.add(std::move(finding));
  return true;
}

} // namespace

void checkLinkedConsumers(Context &context, ArrayRef<Module> programs) {
  const Subject &subject = context.subject;
  BuildSettings dll{subject.machine(), subject.path(), context.audit.runtime, subject.path()};
  std::vector<std::string> unrelated;
  for (const Module &program : programs) {
    const InputFile &file = program.inputs.files.front();
    if (isSameFile(file.path, subject.path()))
      continue;
    std::vector<ImportRef> imports = importsFrom(subject, *file.image);
    if (imports.empty()) {
      unrelated.push_back(file.path);
      continue;
    }
    BuildSettings consumer{file.machine, file.path, runtimeOf(*file.image), file.path};
    if (std::optional<Finding> mismatch = compareBuilds(consumer, dll))
      context.add(std::move(*mismatch));
    if (!canLinkTogether(file.machine, subject.machine()))
      continue;
    context.audit.hasConsumers = true;
    for (const ImportRef &import : imports)
      checkImport(context, file, import);
  }
  if (!unrelated.empty())
    context.diagnostics.note(Msg::NothingImported, fileNameOf(subject.path()), unrelated);
}

void checkCompiledConsumers(Context &context, const Dependency &use,
                            std::vector<Resolution> needs) {
  const Subject &subject = context.subject;
  ObjectSet objects(use.consumer);
  for (ObjectId id : objects.all()) {
    context.audit.hasConsumers = true;
    if (!objects.isOpaque(id))
      continue;
    for (StringRef name : namesInLtcgObject(objects.memberOf(id).bytes)) {
      consumeImportPrefix(name);
      if (const Export *exported = subject.serving(name))
        context.factsOf(*exported).isUsed = true;
    }
  }

  std::vector<std::string> ofUnknownOwner;
  for (Resolution &symbol : needs) {
    const NeededSymbol &need = symbol.need;
    if (need.isNeededByConsumer())
      context.neededSymbols.insert(need.name);
    // On x86 an export `f` looks right for `_f@4`, even if it stands for `_f@8`.
    if (const Export *exported = subject.serving(need.name);
        exported && symbol.verdict != Verdict::Mismatch) {
      checkServedNeed(context, std::move(symbol), *exported);
    } else if (symbol.needsEntry || symbol.awaitsRelink) {
      context.add(unmetNeed(need, Msg::NeededButNotExported, subject.path(),
                            symbol.needsEntry ? Msg::Nothing : Msg::RelinkDll));
      if (symbol.verdict == Verdict::NeedsDllimport)
        context.audit.unlinkableSymbols.push_back(std::move(symbol));
    } else if (symbol.verdict == Verdict::Foreign) {
      continue;
    } else if (use.dll.hasObjects() && symbol.needsUserAction) {
      // An export would not cure it, and the verdict says what would.
      context.audit.unlinkableSymbols.push_back(std::move(symbol));
    } else if (!reportIfOurs(context, unmetNeed(need, Msg::NeededButNotExported, subject.path()))) {
      ofUnknownOwner.push_back(shortName(need, subject.machine()));
    }
  }
  if (!ofUnknownOwner.empty())
    context.diagnostics.note(Msg::TakenForOtherLibraries, ofUnknownOwner);
}

} // namespace defsmith
