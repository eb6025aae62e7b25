#include "builds/generated_project.h"

#include "builds/generated_object.h"

#include <llvm/Support/FileSystem.h>

#include <random>

namespace defsmith::test {
namespace {

struct Library {
  std::string path;
  /// What its objects define, without x86's underscore.
  Strings names;
  bool isStatic = true;
};

class Generator {
public:
  Generator(const Workspace &workspace, unsigned seed)
      : workspace(workspace), random(seed), machine(oneIn(4) ? Machine::X86 : Machine::X64),
        rarity(std::array{4U, 12U, 40U, 200U}[below(4)]) {}

  GeneratedProject generate() {
    for (unsigned layer = 0, layers = 1 + below(3); layer < layers; ++layer) {
      for (unsigned count = below(3); count > 0; --count)
        addStaticLibrary();
      addLink(/*isDll=*/true);
    }
    for (unsigned count = 1 + below(2); count > 0; --count) {
      if (oneIn(2))
        addStaticLibrary();
      addLink(/*isDll=*/false);
    }
    std::string text = "rule run\n  command = $line\n";
    for (const auto &[output, command] :
         llvm::concat<GeneratedProject::Step>(project.archives, project.links))
      text += fmt::format(
          "build {}: run build.ninja {}\n  line = {}\n", llvm::join(llvm::split(output, ' '), "$ "),
          output.ends_with(".dll") ? withExtension(output, "def") : "", displayCommand(command));
    workspace.write("build.ninja", text);
    return project;
  }

private:
  unsigned below(size_t limit) { return random() % limit; }
  bool oneIn(unsigned odds) { return below(odds) == 0; }
  /// For what tends to fail a link. Some projects have much of that, and some next to none.
  bool rarely() { return oneIn(rarity); }
  std::string anyOf(const Strings &names) { return names[below(names.size())]; }

  static bool isVariable(StringRef name) { return name.starts_with("v"); }
  std::string symbol(const std::string &name) const {
    return machine == Machine::X86 && !name.starts_with("?") ? "_" + name : name;
  }
  std::string newName(StringRef kind) { return fmt::format("{}{}", kind, ++counter); }

  std::string anyFunction(const Strings &names) {
    std::string name = names.empty() ? "v" : anyOf(names);
    return isVariable(name) ? newName("f") : name;
  }

  void refer(GeneratedObject &object, const std::string &name, bool isImport) const {
    std::string spelled = (isImport ? "__imp_" : "") + symbol(name);
    if (!object.mentions(spelled))
      object.references.push_back(spelled);
  }

  void addDefinitions(GeneratedObject &object, Strings &own) {
    for (unsigned count = 1 + below(3); count > 0; --count) {
      std::string name = rarely() && !allNames.empty() ? anyOf(allNames)
                         : oneIn(5)                    ? newName("v")
                         : oneIn(6)                    ? "?" + newName("g") + "@@YAXXZ"
                         : oneIn(4)                    ? fmt::format("inline{}", below(3))
                                                       : newName("f");
      if (object.mentions(symbol(name)))
        continue;
      (isVariable(name)             ? (oneIn(4) ? object.commonVariables : object.variables)
       : name.starts_with("inline") ? (rarely() ? object.functions : object.inlineFunctions)
                                    : object.functions)
          .push_back(symbol(name));
      own.push_back(name);
      allNames.push_back(name);
    }
  }

  void addWeakExternal(GeneratedObject &object, const Strings &visible, Strings &own) {
    std::string name = oneIn(2) ? anyFunction(visible) : newName("f");
    std::string fallback = oneIn(2) ? anyFunction(visible) : newName("body");
    if (name == fallback || object.mentions(symbol(name)) || object.mentions(symbol(fallback)) ||
        !weakNames.insert(fallback).second || (!weakNames.insert(name).second && !rarely()))
      return;
    (fallback.starts_with("body") ? object.functions : object.references)
        .push_back(symbol(fallback));
    object.weakExternals.emplace_back(symbol(name), symbol(fallback));
    if (rarely())
      own.push_back(name);
  }

  // A name has the same alternate everywhere, since a linker refuses two.
  std::string alternateName(GeneratedObject &object, const Strings &visible) {
    std::string name = oneIn(3) ? anyFunction(visible) : newName("f");
    std::string alternate = alternates.try_emplace(name, anyFunction(visible)).first->second;
    refer(object, name, /*isImport=*/false);
    return fmt::format("/ALTERNATENAME:{}={}", symbol(name), symbol(alternate));
  }

  /// `visible` is what the link that will take the object is likely to have.
  GeneratedObject makeObject(const Strings &visible, Strings &own) {
    GeneratedObject object;
    addDefinitions(object, own);
    Strings known = visible + own;
    if (oneIn(5))
      addWeakExternal(object, known, own);
    for (unsigned count = below(4); count > 0 && !known.empty(); --count) {
      std::string name = rarely() ? (oneIn(2) ? newName("f") : anyOf(allNames)) : anyOf(known);
      bool isOfDll = dllNames.contains(name);
      refer(object, name, isOfDll ? (isVariable(name) ? !rarely() : oneIn(2)) : rarely());
    }
    if (oneIn(8))
      object.directives.push_back(alternateName(object, known));
    if (oneIn(10) && !known.empty())
      object.directives.push_back("/INCLUDE:" + symbol(anyFunction(known)));
    if (oneIn(6) && !object.functions.empty())
      object.directives.push_back("/EXPORT:" + anyOf(object.functions));
    if (rarely() && !libraries.empty())
      object.directives.push_back((oneIn(3) ? "/NODEFAULTLIB:" : "/DEFAULTLIB:") +
                                  nameOf(libraries[below(libraries.size())]));
    if (oneIn(10))
      object.directives.push_back(fmt::format("/FAILIFMISMATCH:key={}", rarely()));
    return object;
  }

  std::string save(const GeneratedObject &object) {
    std::string path = newName("o") + ".obj";
    workspace.write(path, object.bytes(machine));
    return path;
  }

  std::string nameOf(const Library &library) {
    return oneIn(2) ? fileNameOf(library.path) : withExtension(fileNameOf(library.path), "");
  }

  std::string sysrootFolder() const {
    return "sysroot/VC/Tools/MSVC/14.40/lib/" + machineName(machine).str();
  }

  void addStaticLibrary() {
    std::string folder =
        anyOf({"", "", "by path", usesSysroot ? sysrootFolder() : generatedLibVariable});
    Library library{joinPath(folder, newName("s") + ".lib")};
    (void)llvm::sys::fs::create_directories(workspace.path(folder));
    Strings command{llvmTool("llvm-lib"), "/out:" + library.path};
    Strings visible = libraries.empty() || oneIn(2) ? Strings() : libraries.back().names;
    for (unsigned count = 1 + below(4); count > 0; --count) {
      GeneratedObject object = makeObject(visible, library.names);
      if (!visible.empty() && oneIn(2))
        object.directives.push_back("/DEFAULTLIB:" + nameOf(libraries.back()));
      command.push_back(save(object));
    }
    project.archives.push_back({library.path, command});
    libraries.push_back(library);
  }

  // Gives the names that the chosen libraries define.
  Strings chooseLibraries(Strings &inputs, GeneratedObject &first) {
    Strings visible;
    for (const Library &library : libraries) {
      if (oneIn(5))
        continue;
      visible = visible + library.names;
      if (oneIn(5))
        first.directives.push_back("/DEFAULTLIB:" + nameOf(library));
      else if (oneIn(6))
        inputs.push_back("/defaultlib:" + nameOf(library));
      else if (library.isStatic && oneIn(5))
        inputs.push_back("/wholearchive:" + library.path);
      else
        inputs.push_back(oneIn(2) ? library.path : fileNameOf(library.path));
      if (rarely())
        inputs.push_back("/nodefaultlib:" + nameOf(library));
    }
    return visible;
  }

  void addEntryPoint(bool isDll, GeneratedObject &first, Strings &inputs) {
    std::string entry = newName("start");
    if (isDll && oneIn(2)) {
      inputs.emplace_back("/noentry");
    } else if (oneIn(2)) {
      inputs.insert(inputs.end(), {"/entry:" + entry, "/subsystem:console"});
      first.functions.push_back(oneIn(3) ? "?" + entry + "@@YAHXZ" : symbol(entry));
    } else {
      // Start-up code comes from a library, as the runtime's does.
      std::string main = isDll ? newName("f") : anyOf({"main", "wmain"});
      entry = !isDll                    ? main + "CRTStartup"
              : machine == Machine::X86 ? "_DllMainCRTStartup@12"
                                        : "_DllMainCRTStartup";
      std::string library = newName("runtime") + ".lib";
      project.archives.push_back(
          {library,
           {llvmTool("llvm-lib"), "/out:" + library,
            save({.functions = {symbol(entry)}, .references = {symbol(main)}})}});
      first.directives.push_back("/DEFAULTLIB:" + library);
      first.functions.push_back(symbol(main));
    }
  }

  std::string makeList(const Strings &names, bool exportsMost) {
    std::string text = "EXPORTS\n";
    for (const std::string &name : std::set(names.begin(), names.end())) {
      if (exportsMost ? rarely() : !oneIn(3))
        continue;
      if (name.starts_with("?") && oneIn(2))
        text += StringRef(name).drop_front().split('@').first;
      else
        text += rarely() ? newName("alias") + "=" + name : name;
      text += fmt::format("{}{}\n", rarely() ? " PRIVATE" : "", isVariable(name) ? " DATA" : "");
    }
    return text + (rarely() ? newName("stale") + "\n" : "");
  }

  void addLink(bool isDll) {
    std::string stem = newName(isDll ? "d" : "p");
    Strings inputs;
    Strings own;
    GeneratedObject first;
    Strings visible = chooseLibraries(inputs, first);
    addEntryPoint(isDll, first, inputs);
    if (oneIn(8))
      inputs.push_back(alternateName(first, visible));
    inputs.push_back(save(first));
    for (unsigned count = 1 + below(3); count > 0; --count)
      inputs.push_back(save(makeObject(visible, own)));
    if (oneIn(6))
      inputs.push_back("/include:" + symbol(anyFunction(visible + own)));
    if (rarely())
      inputs.push_back(anyOf({"/nodefaultlib", "/force:multiple", "/force:unresolved"}));

    std::string output = stem + (isDll ? ".dll" : ".exe");
    Strings command{llvmTool("lld-link"), "/out:" + output, "/libpath:by path",
                    "/machine:" + machineName(machine).str()};
    if (usesSysroot)
      command.emplace_back("/winsysroot:sysroot");
    if (isDll) {
      for (const std::string &name : visible)
        if (!dllNames.contains(name) && oneIn(3))
          own.push_back(name);
      if (oneIn(5))
        inputs.push_back("/export:" + anyFunction(own));
      workspace.write(stem + ".def", makeList(own, /*exportsMost=*/oneIn(2)));
      command = command + Strings{"/dll", "/def:" + stem + ".def"};
      libraries.push_back({stem + ".lib", own, /*isStatic=*/false});
      dllNames.insert(own.begin(), own.end());
    }
    // Not std::shuffle, whose order differs between standard libraries.
    for (size_t i = inputs.size(); i > 1; --i)
      std::swap(inputs[i - 1], inputs[below(i)]);
    project.links.push_back({output, command + inputs});
  }

  const Workspace &workspace;
  std::mt19937 random;
  Machine machine;
  unsigned rarity;
  bool usesSysroot = oneIn(3);
  unsigned counter = 0;
  GeneratedProject project;
  std::vector<Library> libraries;
  Strings allNames;
  std::set<std::string> dllNames;
  std::set<std::string> weakNames;
  std::map<std::string, std::string> alternates;
};

} // namespace

GeneratedProject generateProject(const Workspace &workspace, unsigned seed) {
  return Generator(workspace, seed).generate();
}

} // namespace defsmith::test
