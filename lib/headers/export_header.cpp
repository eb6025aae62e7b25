#include "headers/export_header.h"

namespace defsmith::headers {
namespace {

std::string openingOf(const ExportHeader &header) {
  return fmt::format("/* defsmith export header, format 1, for {} */", header.library);
}

std::string textOf(const ExportHeader &header) {
  // MinGW's linkers export all of a DLL by themselves, and stop doing so at the first dllexport.
  constexpr const char *switchedOff =
      R"(/* Define {0} where the library is static. __WINNT__ means MinGW. */
#if !defined(_WIN32) || defined(__WINNT__) || defined({0}))";
  constexpr const char *switchedOn =
      R"(/* defsmith-exports.cmake defines {0} where the library is a DLL. A program
   that is built without the library's CMake target must define it too. */
#if !defined(_WIN32) || !defined({0}))";
  return fmt::format(R"({0}

#ifndef {1}
{2}
#define {1}
#elif defined({3})
#define {1}{4}
#else
#define {1} __declspec(dllimport)
#endif
#endif
)",
                     openingOf(header), header.macro,
                     fmt::format(fmt::runtime(header.isSwitchedOn ? switchedOn : switchedOff),
                                 header.switchDefine()),
                     header.exportDefine, header.exports ? " __declspec(dllexport)" : "");
}

// The first of `prefix` + `suffix`, `prefix` + "2" + `suffix` and so on that is free.
std::string firstFree(StringRef prefix, StringRef suffix,
                      llvm::function_ref<bool(const std::string &)> isTaken) {
  std::string name = (prefix + suffix).str();
  for (unsigned number = 2; isTaken(name); ++number)
    name = fmt::format("{}{}{}", prefix, number, suffix);
  return name;
}

bool isWordTaken(const Survey &survey, const ExportMacros &macros, const std::string &word) {
  return macros.contains(word) ||
         llvm::any_of(survey.set.all,
                      [&](const Header *header) { return header->outline.has(word, Mentioned); }) ||
         llvm::any_of(survey.units,
                      [&](const Unit &unit) { return unit.commandLineMacros.contains(word); });
}

// A file of that name that is included from elsewhere, as CMake's own would be, must not be hidden.
bool isPathTaken(const Survey &survey, const std::string &path) {
  return pathExists(path) || llvm::any_of(survey.set.all, [&](const Header *header) {
           return header->path == path ||
                  llvm::is_contained(header->outline.includedNames, fileNameOf(path));
         });
}

// A header that is installed can include only what is installed with it.
StringRef mostPublicOf(const std::set<std::string> &headers) {
  return *std::ranges::min_element(headers, {}, [](StringRef path) {
    return std::pair(!hasPathPart(path, "include"), path.count('/') + path.count('\\'));
  });
}

} // namespace

std::string ExportHeader::switchDefine() const {
  return StringRef(asIdentifier(library)).upper() + (isSwitchedOn ? "_IS_DLL" : "_STATIC");
}

std::string exportsDefineAmong(const std::set<std::string> &defines) {
  std::vector<std::string> found;
  llvm::copy_if(defines, std::back_inserter(found),
                [](StringRef define) { return define.ends_with("_EXPORTS"); });
  return found.size() == 1 ? found.front() : "";
}

std::string asIdentifier(StringRef name) {
  std::string identifier = (!name.empty() && llvm::isDigit(name.front()) ? "_" : "") + name.str();
  std::ranges::replace_if(identifier, std::not_fn(llvm::isAlnum), '_');
  return identifier;
}

Error useExportHeader(ExportHeader &header, const Survey &survey,
                      const std::set<std::string> &users, ExportMacros &macros) {
  std::unique_ptr<Header> named;
  if (pathExists(header.path)) {
    TRY_SET(named, readHeader(header.path));
  }
  HeaderList candidates =
      header.path.empty() ? survey.set.all : HeaderList(named ? 1 : 0, named.get());
  auto earlier = llvm::find_if(candidates, [&](const Header *each) {
    return each->outline.banner.contains(openingOf(header)) && !each->outline.macros.empty() &&
           (header.macro.empty() || header.macro == each->outline.macros.back().name);
  });
  if (earlier != candidates.end()) {
    header.path = (*earlier)->path;
    header.macro = (*earlier)->outline.macros.back().name;
  } else if (named) {
    return fail("{}: exists, and is not defsmith's export header for {}. Give another name",
                shortPath(header.path), header.library);
  } else {
    std::string stem = asIdentifier(header.library);
    const Header &neighbour = *survey.set.find(mostPublicOf(users));
    if (header.macro.empty())
      header.macro = firstFree(StringRef(stem).upper() + "_API", "", [&](const std::string &word) {
        return isWordTaken(survey, macros, word);
      });
    if (header.path.empty())
      header.path =
          firstFree(joinPath(parentOf(neighbour.path), StringRef(stem).lower() + "_export"), ".h",
                    [&](const std::string &path) { return isPathTaken(survey, path); });
    macros.ownHeaderText = llvm::join(llvm::split(textOf(header), '\n'), lineEndOf(neighbour.text));
  }
  macros.stated = header.macro;
  macros.ownHeader = header.path;
  macros.definers[header.macro] = {header.path};
  macros.expansions[header.macro] = {"dllexport", "dllimport"};
  macros.switches[header.macro] = {header.exportDefine};
  return Error::success();
}

} // namespace defsmith::headers
