// A library that is given as archives or objects alone may never be linked into a DLL.

#include "explain/explain.h"
#include "explain/inquiry.h"

namespace defsmith {
namespace {

bool hasSignOfDll(const Dependency &use) {
  const Module &dll = use.dll;
  auto isOfDll = [](const InputFile &file) {
    return file.image || file.contents == Contents::NoSymbols ||
           (file.isLooseObject() && pathExists(withExtension(file.path, "dll")));
  };
  return !dll.exports.empty() || !dll.list.path.empty() || !dll.list.libraryName.empty() ||
         dll.link || dll.target || use.project.isTensorFlow ||
         llvm::any_of(dll.inputs.files, isOfDll) ||
         llvm::any_of(use.consumer.inputs.files, [](auto &file) { return file.image.has_value(); });
}

// A consumer that links with these members needs their toolset, whatever is exported.
Error noteToolset(const Module &dll, const NameSet &names, Diagnostics &diagnostics) {
  ObjectSet library(dll);
  TRY_SET(std::vector<Hit> hits, library.search(names));
  std::vector<ObjectId> ids = objectsOf(hits);
  std::vector<const KnownName *> newest(ids.size());
  TRY(library.forEachObject(ids, {.external = false, .internal = false, .sections = 0},
                            [&](size_t i, const Object &object) {
                              for (StringRef name : object.references) {
                                if (const KnownName *row = findKnownCName(name, dll.machine);
                                    row && row->cause == Cause::NewerToolset && *row->cure)
                                  newest[i] = std::max(newest[i], row, std::less());
                              }
                            }));
  if (auto row = std::ranges::max_element(newest); row != newest.end() && *row)
    diagnostics.note(Msg::MemberNeedsToolset, library.fileOf(ids[row - newest.begin()]).path,
                     (*row)->cure);
  return Error::success();
}

} // namespace

Error doubtTheDll(const Dependency &use, std::vector<Resolution> &symbols,
                  Diagnostics &diagnostics) {
  if (hasSignOfDll(use))
    return Error::success();
  // A header that imports only its variables is written for a DLL with an export list.
  auto hasFunction = [&](bool isDirect) {
    return llvm::any_of(symbols, [&](const Resolution &symbol) {
      return symbol.verdict == Verdict::AddExport && symbol.kind != SymbolKind::Data &&
             symbol.need.hasDirectReference() == isDirect;
    });
  };
  bool looksStatic = llvm::none_of(use.dll.inputs.files, std::mem_fn(&InputFile::isLooseObject)) &&
                     hasFunction(/*isDirect=*/false) && !hasFunction(/*isDirect=*/true);
  FailedLink link{use.consumer};
  bool keepsEntries = false;
  NameSet inArchives;
  for (Resolution &symbol : symbols) {
    if (symbol.verdict != Verdict::AddExport || !symbol.need.isNeededByConsumer())
      continue;
    Missing missing{symbol, link};
    const ObjectRef &object = symbol.definition->object;
    if (!object.member.empty())
      inArchives.insert(symbol.need.name);
    if (looksStatic && missing.isImported() && !symbol.need.isInferred)
      missing.conclude(Verdict::StaticImport, std::nullopt, Certainty::Likely,
                       {Msg::ImportedFromLoneArchive, object.file, Message(Msg::DropDllimport)});
    else
      keepsEntries = true;
  }
  if (keepsEntries)
    diagnostics.note(Msg::EntriesAssumeDll);
  return inArchives.empty() ? Error::success() : noteToolset(use.dll, inArchives, diagnostics);
}

} // namespace defsmith
