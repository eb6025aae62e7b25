#include "discover/build_settings.h"

#include "support/path.h"

namespace defsmith {
namespace {

// One way in which builds differ. An empty value goes with any.
struct Trait {
  /// The error for a set in which it varies.
  Msg mixedError;
  StringRef (*of)(const InputFile &);
};

StringRef machineFamily(Machine machine) {
  if (machine == Machine::Unknown)
    return "";
  return machineName(machine == Machine::Arm64EC ? Machine::X64 : machine);
}

constexpr Trait machineTrait{Msg::MixedMachines,
                             [](const InputFile &file) { return machineFamily(file.machine); }};

constexpr Trait runtimeTrait{Msg::MixedRuntimes, [](const InputFile &file) {
                               return file.runtime.isEnforced ? StringRef(file.runtime.library)
                                                              : "";
                             }};

// Each value with the first file that has it.
using Values = std::map<std::string, std::string>;

// Files that were named speak for the set; failing those, its objects; failing those, its images.
Values valuesOf(const FileSet &set, const Trait &trait) {
  Values named;
  Values objects;
  Values images;
  for (const InputFile &file : set.files) {
    StringRef value = trait.of(file);
    if (value.empty() || (file.contents != Contents::Objects && file.contents != Contents::Image))
      continue;
    Values &values = file.folder.empty()                  ? named
                     : file.contents == Contents::Objects ? objects
                                                          : images;
    values.try_emplace(value.str(), file.path);
  }
  return !named.empty() ? named : !objects.empty() ? objects : images;
}

Expected<std::string> choose(const FileSet &set, const Trait &trait, const Values &other,
                             StringRef fallback) {
  Values values = valuesOf(set, trait);
  if (values.size() <= 1)
    return values.empty() ? "" : values.begin()->first;
  bool wereNamed = llvm::any_of(set.files, [&](const InputFile &file) {
    return file.folder.empty() && file.path == values.begin()->second;
  });
  // Named files of two machines cannot be one link. Those of two runtimes can, and are a finding.
  if (wereNamed && &trait == &runtimeTrait)
    return "";
  Values shared = values;
  std::erase_if(shared, [&](const auto &value) { return !other.contains(value.first); });
  if (!wereNamed && shared.size() == 1)
    return shared.begin()->first;
  if (!wereNamed && values.contains(fallback.str()))
    return fallback.str();
  auto first = values.begin();
  auto second = std::next(first);
  return fail(trait.mixedError, set.role, first->second, first->first, second->second,
              second->first);
}

void dropOthers(FileSet &set, StringRef value, llvm::function_ref<bool(const InputFile &)> isOther,
                Diagnostics &diagnostics) {
  size_t dropped = 0;
  llvm::erase_if(set.files, [&](const InputFile &file) {
    bool drop = !value.empty() && !file.folder.empty() && isOther(file);
    dropped += drop;
    return drop;
  });
  if (dropped > 0)
    diagnostics.note(Msg::SeveralBuilds, set.role, value, dropped);
}

void keepMachine(FileSet &set, StringRef machine, Diagnostics &diagnostics) {
  auto isOther = [&](const InputFile &file) {
    return file.machine != Machine::Unknown && machineFamily(file.machine) != machine;
  };
  dropOthers(set, machine, isOther, diagnostics);
}

// C code for another runtime may well be in the link. It goes only if it is here for this one too.
void keepRuntime(FileSet &set, StringRef runtime, Diagnostics &diagnostics) {
  llvm::StringSet<> matching;
  for (const InputFile &file : set.files)
    if (file.runtime.library == runtime)
      matching.insert(fileNameOf(file.path));
  auto isOther = [&](const InputFile &file) {
    return !matching.empty() && !file.runtime.library.empty() && file.runtime.library != runtime &&
           (file.runtime.isEnforced || matching.contains(fileNameOf(file.path)));
  };
  dropOthers(set, runtime, isOther, diagnostics);
}

std::string describe(const Runtime &runtime, bool withIteratorLevel) {
  if (withIteratorLevel)
    return "_ITERATOR_DEBUG_LEVEL=" + runtime.iteratorDebugLevel;
  return fmt::format("{} ({})", runtime.library,
                     runtime.library.ends_with('d') ? "Debug" : "Release");
}

} // namespace

Error chooseBuilds(FileSet &consumer, FileSet &library, const BuildSettings &built,
                   Diagnostics &diagnostics) {
  for (auto [set, other] : {std::pair(&consumer, &library), std::pair(&library, &consumer)}) {
    TRY_SET(std::string machine, choose(*set, machineTrait, valuesOf(*other, machineTrait),
                                        machineFamily(built.machine)));
    keepMachine(*set, machine, diagnostics);
  }
  for (auto [set, other] : {std::pair(&consumer, &library), std::pair(&library, &consumer)}) {
    std::string theirs = settingsOf(*other).runtime.library;
    if (theirs.empty() || valuesOf(*other, runtimeTrait).size() > 1)
      theirs = built.runtime.library;
    TRY_SET(std::string runtime,
            choose(*set, runtimeTrait, valuesOf(*other, runtimeTrait), theirs));
    keepRuntime(*set, runtime.empty() ? theirs : runtime, diagnostics);
  }
  return Error::success();
}

void keepMatching(FileSet &set, const BuildSettings &build, Diagnostics &diagnostics) {
  keepMachine(set, machineFamily(build.machine), diagnostics);
  keepRuntime(set, build.runtime.library, diagnostics);
}

BuildSettings settingsOf(const FileSet &set, const Runtime &preferred) {
  auto weight = [&](const Runtime &runtime) {
    return runtime.library.empty()
               ? 0
               : 1 + (runtime.library == preferred.library) + 2 * runtime.isEnforced;
  };
  BuildSettings build;
  for (Contents contents : {Contents::Objects, Contents::Image}) {
    for (const InputFile &file : set.files) {
      if (file.contents != contents)
        continue;
      if (build.machine == Machine::Unknown || file.machine == Machine::Arm64EC) {
        build.machine = file.machine;
        build.machineFile = file.path;
      }
      if (weight(file.runtime) > weight(build.runtime)) {
        build.runtime = file.runtime;
        build.runtimeFile = file.path;
      }
    }
    if (!build.machineFile.empty())
      break;
  }
  return build;
}

std::optional<Finding> compareBuilds(const BuildSettings &consumer, const BuildSettings &library) {
  if (!canLinkTogether(consumer.machine, library.machine))
    return Finding{.id = FindingId::MachineMismatch,
                   .message = {Msg::BuiltForOtherMachine, consumer.machineFile,
                               machineName(consumer.machine), library.machineFile,
                               machineName(library.machine)},
                   .file = consumer.machineFile};

  auto differ = [](StringRef a, StringRef b) { return !a.empty() && !b.empty() && a != b; };
  bool librariesDiffer = differ(consumer.runtime.library, library.runtime.library);
  if (!librariesDiffer &&
      !differ(consumer.runtime.iteratorDebugLevel, library.runtime.iteratorDebugLevel))
    return std::nullopt;

  return Finding{.id = FindingId::RuntimeMismatch,
                 .message = {Msg::BuiltWithOtherRuntime, consumer.runtimeFile,
                             describe(consumer.runtime, !librariesDiffer), library.runtimeFile,
                             describe(library.runtime, !librariesDiffer)},
                 .file = consumer.runtimeFile};
}

} // namespace defsmith
