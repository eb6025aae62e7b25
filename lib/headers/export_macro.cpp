#include "headers/export_macro.h"

#include "support/path.h"
#include "support/read_file.h"

#include <llvm/Support/Path.h>

namespace defsmith::headers {
namespace {

namespace path = llvm::sys::path;

StringRef statedMacro(const Survey &survey) {
  const HeaderOptions &options = survey.flags.options;
  return options.macro.empty() ? options.defaults.macro : options.macro;
}

size_t sharedFolders(StringRef first, StringRef second) {
  size_t count = 0;
  for (auto a = path::begin(first), b = path::begin(second);
       a != path::end(first) && b != path::end(second) && *a == *b; ++a, ++b)
    ++count;
  return count;
}

bool isBelow(StringRef file, StringRef folder) {
  return file.consume_front(folder) && !file.empty() && path::is_separator(file.front());
}

// The macro's own header is often not among those given.
std::set<std::string> includedFiles(const Survey &survey) {
  std::set<std::string> files;
  for (const Unit &unit : survey.units)
    for (const auto &[file, inclusions] : unit.inclusions)
      if (!file.empty() && (!statedMacro(survey).empty() || !unit.systemFiles.contains(file)))
        files.insert(file);
  return files;
}

// Nor need they include it yet. A macro that was named is safe to take from any include folder.
std::set<std::string> nearbyFiles(const Survey &survey) {
  std::set<std::string> files;
  std::set<std::string> folders;
  for (const Header *header : survey.set.all)
    if (std::string folder = parentOf(header->path); folders.insert(folder).second)
      for (const std::string &name : namesInFolder(folder))
        files.insert(joinPath(folder, name));
  folders.clear();
  for (const Unit &unit : survey.units)
    for (const std::string &given : unit.includeFolders)
      if (std::string folder = realPath(joinPath(unit.command.folder, given));
          !survey.flags.options.macro.empty() && folders.insert(folder).second)
        if (auto below = llvm::expectedToOptional(filesBelow(folder)))
          files.insert(below->begin(), below->end());
  std::erase_if(files, [](const std::string &file) { return !isHeaderName(file); });
  return files;
}

std::vector<std::unique_ptr<Header>> readDefiners(const Survey &survey,
                                                  const std::set<std::string> &files) {
  std::set<std::string> signs{"dllexport", "dllimport"};
  for (const Unit &unit : survey.units)
    for (const auto &entry : unit.dllMacros)
      if (llvm::any_of(survey.set.all,
                       [&](auto *each) { return each->outline.has(entry.first, Mentioned); }))
        signs.insert(entry.first);
  if (!statedMacro(survey).empty())
    signs = {statedMacro(survey).str()};
  signs.insert("\"hidden\"");

  std::vector<std::unique_ptr<Header>> headers;
  for (const std::string &file : files) {
    if (survey.set.find(file))
      continue;
    // This is only a search: if it finds no definition, that is the error.
    std::string bytes = llvm::expectedToOptional(readTextBytes(file)).value_or("");
    if (llvm::any_of(signs, [&](StringRef sign) { return StringRef(bytes).contains(sign); }))
      if (auto header = llvm::expectedToOptional(readHeader(realPath(file))))
        headers.push_back(std::move(*header));
  }
  return headers;
}

void addMacrosThatExport(ExportMacros &macros, const HeaderList &headers) {
  auto exports = [&](StringRef word) {
    return word == "dllexport" || word == "dllimport" || macros.contains(word);
  };
  for (size_t known = -1; known != macros.definers.size();) {
    known = macros.definers.size();
    for (const Header *header : headers)
      for (const MacroDefinition &macro : header->outline.macros)
        if (llvm::any_of(macro.words, exports))
          macros.definers[macro.name.str()];
  }
}

using Names = std::vector<std::string>;
using Bodies = llvm::StringMap<std::vector<StringRef>>;

// What the build defines, or a header that was not read, may be either attribute.
std::set<std::string> expansionOf(const Survey &survey, const Bodies &bodies, StringRef macro) {
  std::set<std::string> words;
  for (std::vector<StringRef> pending{macro}; !pending.empty();) {
    StringRef word = pending.back();
    pending.pop_back();
    if (!words.insert(word.str()).second)
      continue;
    auto body = bodies.find(word);
    if (body != bodies.end())
      llvm::append_range(pending, body->second);
    bool isUnknown =
        body == bodies.end() && !word.starts_with("\"") && llvm::none_of(word, llvm::isLower);
    if (isUnknown || llvm::any_of(survey.units, [&](const Unit &unit) {
          return unit.commandLineMacros.contains(word.str());
        }))
      words.insert({"dllexport", "dllimport"});
  }
  words.erase(macro.str());
  return words;
}

void addExpansions(ExportMacros &macros, const Survey &survey, const HeaderList &headers) {
  Bodies bodies;
  for (const Header *header : headers)
    for (const MacroDefinition &macro : header->outline.macros)
      llvm::append_range(bodies[macro.name], macro.words);
  for (const auto &[macro, definers] : macros.definers)
    macros.expansions[macro] = expansionOf(survey, bodies, macro);
  auto hides = [&](StringRef word) { return word == "\"hidden\"" || macros.hiding.contains(word); };
  for (size_t known = -1; known != macros.hiding.size();) {
    known = macros.hiding.size();
    for (const auto &body : bodies)
      if (!macros.contains(body.first()) && llvm::any_of(body.second, hides))
        macros.hiding.insert(body.first());
  }
}

// What the nearest test above `offset` names. An inner conditional ends first, and so comes first.
std::vector<StringRef> wordsThatSelect(const Header &header, size_t offset) {
  StringRef text = header.text;
  for (const Conditional &conditional : header.outline.conditionals) {
    if (!conditional.span.contains(offset))
      continue;
    std::vector<StringRef> words = conditional.words;
    std::erase_if(words, [&](StringRef word) { return word.begin() > text.begin() + offset; });
    size_t test =
        words.empty() ? 0 : text.take_front(words.back().begin() - text.begin()).rfind('#');
    std::erase_if(words, [&](StringRef word) { return word.begin() < text.begin() + test; });
    return words;
  }
  return {};
}

void addSwitches(ExportMacros &macros, const HeaderList &headers) {
  auto onlyExports = [&](StringRef word) {
    return word == "dllexport" || (macros.contains(word) && !macros.canBe(word.str(), "dllimport"));
  };
  for (const Header *header : headers)
    for (const MacroDefinition &macro : header->outline.macros)
      if (macros.contains(macro.name) && macros.canBe(macro.name.str(), "dllimport") &&
          llvm::any_of(macro.words, onlyExports))
        for (StringRef word : wordsThatSelect(*header, macro.offset))
          if (!word.starts_with("_") && word != "WIN32" && word != header->outline.guard)
            macros.switches[macro.name.str()].insert(word.str());
}

void addAlwaysExtern(ExportMacros &macros, const HeaderList &headers) {
  auto isExtern = [&](StringRef word) {
    return word == "extern" || macros.alwaysExtern.contains(word);
  };
  for (size_t known = -1; known != macros.alwaysExtern.size();) {
    known = macros.alwaysExtern.size();
    llvm::StringMap<bool> isInAll;
    for (const Header *header : headers)
      for (const MacroDefinition &macro : header->outline.macros)
        isInAll.try_emplace(macro.name, true).first->second &= llvm::any_of(macro.words, isExtern);
    for (const auto &macro : isInAll)
      if (macro.second)
        macros.alwaysExtern.insert(macro.first());
  }
}

// As opposed to another export macro with something added.
bool isAttributeAlone(const ExportMacros &macros, const std::string &macro) {
  return llvm::all_of(macros.expansions.at(macro), [&](StringRef word) {
    return macros.contains(word) || llvm::is_contained({"declspec", "attribute", "visibility",
                                                        "\"default\"", "dllexport", "dllimport"},
                                                       word.trim('_'));
  });
}

void prefer(Names &names, llvm::function_ref<bool(const std::string &)> isBetter) {
  Names better;
  llvm::copy_if(names, std::back_inserter(better), isBetter);
  if (!better.empty())
    names = std::move(better);
}

// How near a macro's nearest uses are, and how many those are.
std::pair<size_t, unsigned> useNear(const ExportMacros &macros, const std::string &macro,
                                    StringRef file) {
  std::pair<size_t, unsigned> rank;
  if (auto uses = macros.uses.find(macro); uses != macros.uses.end())
    for (const auto &[user, count] : uses->second) {
      size_t nearness = sharedFolders(user, file);
      if (nearness >= rank.first)
        rank = {nearness, (nearness == rank.first ? rank.second : 0) + count};
    }
  return rank;
}

std::string relativeTo(StringRef folder, StringRef file) {
  std::string up;
  for (; !isBelow(file, folder) && path::has_relative_path(folder);
       folder = path::parent_path(folder))
    up += "../";
  if (!file.consume_front(folder))
    return path::convert_to_slash(file); // On another drive.
  return up + path::convert_to_slash(file.ltrim("/\\"));
}

// As the library's other headers spell it, where one does.
std::string spellInclude(const Survey &survey, const Unit &unit, StringRef target, StringRef file) {
  for (const Unit &each : survey.units)
    for (const auto &[includer, inclusions] : each.inclusions)
      for (const Inclusion &inclusion : inclusions)
        if (inclusion.file == target && !includer.empty() &&
            (inclusion.isPortable || parentOf(includer) == parentOf(file)) &&
            (survey.set.find(includer) || !inclusion.isPortable))
          return inclusion.spelling;
  for (const std::string &given : unit.includeFolders) {
    std::string folder = realPath(joinPath(unit.command.folder, given));
    if (isBelow(target, folder))
      return fmt::format("\"{}\"", relativeTo(folder, target));
  }
  return fmt::format("\"{}\"", relativeTo(parentOf(file), target));
}

ExportMacros macrosAmong(const Survey &survey, const std::set<std::string> &otherFiles) {
  std::vector<std::unique_ptr<Header>> included = readDefiners(survey, otherFiles);
  HeaderList headers = survey.set.all;
  for (const auto &header : included)
    headers.push_back(header.get());

  ExportMacros macros{.stated = statedMacro(survey).str()};
  if (!statedMacro(survey).empty())
    macros.definers[statedMacro(survey).str()];
  for (const Unit &unit : survey.units)
    for (const std::string &macro : unit.commandLineMacros)
      if (unit.dllMacros.contains(macro))
        macros.definers[macro];
  addMacrosThatExport(macros, headers);

  for (const Header *header : headers)
    for (const MacroDefinition &macro : header->outline.macros)
      if (macros.contains(macro.name))
        macros.definers[macro.name.str()].push_back(header->path);
  addExpansions(macros, survey, headers);
  addSwitches(macros, headers);
  addAlwaysExtern(macros, headers);
  for (const Header *header : survey.set.all)
    for (const auto &[macro, definers] : macros.definers)
      if (unsigned count = header->outline.words.lookup(macro).count)
        macros.uses[macro][header->path] = count;
  return macros;
}

bool isDefinedSomewhere(const Survey &survey, const ExportMacros &macros) {
  std::string stated = statedMacro(survey).str();
  if (stated.empty())
    return !macros.definers.empty();
  return !macros.definers.at(stated).empty() || llvm::all_of(survey.units, [&](const Unit &unit) {
    return unit.commandLineMacros.contains(stated);
  });
}

bool isOptional(const Survey &survey, const std::string &includer, const Inclusion &inclusion,
                std::optional<Span> uses = {}) {
  const Header *header = survey.set.find(includer);
  return header && llvm::any_of(header->outline.optionalParts, [&](const Span &part) {
           return part.contains(inclusion.offset) &&
                  !(uses && part.contains(uses->begin) && part.contains(uses->end));
         });
}

// The files that are sure to have been read before `uses`, whichever header a source starts from.
std::set<std::string> filesReadBefore(const Survey &survey, const Unit &unit,
                                      const std::string &file, Span uses) {
  Names pending;
  for (const Inclusion &inclusion : unit.inclusions.at(file))
    if (inclusion.offset < uses.begin && !isOptional(survey, file, inclusion, uses))
      pending.push_back(inclusion.file);
  // What the command line forces in comes before every header.
  for (const Inclusion &inclusion : unit.inclusions.at(""))
    if (!survey.set.find(inclusion.file) && inclusion.file != unit.source)
      pending.push_back(inclusion.file);
  bool hasCycle = filesReachedFrom(unit, pending).contains(file);
  std::set<std::string> read{file};
  while (!pending.empty()) {
    auto [includer, isNew] = read.insert(std::move(pending.back()));
    pending.pop_back();
    if (!isNew)
      continue;
    for (const Inclusion &inclusion : unit.inclusions.at(*includer)) {
      if (!isOptional(survey, *includer, inclusion))
        pending.push_back(inclusion.file);
      // A source that starts from `includer` reaches `file` before the rest of these.
      if (hasCycle && filesReachedFrom(unit, {inclusion.file}).contains(file))
        break;
    }
  }
  return read;
}

} // namespace

ExportMacros findExportMacros(const Survey &survey) {
  ExportMacros macros = macrosAmong(survey, includedFiles(survey));
  return isDefinedSomewhere(survey, macros) ? macros : macrosAmong(survey, nearbyFiles(survey));
}

bool isGeneral(const ExportMacros &macros, const std::string &macro) {
  return macros.canBe(macro, "dllexport") && macros.canBe(macro, "dllimport") &&
         llvm::none_of(macros.expansions.at(macro),
                       [](StringRef word) { return word.contains_insensitive("deprecated"); });
}

Attributes attributesOf(ArrayRef<std::string> names, const Survey &survey,
                        const ExportMacros &macros, const Unit &unit) {
  UnitRequest request{.command = unit.command,
                      .source = unit.source,
                      .headers = unit.headers,
                      .onlyPreprocesses = true};
  auto isRead = [&](const std::string &file) { return unit.inclusions.contains(file); };
  for (const std::string &name : names)
    if (const Names &definers = macros.definers.at(name); llvm::none_of(definers, isRead))
      llvm::append_range(request.macroFiles, definers);
  Attributes attributes =
      request.macroFiles.empty() ? unit.dllMacros : parseUnit(survey.set, request).dllMacros;
  std::erase_if(attributes, [&](auto &entry) { return !llvm::is_contained(names, entry.first); });
  return attributes;
}

// Another library's macro would make this library import its own symbols, so distance matters.
Names macrosNear(const Survey &survey, const ExportMacros &macros, StringRef file) {
  if (!macros.stated.empty())
    return {macros.stated};
  Names near;
  for (const auto &[macro, definers] : macros.definers) {
    bool isOwn = llvm::any_of(definers, [&](StringRef definer) {
      return survey.set.find(definer) || isBelow(definer, parentOf(file));
    });
    if (isOwn || definers.empty() || macros.uses.contains(macro))
      near.push_back(macro);
  }
  return near;
}

MacroChoice chooseByUse(const ExportMacros &macros, Names choices, StringRef file) {
  prefer(choices, [&](const std::string &macro) { return isGeneral(macros, macro); });
  std::pair<size_t, unsigned> best;
  for (const std::string &macro : choices)
    best = std::max(best, useNear(macros, macro, file));
  Names rivals = choices;
  prefer(choices, [&](const std::string &macro) {
    return useNear(macros, macro, file).first == best.first;
  });
  // One that nothing uses yet may be this library's own, unless `file` has chosen already.
  bool hasChosen = best.first == sharedFolders(file, file);
  std::erase_if(rivals, [&](const std::string &macro) {
    return best.second == 0 ||
           (!llvm::is_contained(choices, macro) && (hasChosen || macros.uses.contains(macro)));
  });
  prefer(choices, [&](const std::string &macro) { return useNear(macros, macro, file) == best; });
  if (best.second == 0) {
    prefer(choices, [&](const std::string &macro) { return isAttributeAlone(macros, macro); });
    // Some only serve to define another.
    prefer(choices, [&](const std::string &macro) {
      return llvm::none_of(choices,
                           [&](const std::string &other) { return macros.canBe(other, macro); });
    });
  }
  if (choices.size() == 1)
    std::erase_if(rivals, [&](const std::string &macro) {
      return macro == choices.front() ||
             (!macros.uses.contains(macro) &&
              (macros.canBe(choices.front(), macro) || macros.canBe(macro, choices.front())));
    });
  return {std::move(choices), std::move(rivals)};
}

Expected<std::string> includeFor(const Survey &survey, const ExportMacros &macros, const Unit &unit,
                                 const std::string &macro, const std::string &file, Span uses) {
  const std::vector<std::string> &definers = macros.definers.at(macro);
  std::set<std::string> visible = filesReadBefore(survey, unit, file, uses);
  if (unit.commandLineMacros.contains(macro) ||
      llvm::any_of(definers, [&](const std::string &definer) { return visible.contains(definer); }))
    return "";

  // No build has an include folder for it, and a relative path needs none.
  if (macro == macros.stated && !macros.ownHeader.empty())
    return fmt::format("\"{}\"", relativeTo(parentOf(file), macros.ownHeader));
  const HeaderDefaults &defaults = survey.flags.options.defaults;
  if (macro == defaults.macro && !defaults.macroHeader.empty())
    return fmt::format("\"{}\"", defaults.macroHeader);
  if (definers.empty())
    return fail("{}: nothing defines {}; add its header to --header, or define it after --",
                shortPath(file), macro);
  auto nearest = llvm::max_element(definers, [&](StringRef a, StringRef b) {
    return sharedFolders(a, file) < sharedFolders(b, file);
  });
  return spellInclude(survey, unit, *nearest, file);
}

} // namespace defsmith::headers
