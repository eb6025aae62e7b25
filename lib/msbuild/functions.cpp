#include "msbuild/functions.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Path.h>

namespace defsmith {
namespace {

namespace paths = llvm::sys::path;

std::string wordFor(bool truth) { return truth ? "True" : "False"; }

std::string combined(ArrayRef<std::string> parts) {
  std::string path;
  for (const std::string &part : parts)
    path = paths::has_root_path(part, paths::Style::windows) ? part : withFinalSlash(path) + part;
  return path;
}

std::string folderWithFile(StringRef start, StringRef name) {
  std::string folder = start.str();
  while (!folder.empty() && !findIgnoringCase(folder, name))
    folder = parentOf(folder);
  return folder;
}

} // namespace

std::optional<std::string> callFunction(StringRef name, ArrayRef<std::string> arguments,
                                        const Scope &scope) {
  auto is = [&](StringRef wanted, size_t fewest = 1) {
    return name.equals_insensitive(wanted) && arguments.size() >= fewest;
  };
  auto resolved = [&](StringRef path) { return resolveProjectPath(scope.projectFolder, path); };
  if (is("System.String::Copy") || is("MSBuild::Escape"))
    return arguments[0];
  if (is("System.String::IsNullOrEmpty"))
    return wordFor(arguments[0].empty());
  if (is("MSBuild::ValueOrDefault", 2))
    return arguments[arguments[0].empty() ? 1 : 0];
  if (is("MSBuild::EnsureTrailingSlash"))
    return withFinalSlash(arguments[0]);
  if (is("System.IO.Path::Combine"))
    return combined(arguments);
  if (is("MSBuild::NormalizeDirectory"))
    return withFinalSlash(resolved(combined(arguments)));
  if (is("MSBuild::NormalizePath") || is("System.IO.Path::GetFullPath")) {
    std::string path = combined(arguments);
    return withFinalSlash(path) == path ? withFinalSlash(resolved(path)) : resolved(path);
  }
  if (is("System.IO.Path::GetFileName"))
    return arguments[0].substr(arguments[0].find_last_of("/\\") + 1);
  if (is("System.IO.Path::GetFileNameWithoutExtension"))
    return paths::stem(arguments[0], paths::Style::windows).str();
  if (is("MSBuild::GetDirectoryNameOfFileAbove", 2))
    return folderWithFile(resolved(arguments[0]), arguments[1]);
  if (is("MSBuild::GetPathOfFileAbove")) {
    std::string start = arguments.size() > 1 ? arguments[1] : parentOf(scope.place.file);
    std::string folder = folderWithFile(resolved(start), arguments[0]);
    return folder.empty() ? "" : resolveProjectPath(folder, arguments[0]);
  }
  return std::nullopt;
}

std::optional<std::string> callMethod(StringRef text, StringRef name,
                                      ArrayRef<std::string> arguments) {
  auto is = [&](StringRef wanted, size_t count) {
    return name.equals_insensitive(wanted) && arguments.size() == count;
  };
  if (is("ToLower", 0) || is("ToLowerInvariant", 0))
    return text.lower();
  if (is("ToUpper", 0) || is("ToUpperInvariant", 0))
    return text.upper();
  if (is("Trim", 0))
    return text.trim().str();
  if (is("TrimEnd", 1))
    return text.rtrim(arguments[0]).str();
  if (is("TrimStart", 1))
    return text.ltrim(arguments[0]).str();
  if (is("StartsWith", 1))
    return wordFor(text.starts_with(arguments[0]));
  if (is("EndsWith", 1))
    return wordFor(text.ends_with(arguments[0]));
  if (is("Contains", 1))
    return wordFor(text.contains(arguments[0]));
  if (is("Replace", 2) && !arguments[0].empty())
    return llvm::join(llvm::split(text, arguments[0]), arguments[1]);

  // .NET counts in UTF-16.
  llvm::SmallVector<llvm::UTF16> wide;
  llvm::convertUTF8ToUTF16String(text, wide);
  if (is("Length", 0))
    return std::to_string(wide.size());
  size_t start = 0;
  size_t size = wide.size();
  std::string part;
  if ((is("Substring", 1) || (is("Substring", 2) && llvm::to_integer(arguments[1], size))) &&
      llvm::to_integer(arguments[0], start) && start <= wide.size() &&
      llvm::convertUTF16ToUTF8String(ArrayRef(wide).drop_front(start).take_front(size), part))
    return part;
  return std::nullopt;
}

} // namespace defsmith
