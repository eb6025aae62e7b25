#include "diagnose/duplicated_state.h"

#include "symbol/demangle.h"
#include "symbol/ownership.h"

namespace defsmith {
namespace {

using Modules = std::set<size_t>;

// A constant with a constructor lies in writable memory too. But `static T *const one = new T` is a
// singleton, though the pointer is constant. An array is mangled as a pointer to its elements.
bool isConstant(StringRef name, Machine machine) {
  std::optional<Shape> shape = isMsvcMangled(name) ? shapeOfName(name, machine) : std::nullopt;
  std::string joined = shape ? llvm::join(shape->before, " ") : "";
  StringRef type = joined;
  // A table of strings is seldom declared const, and more seldom changed.
  if (type.ends_with("const * *"))
    return true;
  bool isConst = type.consume_back(" const");
  if (!type.consume_back(" &") && !(isConst && type.consume_back(" *")))
    return isConst;
  // A calling convention ends the type of a function.
  return type.rtrim(" (").ends_with("const") || type.rsplit(' ').second.starts_with("__");
}

// The mangled name of the function in which a variable is static; empty for any other variable.
StringRef functionOf(StringRef name) {
  // The variable's own name is followed by `?`, the number of its scope, and `?`.
  StringRef scope = name.split('@').second;
  if (!scope.consume_front("?") || scope.starts_with("$"))
    return "";
  StringRef rest = scope.split('?').second;
  return rest.take_front(mangledLength(rest).value_or(0));
}

std::string nameOfVariable(StringRef name, Machine machine) {
  StringRef function = functionOf(name);
  return function.empty() ? qualifiedName(name, machine)
                          : fmt::format("{}()::{}", qualifiedName(function, machine),
                                        name.drop_front().split('@').first);
}

// The Windows SDK's headers keep caches and counts that are meant to be one for each module.
bool isOfSdk(StringRef variable) {
  return llvm::any_of(
      std::array{"std::", "winrt::", "winrt_", "WINRT_", "ATL::", "Microsoft::WRL::"},
      [&](StringRef scope) { return variable.starts_with(scope); });
}

// Whether some writable data is a variable of the program's own. The compiler's and the runtime's
// have reserved names, or none that a program could write, as the guard of a static does.
bool isState(StringRef name, Machine machine) {
  StringRef own = isMsvcMangled(name) ? name.drop_front() : listSpelling(name, machine);
  bool isOfTemplate = own.consume_front("?$");
  bool isReserved = own.size() > 1 && own[0] == '_' && (own[1] == '_' || llvm::isUpper(own[1]));
  return !own.empty() && (llvm::isAlpha(own[0]) || own[0] == '_' || isOfTemplate) && !isReserved &&
         !isConstant(name, machine) && !isRuntimeName(name, machine, Linkage::Inline) &&
         !isOfSdk(nameOfVariable(name, machine));
}

Finding findingOnVariable(StringRef name, SymbolKind kind, const std::vector<std::string> &modules,
                          StringRef dll, Machine machine) {
  Msg wording = !functionOf(name).empty()         ? Msg::StaticOfFunctionIsDuplicated
                : kind == SymbolKind::ThreadLocal ? Msg::ThreadLocalIsDuplicated
                                                  : Msg::VariableIsDuplicated;
  return {.id = FindingId::DuplicatedState,
          .message = {wording, nameOfVariable(name, machine), modules, dll},
          .symbol = name.str()};
}

class StateFinder {
public:
  explicit StateFinder(const BuildModel &build) : build(build), modules(build.project.modules) {
    for (auto [index, module] : llvm::enumerate(modules)) {
      if (module.kind == ModuleKind::StaticLibrary)
        for (const InputFile &file : module.inputs.files)
          ownLibraries.insert(file.archive.get());
      if (!module.isSelected)
        continue;
      llvm::BitVector loaded = build.dllsLoadedBy(index);
      if (loaded.set(index).count() > 1)
        for (size_t dll : loaded.set_bits())
          loaders[dll].set(index);
    }
  }

  Error report(Diagnostics &diagnostics) {
    TRY(reportLibraries(diagnostics));
    reportInlineData(diagnostics);
    return Error::success();
  }

private:
  // A library from outside the build may be a runtime, of which each module is meant to have its
  // own.
  bool isOwn(const InputFile &file) const {
    return file.isLooseObject() || ownLibraries.contains(file.archive.get());
  }

  std::vector<size_t> modulesLoadedWithOthers() const {
    std::vector<size_t> some;
    llvm::copy_if(llvm::seq(modules.size()), std::back_inserter(some),
                  [&](size_t index) { return loaders[index].any(); });
    return some;
  }

  // Those of `holders` that share a process with another.
  Modules sharingAProcess(const Modules &holders) const {
    llvm::BitVector loadsOne(modules.size());
    llvm::BitVector loadsTwo(modules.size());
    for (size_t holder : holders) {
      loadsTwo |= llvm::BitVector(loadsOne) &= loaders[holder];
      loadsOne |= loaders[holder];
    }
    Modules sharing;
    for (size_t holder : holders)
      if (loaders[holder].anyCommon(loadsTwo))
        sharing.insert(holder);
    return sharing;
  }

  std::vector<std::string> namesOf(const Modules &some) const {
    std::vector<std::string> names;
    for (size_t index : some)
      names.push_back(modules[index].name);
    return names;
  }

  // The DLL that can keep the one copy, since it depends on none of the others.
  const Module &lowestOf(const Modules &some) const {
    return modules[*std::ranges::min_element(some, {}, [&](size_t index) {
      return std::pair(modules[index].kind != ModuleKind::Dll, build.dllsLoadedBy(index).count());
    })];
  }

  Error reportLibraries(Diagnostics &diagnostics) {
    std::map<std::pair<const LoadedArchive *, uint32_t>, std::pair<const InputFile *, Modules>>
        uses;
    for (size_t index : modulesLoadedWithOthers()) {
      const LinkOutcome &outcome = build.links[index].outcome;
      for (ObjectId id : outcome.linked)
        if (const InputFile &file = outcome.files[id.file]; isOwn(file))
          uses.try_emplace({file.archive.get(), id.member}, &file, Modules())
              .first->second.second.insert(index);
    }
    std::map<std::string, std::pair<std::set<std::string>, Modules>> byLibrary;
    for (const auto &[key, use] : uses) {
      const InputFile &file = *use.first;
      Modules sharing = sharingAProcess(use.second);
      if (sharing.empty())
        continue;
      TRY(ObjectSet(file).forEachObject(ObjectId{0, key.second}, [&](size_t, const Object &object) {
        for (const Definition &data : object.definitions) {
          if (!data.isWritable || data.linkage == Linkage::Inline ||
              !isState(data.name, file.machine))
            continue;
          byLibrary[file.path].first.insert(nameOfVariable(data.name, file.machine));
          byLibrary[file.path].second.insert(sharing.begin(), sharing.end());
        }
      }));
    }
    for (const auto &[path, state] : byLibrary) {
      const auto &[names, holders] = state;
      diagnostics.add(
          {.id = FindingId::DuplicatedState,
           .message = {Msg::LibraryIsDuplicated, std::vector(names.begin(), names.end()),
                       namesOf(holders), lowestOf(holders).name},
           .file = path});
    }
    return Error::success();
  }

  void reportInlineData(Diagnostics &diagnostics) const {
    std::map<std::pair<StringRef, SymbolKind>, Modules> holders;
    for (size_t index : modulesLoadedWithOthers()) {
      const LinkOutcome &outcome = build.links[index].outcome;
      for (const auto &[data, id] : outcome.inlineData)
        if (isOwn(outcome.files[id.file]))
          holders[{data.name, data.kind}].insert(index);
    }
    for (const auto &[data, all] : holders) {
      Modules sharing = sharingAProcess(all);
      Machine machine = modules[*all.begin()].machine;
      if (!sharing.empty() && isState(data.first, machine))
        diagnostics.add(findingOnVariable(data.first, data.second, namesOf(sharing),
                                          lowestOf(sharing).name, machine));
    }
  }

  const BuildModel &build;
  const std::vector<Module> &modules;
  std::set<const LoadedArchive *> ownLibraries;
  /// For each module, those that load it together with others. That may be the module itself.
  std::vector<llvm::BitVector> loaders{modules.size(), llvm::BitVector(modules.size())};
};

} // namespace

Error reportDuplicatedState(const BuildModel &build, Diagnostics &diagnostics) {
  return StateFinder(build).report(diagnostics);
}

Error reportDuplicatedState(const Dependency &use, Diagnostics &diagnostics) {
  if (!use.dll.hasObjects() || machinesDiffer(use.consumer, use.dll))
    return Error::success();
  ObjectSet consumer(use.consumer);
  std::vector<ObjectId> ids = consumer.all();
  std::vector<std::vector<std::string>> data(ids.size());
  ObjectParts dataOnly{.internal = false, .references = false, .code = false, .sections = 0};
  TRY(consumer.forEachObject(ids, dataOnly, [&](size_t position, const Object &object) {
    for (const Definition &each : object.definitions)
      if (each.isWritable && each.linkage == Linkage::Inline && isState(each.name, use.dll.machine))
        data[position].push_back(each.name.str());
  }));
  NameSet names;
  std::map<StringRef, ObjectId> holders;
  for (auto [id, ofObject] : llvm::zip(ids, data))
    for (const std::string &name : ofObject)
      names.insert(holders.try_emplace(name, id).first->first);
  if (names.empty())
    return Error::success();

  ObjectSet library(use.dll);
  TRY_SET(std::vector<Hit> hits, library.search(names));
  keepFirstOfEachName(hits);
  std::string dll = use.dll.name.empty() ? "the DLL" : use.dll.name;
  TRY_SET(std::vector<SymbolDefinition> copies, library.locate(hits));
  for (auto [hit, copy] : llvm::zip(hits, copies)) {
    ObjectId other = holders.at(hit.name);
    Finding finding = findingOnVariable(
        hit.name, copy.kind, {copy.object.text(), consumer.nameOf(other)}, dll, use.dll.machine);
    // A link need not take an archive's member.
    finding.isLikely =
        !library.fileOf(hit.id).isAlwaysLinked() || !consumer.fileOf(other).isAlwaysLinked();
    diagnostics.add(std::move(finding));
  }
  return Error::success();
}

} // namespace defsmith
