// A build that Ninja runs, whichever generator wrote it. Ninja's own tools read its files, with -n
// so that they do not even tidy its logs.

#include "buildtree/build.h"
#include "buildtree/shell_line.h"
#include "support/parallel.h"
#include "support/path.h"
#include "support/read_file.h"

#include <llvm/Support/JSON.h>

namespace defsmith {
namespace {

/// One of Ninja's files, and the program that reads it.
struct NinjaFile {
  std::string ninja;
  std::string folder;
  std::string name = "build.ninja";

  std::string path() const { return joinPath(folder, name); }

  Expected<std::string> runTool(ArrayRef<std::string> arguments) const {
    Command command{{ninja, "-n", "-f", name, "-t"}, folder};
    llvm::append_range(command.arguments, arguments);
    TRY_SET(CommandResult result, inFile(path(), runCommand(command)));
    if (result.exitCode != 0)
      return fail("{}: Ninja cannot read it: {}", path(), StringRef(result.errors).trim());
    return std::move(result.output);
  }

  struct Edge {
    StringRef command;
    StringRef input;
    StringRef output;
  };

  Error forEachEdge(llvm::function_ref<Error(const Edge &)> visit) const {
    TRY_SET(std::string text, runTool({"compdb", "-x"}));
    TRY_SET(llvm::json::Value edges,
            inFile("the output of ninja -t compdb",
                   llvm::json::parse(llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text))));
    if (!edges.getAsArray())
      return fail("the output of ninja -t compdb is not a list");
    for (const llvm::json::Value &value : *edges.getAsArray()) {
      const llvm::json::Object *edge = value.getAsObject();
      auto field = [&](StringRef key) { return edge ? edge->getString(key).value_or("") : ""; };
      TRY(visit({field("command"), field("file"), field("output")}));
    }
    return Error::success();
  }
};

Expected<std::vector<Compilation>> readCompilations(const NinjaFile &file) {
  std::vector<Compilation> compilations;
  TRY(file.forEachEdge([&](const NinjaFile::Edge &edge) {
    if (auto found = isNamedLikeAnObject(edge.output) ? findCompilation(edge.command, file.folder)
                                                      : std::nullopt)
      compilations.push_back(std::move(*found));
    return Error::success();
  }));
  return compilations;
}

class NinjaReader {
public:
  NinjaReader(Build &build, StringRef ninja) : build(build), file{ninja.str(), build.folder} {}

  Error read(const BuildChoice &choice) {
    TRY(chooseConfiguration(choice.configuration));
    build.compile = {{"ninja", "-C", build.folder, "-k", "0"}};
    if (file.name != "build.ninja")
      llvm::append_values(build.compile->arguments, "-f", file.name);
    build.readCompilations = [file = file] { return readCompilations(file); };
    // Each of Ninja's tools reads the whole build again, so two run side by side.
    std::vector<std::string> olderThanHeaders;
    TRY(forEachInParallel(2, "Asking Ninja", [&](size_t half) -> Error {
      if (half == 0)
        return readSteps(choice);
      TRY_SET(olderThanHeaders, findObjectsOlderThanHeaders());
      return Error::success();
    }));
    build.staleObjects.insert(olderThanHeaders.begin(), olderThanHeaders.end());
    return hasUnbuiltObjects ? markOptionalSteps() : Error::success();
  }

private:
  std::string pathOf(StringRef name) const { return joinPath(build.folder, name); }

  Error readSteps(const BuildChoice &choice) {
    if (!choice.isRunning)
      TRY(checkFileIsCurrent());
    TRY(file.forEachEdge([&](const NinjaFile::Edge &edge) { return readEdge(edge); }));
    findUntrackedLists();
    return Error::success();
  }

  // CMake's "Ninja Multi-Config" writes a file for each. One that has been built is in the log.
  Error chooseConfiguration(StringRef wanted) {
    std::vector<std::string> names;
    for (StringRef name : namesInFolder(build.folder))
      if (build.system == BuildSystem::CMake && name.consume_front("build-") &&
          name.consume_back(".ninja"))
        names.push_back(name.str());
    if (names.empty())
      return Error::success();
    std::string log = llvm::expectedToOptional(readTextBytes(pathOf(".ninja_log"))).value_or("");
    std::vector<std::string> chosen;
    llvm::copy_if(names, std::back_inserter(chosen), [&](const std::string &name) {
      return wanted.empty() ? StringRef(log).contains(".dir/" + name + "/")
                            : wanted.equals_insensitive(name);
    });
    if (chosen.empty() && !wanted.empty())
      return fail("--configuration: {} has no configuration '{}', only {}", build.folder, wanted,
                  firstFew(names, 30));
    if (chosen.size() != 1)
      return fail("{}: holds several configurations, and nothing shows which is meant: {}. Choose "
                  "one with --configuration",
                  build.folder, firstFew(chosen.empty() ? names : chosen, 30));
    build.configuration = chosen.front();
    file.name = fmt::format("build-{}.ninja", build.configuration);
    return Error::success();
  }

  // For each output, the files whose change makes Ninja build it again.
  llvm::StringMap<std::vector<std::string>> inputsOf(ArrayRef<std::string> outputs) const {
    std::vector<std::string> query{"query"};
    llvm::append_range(query, outputs);
    std::string answer = llvm::expectedToOptional(file.runTool(query)).value_or("");
    llvm::StringMap<std::vector<std::string>> inputs;
    StringRef output;
    for (StringRef line : splitLines(answer)) {
      if (!line.starts_with(" "))
        output = line.rtrim().drop_back();
      else if (!line.starts_with("    ") && !line.starts_with("  input:"))
        output = "";
      else if (line.consume_front("    ") && !line.starts_with("||"))
        inputs[output].push_back(line.trim().ltrim("| ").str());
    }
    return inputs;
  }

  // Not a dry run of the build: that writes response files, and always finds work where CMake has a
  // glob to check.
  Error checkFileIsCurrent() {
    // A file that is written by hand has no rule to make it.
    std::vector<std::string> inputs = inputsOf({file.name})[file.name];
    // GN lists them apart, and touches a stamp where nothing in build.ninja changes.
    std::string listed =
        llvm::expectedToOptional(readTextBytes(pathOf("build.ninja.d"))).value_or("");
    auto [stamp, sources] = StringRef(listed).split(": ");
    llvm::append_range(inputs, splitShellWords(sources));
    llvm::erase(inputs, stamp);
    return checkIsCurrent(build, pathOf(stamp.empty() ? file.name : stamp), inputs);
  }

  Error readEdge(const NinjaFile::Edge &edge) {
    std::string output = pathOf(edge.output);
    if (isNamedLikeAnObject(output)) {
      hasUnbuiltObjects |= !pathExists(output);
      if (hasChangedSince(modificationTime(pathOf(edge.input)), modificationTime(output)))
        build.staleObjects.insert(pathKey(output));
      return Error::success();
    }
    TRY_SET(std::optional<BuildStep> step, findBuildStep(edge.command, build.folder, file.path()));
    if (step) {
      build.steps.push_back(std::move(*step));
      outputNames.push_back(edge.output.str());
    } else if (!edge.command.empty()) {
      build.generatedFiles.insert(pathKey(output));
    }
    return Error::success();
  }

  // A list that comes in through a linker flag is no input of the link, as far as Ninja knows.
  void findUntrackedLists() {
    std::vector<std::string> outputs;
    for (auto [step, name] : llvm::zip(build.steps, outputNames))
      if (!step.command.list.empty())
        outputs.push_back(name);
    if (outputs.empty())
      return;
    llvm::StringMap<std::vector<std::string>> inputs = inputsOf(outputs);
    for (auto [step, name] : llvm::zip(build.steps, outputNames))
      step.ignoresListChanges = inputs.contains(name) && !hasListAmong(step, build, inputs[name]);
  }

  Expected<std::vector<std::string>> findObjectsOlderThanHeaders() const {
    TRY_SET(std::string text, file.runTool({"deps"}));
    llvm::DenseMap<StringRef, FileTime> times;
    auto timeOf = [&](StringRef name) {
      auto [known, isNew] = times.try_emplace(name);
      return isNew ? known->second = modificationTime(pathOf(name)) : known->second;
    };
    std::vector<std::string> stale;
    StringRef object;
    FileTime compiled;
    for (StringRef line : llvm::split(text, '\n')) {
      if (!line.starts_with(" ")) {
        object = line.split(": #deps").first;
        compiled = timeOf(object);
      } else if (hasChangedSince(timeOf(line.trim()), compiled)) {
        stale.push_back(pathKey(pathOf(object)));
      }
    }
    return stale;
  }

  Error markOptionalSteps() {
    TRY_SET(std::string graph, file.runTool({"graph"}));
    std::set<std::string> defaults;
    for (StringRef line : llvm::split(graph, '\n'))
      defaults.insert(pathKey(pathOf(line.split("[label=\"").second.rsplit('"').first)));
    for (BuildStep &step : build.steps)
      step.isOptional = !defaults.contains(pathKey(step.command.output));
    return Error::success();
  }

  Build &build;
  NinjaFile file;
  /// What Ninja calls the output of each step.
  std::vector<std::string> outputNames;
  bool hasUnbuiltObjects = false;
};

} // namespace

Error readNinjaBuild(Build &build, StringRef ninja, const BuildChoice &choice) {
  return NinjaReader(build, ninja).read(choice);
}

} // namespace defsmith
