#include "headers/check.h"
#include "headers/tokens.h"
#include "symbol/demangle.h"

namespace defsmith::headers {
namespace {

using Doubts = std::vector<PatchDoubt>;

// The macro that a variable gains, or else the one that it has already.
std::string macroOn(const PatchedSymbol &symbol, const Declaration &variable,
                    const ExportMacros &macros, ArrayRef<PatchedFile> files) {
  if (const auto *file = std::ranges::find(files, variable.site.place.file, &PatchedFile::path);
      symbol.outcome == PatchOutcome::Marked && file != files.end())
    return file->macro;
  std::string found;
  for (const Site *site : {&variable.site, variable.owner ? &variable.owner->site : &variable.site})
    for (const Word &word : site->specifiers)
      if (macros.contains(word.text) && (found.empty() || macros.canBe(word.text, "dllimport")))
        found = word.text;
  return found;
}

void doubtVariable(Doubts &doubts, const ExportMacros &macros, const PatchedSymbol &symbol,
                   const Declaration &variable, const std::string &macro) {
  if (!macro.empty() && macros.canBe(macro, "dllexport") && !macros.canBe(macro, "dllimport"))
    doubts.push_back(
        {.place = symbol.place,
         .message = fmt::format("{} is never dllimport, so the consumer still cannot read {}.",
                                macro, demangle(symbol.name)),
         .advice = fmt::format(
             "Define {} as __declspec(dllimport) outside the library's own build.", macro),
         .isCertain = true});
  if (variable.isOnTemplate && symbol.outcome == PatchOutcome::Marked)
    doubts.push_back(
        {.place = symbol.place,
         .message = fmt::format("The mark for {} is on its template, so a consumer that defines an "
                                "instance of its own will no longer compile.",
                                demangle(symbol.name)),
         .advice = "If one does, declare the library's specialisations in the header, and mark "
                   "those instead."});
}

// Not if the statement has the macro already, or is plainly an expression.
bool mayDeclare(ArrayRef<Token> before, const ExportMacros &macros) {
  for (const Token &token : llvm::reverse(before)) {
    if (token.inDirective || token == ";" || token == "{" || token == "}")
      break;
    if (macros.contains(token.text) || token == "return" || token == "=")
      return false;
  }
  return before.empty() || (before.back() != "." && before.back() != "->");
}

// A file that is read twice may skip a part only once.
std::vector<Span> partsNeverRead(const Survey &survey, const std::string &path,
                                 const FileMarks &marks) {
  std::vector<Span> parts;
  for (const Unit &unit : survey.units)
    if (auto found = unit.skipped.find(path); found != unit.skipped.end())
      llvm::append_range(parts, found->second);
  llvm::erase_if(parts, [&](const Span &part) {
    auto next = marks.sites.lower_bound(part.begin);
    return next != marks.sites.end() && part.contains(next->first);
  });
  return parts;
}

void doubtOtherBranches(Doubts &doubts, const Header &header, ArrayRef<Span> parts,
                        const llvm::StringSet<> &names, const ExportMacros &macros) {
  StringRef text = header.text;
  std::vector<Token> tokens = parts.empty() ? std::vector<Token>() : lexTokens(text);
  for (auto [index, token] : llvm::enumerate(tokens)) {
    size_t offset = token.text.begin() - text.begin();
    if (token.inDirective || !names.contains(token.text) ||
        llvm::none_of(parts, [&](const Span &part) { return part.contains(offset); }) ||
        !mayDeclare(ArrayRef(tokens).take_front(index), macros))
      continue;
    doubts.push_back(
        {.place = {header.path, static_cast<unsigned>(text.take_front(offset).count('\n') + 1)},
         .message = fmt::format("{} is also named here, in a branch of #if that these flags skip.",
                                token.text),
         .advice = "If this declares it, run again with the flags that select the branch, or add "
                   "the macro by hand."});
  }
}

// A mark counts only in the builds that read it.
void doubtConditionals(Doubts &doubts, const Header &header, const Site &site,
                       const ExportMacros &macros, const std::string &macro) {
  auto switches = macros.switches.find(macro);
  for (const Conditional &conditional : header.outline.conditionals) {
    if (!conditional.span.contains(site.offset))
      continue;
    if (conditional.span.end < site.nameOffset)
      doubts.push_back(
          {.place = site.place,
           .message = "The mark is in a branch of #if that holds only a part of the declaration.",
           .advice = fmt::format("Move {} in front of the #if, so that every configuration has it.",
                                 macro)});
    for (StringRef word : conditional.words)
      if (switches != macros.switches.end() && switches->second.contains(word.str()))
        doubts.push_back(
            {.place = site.place,
             .message = fmt::format("The mark is under an #if on {}, which also decides whether {} "
                                    "exports. The library's build may never read it.",
                                    word, macro),
             .advice = fmt::format(
                 "If it does not, put {} on the library's own definition or instantiation too.",
                 macro)});
  }
}

void doubtExtern(Doubts &doubts, const Site &site, const ExportMacros &macros,
                 const std::string &macro) {
  auto isExtern = [&](const Word &word) {
    return word.text == "extern" && word.offset >= site.offset;
  };
  if (macros.canBe(macro, "extern") && !macros.alwaysExtern.contains(macro) &&
      llvm::any_of(site.specifiers, isExtern))
    doubts.push_back(
        {.place = site.place,
         .message = fmt::format(
             "In some configurations {} holds `extern`, which this declaration then has twice.",
             macro),
         .advice = fmt::format(
             "Put `extern` in every definition of {}, and take it off the declaration.", macro)});
}

} // namespace

Doubts findDoubts(const Survey &survey, const ExportMacros &macros, const Marks &marks,
                  ArrayRef<PatchedFile> files) {
  Doubts doubts;
  llvm::StringMap<llvm::StringSet<>> namesByFile;
  for (auto [name, symbol] : llvm::zip(marks.wanted, marks.symbols)) {
    if (auto found = marks.variables.find(symbol.name); found != marks.variables.end())
      doubtVariable(doubts, macros, symbol, *found->second,
                    macroOn(symbol, *found->second, macros, files));
    if (symbol.outcome == PatchOutcome::Marked)
      namesByFile[symbol.place.file].insert(name.word);
  }
  for (const PatchedFile &file : files) {
    if (file.isNew)
      continue;
    const Header &header = *survey.set.find(file.path);
    const FileMarks &marked = marks.files.at(file.path);
    doubtOtherBranches(doubts, header, partsNeverRead(survey, file.path, marked),
                       namesByFile[file.path], macros);
    for (const auto &[offset, site] : marked.sites) {
      doubtConditionals(doubts, header, *site, macros, file.macro);
      doubtExtern(doubts, *site, macros, file.macro);
    }
  }
  return doubts;
}

} // namespace defsmith::headers
