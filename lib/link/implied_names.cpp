#include "link/implied_names.h"

#include "symbol/c_runtime.h"

#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

// Where the linker would look, as far as that is known.
std::optional<std::string> findLibrary(const Module &dll, StringRef name) {
  const LinkCommand plainCommand{.libraryFolders = foldersOfLibVariable()};
  return findLinkInput(dll.link ? *dll.link : plainCommand,
                       llvm::sys::path::has_extension(name) ? name.str() : name.str() + ".lib");
}

Error searchDefaultLibraries(const Module &dll, const std::set<std::string> &libraries,
                             const NameSet &names, ImpliedNames &implied) {
  std::vector<InputPath> paths;
  for (const std::string &library : libraries)
    if (std::optional<std::string> path =
            isSystemLibrary(library) ? std::nullopt : findLibrary(dll, library))
      paths.push_back({*path});
  TRY_SET(std::vector<InputFile> files, openInputFiles(paths));
  ObjectSet objects(files);
  auto isWanted = [&](StringRef name) { return names.contains(name); };
  TRY_SET(std::vector<Hit> defined, objects.search(isWanted));
  TRY_SET(std::vector<Hit> imported, objects.searchImports(isWanted));
  for (const Hit &hit : llvm::concat<Hit>(defined, imported))
    implied.inDefaultLibraries.emplace_back(hit.name, objects.fileOf(hit.id).path);
  return Error::success();
}

} // namespace

Expected<ImpliedNames> findImpliedNames(const Module &dll, const NameSet &names, bool isThorough) {
  ImpliedNames implied;
  if (names.empty())
    return implied;
  ObjectSet library(dll);
  std::vector<ObjectId> ids = library.all();
  llvm::erase_if(ids,
                 [&](ObjectId id) { return !isThorough && !library.fileOf(id).isLooseObject(); });
  TRY_SET(std::vector<Directives> directives, library.directivesOf(ids));

  std::set<std::string> libraries;
  std::multimap<StringRef, StringRef> nameByAlternate;
  for (const Directives &some : directives) {
    libraries.insert(some.libraries.begin(), some.libraries.end());
    for (const auto &[name, alternate] : some.alternateNames)
      if (names.contains(name))
        nameByAlternate.emplace(alternate, name);
  }
  if (!nameByAlternate.empty()) {
    TRY_SET(auto hits,
            library.search([&](StringRef name) { return nameByAlternate.contains(name); }));
    TRY_SET(std::vector<SymbolDefinition> definitions, library.locate(hits));
    for (const SymbolDefinition &definition : definitions)
      for (auto [alternate, name] : llvm::make_range(nameByAlternate.equal_range(definition.name)))
        implied.alternates.emplace_back(definition).name = name;
  }
  if (isThorough)
    TRY(searchDefaultLibraries(dll, libraries, names, implied));
  return implied;
}

} // namespace defsmith
