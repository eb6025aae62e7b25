#include "binary/directives.h"

#include "symbol/decoration.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

namespace defsmith {
namespace {

ExportDirective parseExport(StringRef value) {
  llvm::SmallVector<StringRef> parts;
  value.split(parts, ',');
  auto [name, target] = parts.front().split('=');
  ExportDirective directive{withoutArm64ECMark(name),
                            withoutArm64ECMark(target.empty() ? name : target)};
  for (size_t i = 1; i < parts.size(); ++i) {
    directive.isData |= parts[i].equals_insensitive("DATA");
    directive.isPrivate |= parts[i].equals_insensitive("PRIVATE");
    if (parts[i].equals_insensitive("EXPORTAS") && i + 1 < parts.size())
      directive.name = parts[++i].str();
  }
  return directive;
}

void noteDefaultLibrary(StringRef library, Runtime &runtime) {
  library.consume_back_insensitive(".lib");
  StringRef option = llvm::StringSwitch<StringRef>(library)
                         .CaseLower("msvcrt", "/MD")
                         .CaseLower("msvcrtd", "/MDd")
                         .CaseLower("libcmt", "/MT")
                         .CaseLower("libcmtd", "/MTd")
                         .Default("");
  if (!option.empty() && !runtime.isEnforced)
    runtime.library = option;
}

void noteMismatchKey(StringRef setting, Directives &directives) {
  auto [key, value] = setting.split('=');
  directives.mismatchKeys.emplace_back(key, value);
  Runtime &runtime = directives.runtime;
  if (key == "_ITERATOR_DEBUG_LEVEL")
    runtime.iteratorDebugLevel = value;
  // The value is such as MDd_DynamicDebug.
  if (key == "RuntimeLibrary") {
    runtime.library = "/" + value.split('_').first.str();
    runtime.isEnforced = true;
  }
}

} // namespace

StringRef toolsetVersionIn(StringRef path) {
  constexpr llvm::StringLiteral folder = R"(\Tools\MSVC\)";
  size_t start = path.find_insensitive(folder);
  return start == StringRef::npos ? "" : path.substr(start + folder.size()).split('\\').first;
}

void addDirective(StringRef option, Directives &directives) {
  if (!option.consume_front("/") && !option.consume_front("-"))
    return;
  auto [name, value] = option.split(':');
  if (value.empty())
    return;
  if (name.equals_insensitive("export"))
    directives.exports.push_back(parseExport(value));
  else if (name.equals_insensitive("include"))
    directives.includes.push_back(value.str());
  else if (name.equals_insensitive("alternatename"))
    directives.alternateNames.emplace_back(value.split('=').first, value.split('=').second);
  else if (name.equals_insensitive("defaultlib"))
    noteDefaultLibrary(directives.libraries.emplace_back(value), directives.runtime);
  else if (name.equals_insensitive("failifmismatch"))
    noteMismatchKey(value, directives);
  else if (name.equals_insensitive("nodefaultlib"))
    directives.ignoredLibraries.push_back(value.str());
  else if (name.equals_insensitive("compiler"))
    directives.compiler = value;
  else if (name.equals_insensitive("entry"))
    directives.entry = value;
  else if (name.equals_insensitive("subsystem"))
    directives.subsystem = value.split(',').first.lower();
}

void addDirectives(StringRef text, Directives &directives) {
  text.consume_front("\xEF\xBB\xBF");
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  llvm::SmallVector<StringRef> options;
  llvm::cl::TokenizeWindowsCommandLineNoCopy(text, saver, options);
  for (StringRef option : options)
    addDirective(option, directives);
}

} // namespace defsmith
