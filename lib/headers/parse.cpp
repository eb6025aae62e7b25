// Runs Clang. The main file is a list of #includes that exists only in memory.

#include "headers/ast.h"
#include "headers/file_system.h"
#include "support/path.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <clang/Tooling/Tooling.h>

namespace defsmith::headers {
namespace {

using namespace clang;

constexpr StringRef mainFileName = "defsmith-headers.cpp";
constexpr StringRef forcedMacroName = "__defsmith_attribute";

/// What the parts of one parse share.
struct Parse {
  const HeaderSet &set;
  const UnitRequest &request;
  Unit unit;
  std::optional<SourceFiles> files;
};

class ErrorCollector : public DiagnosticConsumer {
public:
  explicit ErrorCollector(Parse &parse) : parse(parse) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    if (level < DiagnosticsEngine::Error)
      return;
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    ParseError error{.message = message.str().str(),
                     .text = message.str().str(),
                     .isMissingFile = diagnostic.getID() == diag::err_pp_file_not_found};
    if (parse.files && diagnostic.getLocation().isValid())
      locate(error, parse.files->manager.getExpansionLoc(diagnostic.getLocation()));
    parse.unit.errors.push_back(std::move(error));
  }

private:
  void locate(ParseError &error, SourceLocation location) {
    const SourceManager &manager = parse.files->manager;
    SourceLine line = parse.files->lineOf(location);
    while (location.isValid() && !manager.isWrittenInMainFile(location))
      location = manager.getIncludeLoc(manager.getFileID(location));
    const HeaderList &headers = parse.request.headers;
    if (location.isValid() && parse.request.source.empty() && !headers.empty())
      error.header =
          headers[std::min<size_t>(manager.getSpellingLineNumber(location), headers.size()) - 1];
    // An unclosed brace is only noticed at the end of the main file.
    if (line.file.empty() && error.header) {
      error.file = error.header->path;
      error.text =
          fmt::format("{}: {} at the end of the file", shortPath(error.file), error.message);
    } else if (!line.file.empty()) {
      error.file = line.file;
      error.text = fmt::format("{}:{}: {}", shortPath(line.file), line.line, error.message);
    }
  }

  Parse &parse;
};

class PreprocessorWatcher : public PPCallbacks {
public:
  PreprocessorWatcher(Parse &parse, Preprocessor &preprocessor)
      : parse(parse), preprocessor(preprocessor) {}

  void InclusionDirective(SourceLocation hash, const clang::Token &, StringRef name, bool isAngled,
                          CharSourceRange, OptionalFileEntryRef file, StringRef searchPath,
                          StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind kind) override {
    if (!file)
      return;
    auto [includer, offset] = parse.files->manager.getDecomposedExpansionLoc(hash);
    const std::string &path = parse.files->pathOf(file->getName());
    if (SrcMgr::isSystem(kind))
      parse.unit.systemFiles.insert(path);
    parse.unit.inclusions[path];
    parse.unit.inclusions[parse.files->pathOf(includer)].push_back(
        {.file = path,
         .offset = offset,
         .spelling = isAngled ? fmt::format("<{}>", name) : fmt::format("\"{}\"", name),
         .isPortable =
             llvm::is_contained(parse.unit.includeFolders, searchPath) ||
             (SrcMgr::isSystem(kind) && llvm::is_contained(parse.set.folders, searchPath))});
  }

  void SourceRangeSkipped(SourceRange range, SourceLocation) override {
    const SourceManager &manager = parse.files->manager;
    if (parse.files->isGiven(range.getBegin()))
      parse.unit.skipped[parse.files->pathOf(manager.getFileID(range.getBegin()))].insert(
          {manager.getFileOffset(range.getBegin()), manager.getFileOffset(range.getEnd())});
  }

  void MacroDefined(const clang::Token &name, const MacroDirective *directive) override {
    IdentifierInfo *identifier = name.getIdentifierInfo();
    if (directive->getMacroInfo()->isObjectLike() &&
        parse.files->manager.isWrittenInCommandLineFile(name.getLocation()))
      parse.unit.commandLineMacros.insert(identifier->getName().str());
    if (llvm::is_contained(parse.request.forcedMacros, identifier->getName()))
      if (MacroInfo *forced =
              preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(forcedMacroName)))
        preprocessor.appendDefMacroDirective(identifier, forced, name.getLocation());
  }

private:
  Parse &parse;
  Preprocessor &preprocessor;
};

StringRef dllAttributeIn(const Preprocessor &preprocessor, const IdentifierInfo *word,
                         unsigned depthLeft) {
  if (!word)
    return {};
  if (word->isStr("dllexport") || word->isStr("dllimport"))
    return word->getName();
  const MacroInfo *macro = preprocessor.getMacroInfo(word);
  if (macro && macro->isObjectLike() && depthLeft > 0)
    for (const clang::Token &token : macro->tokens())
      if (StringRef found = dllAttributeIn(preprocessor, token.getIdentifierInfo(), depthLeft - 1);
          !found.empty())
        return found;
  return {};
}

class TreeReader : public ASTConsumer {
public:
  TreeReader(Parse &parse, CompilerInstance &compiler) : parse(parse), compiler(compiler) {}

  void HandleTranslationUnit(ASTContext &context) override {
    if (!parse.unit.errors.empty() && parse.request.source.empty())
      return;
    Tree tree{context, *parse.files};
    for (const auto &[function, body] : compiler.getSema().LateParsedTemplateMap)
      if (parse.request.readsDemand && tree.files.isGiven(function->getLocation()))
        for (const clang::Token &token : body->Toks)
          if (token.is(tok::identifier))
            tree.unparsedWords.insert(token.getIdentifierInfo()->getName());
    // What the mangler cannot mangle is no fault of the header.
    compiler.getDiagnostics().setSuppressAllDiagnostics(true);
    collectDeclarations(tree, parse.request, parse.unit);
  }

private:
  Parse &parse;
  CompilerInstance &compiler;
};

class ReadAction : public ASTFrontendAction {
public:
  explicit ReadAction(Parse &parse) : parse(parse) {}

  bool BeginInvocation(CompilerInstance &compiler) override {
    if (!compiler.getTarget().getCXXABI().isMicrosoft())
      parse.unit.errors.push_back(
          {.text = fmt::format("the target {} does not have Microsoft's ABI",
                               compiler.getTarget().getTriple().str())});
    compiler.getFrontendOpts().SkipFunctionBodies = parse.request.skipsBodies;
    compiler.getDiagnosticOpts().ShowCarets = false; // Or Clang prints a count of errors.
    compiler.getDependencyOutputOpts() = {};
    compiler.getLangOpts().SpellChecking = false;
    // In a batch, one pass should find every header that is at fault.
    bool goesOn = parse.request.headers.size() != 1 || parse.request.onlyPreprocesses;
    compiler.getDiagnostics().setFatalsAsError(goesOn);
    compiler.getDiagnostics().setErrorLimit(goesOn ? 0 : 20);
    addHeaderFolders(compiler.getHeaderSearchOpts());

    PreprocessorOptions &options = compiler.getPreprocessorOpts();
    options.ImplicitPCHInclude.clear();
    options.Macros.insert(
        options.Macros.begin(),
        {fmt::format("{}={}", forcedMacroName, parse.request.forcedAttribute), false});
    return parse.unit.errors.empty();
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    parse.files.emplace(compiler.getSourceManager(), parse.set);
    Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<PreprocessorWatcher>(parse, preprocessor));
    return std::make_unique<TreeReader>(parse, compiler);
  }

  void ExecuteAction() override {
    Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
    if (parse.request.onlyPreprocesses) {
      preprocessor.EnterMainSourceFile();
      preprocessor.LexTokensUntilEOF();
    } else {
      ASTFrontendAction::ExecuteAction();
    }
    for (const auto &macro : preprocessor.macros())
      if (StringRef attribute = dllAttributeIn(preprocessor, macro.first, 4); !attribute.empty())
        parse.unit.dllMacros.emplace(macro.first->getName(), attribute);
  }

private:
  // Given a folder twice, Clang would keep only the later place in the order of search.
  void addHeaderFolders(HeaderSearchOptions &search) {
    std::set<std::string> known;
    for (const HeaderSearchOptions::Entry &entry : search.UserEntries) {
      parse.unit.includeFolders.push_back(entry.Path);
      known.insert(realPath(joinPath(parse.request.command.folder, entry.Path)));
    }
    for (const std::string &folder :
         llvm::concat<const std::string>(parse.set.folders, parse.request.lastFolders))
      if (known.insert(folder).second)
        search.AddPath(folder, frontend::After, /*IsFramework=*/false, /*IgnoreSysRoot=*/true);
  }

  Parse &parse;
};

} // namespace

const std::string &SourceFiles::pathOf(StringRef nameInClang) {
  auto [entry, isNew] = paths.try_emplace(nameInClang);
  if (isNew && !nameInClang.empty()) {
    llvm::SmallString<256> path(nameInClang);
    manager.getFileManager().makeAbsolutePath(path);
    entry->second = realPath(path);
  }
  return entry->second;
}

const std::string &SourceFiles::pathOf(FileID file) {
  OptionalFileEntryRef entry = manager.getFileEntryRefForID(file);
  return pathOf(entry && file != manager.getMainFileID() ? entry->getName() : "");
}

SourceLine SourceFiles::lineOf(SourceLocation location) {
  auto [file, offset] = manager.getDecomposedExpansionLoc(location);
  if (file.isInvalid())
    return {};
  return {pathOf(file), manager.getLineNumber(file, offset)};
}

bool SourceFiles::isGiven(SourceLocation location) {
  return location.isValid() && set.find(pathOf(manager.getDecomposedExpansionLoc(location).first));
}

ArrayRef<Token> SourceFiles::tokensOf(FileID file) {
  auto [entry, isNew] = tokens.try_emplace(file);
  if (isNew)
    entry->second = lexTokens(manager.getBufferData(file));
  return entry->second;
}

Unit parseUnit(const HeaderSet &set, const UnitRequest &request) {
  Parse parse{set,
              request,
              {.command = request.command, .source = request.source, .headers = request.headers}};
  if (!request.command.fault.empty()) {
    parse.unit.errors.push_back({.text = request.command.fault});
    return std::move(parse.unit);
  }
  std::string includes;
  auto include = [&](StringRef path) { includes += fmt::format("#include \"{}\"\n", path); };
  if (!request.source.empty())
    include(request.source);
  for (const Header *header : request.headers)
    include(header->path);
  llvm::for_each(request.macroFiles, include);

  std::map<std::string, std::string> replacements = request.replacements;
  replacements.insert(set.drafts.begin(), set.drafts.end());
  replacements[joinPath(realPath(request.command.folder), mainFileName)] = includes;
  auto disk = makeSourceFileSystem(std::move(replacements), request.command.charset);
  if (std::error_code error = disk->setCurrentWorkingDirectory(request.command.folder)) {
    parse.unit.errors.push_back({.text = request.command.folder + ": " + error.message()});
    return std::move(parse.unit);
  }
  auto files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), disk);

  std::vector<std::string> arguments = request.command.arguments;
  arguments.insert(arguments.end(), {"-fsyntax-only", mainFileName.str()});
  tooling::ToolInvocation invocation(arguments, std::make_unique<ReadAction>(parse), files.get());
  ErrorCollector errors(parse);
  invocation.setDiagnosticConsumer(&errors);
  if (!invocation.run() && parse.unit.errors.empty())
    parse.unit.errors.push_back({.text = "Clang could not start"});
  return std::move(parse.unit);
}

std::set<std::string> filesReachedFrom(const Unit &unit, std::vector<std::string> starts) {
  std::set<std::string> reached;
  while (!starts.empty()) {
    auto [file, isNew] = reached.insert(std::move(starts.back()));
    starts.pop_back();
    if (auto found = unit.inclusions.find(*file); isNew && found != unit.inclusions.end())
      for (const Inclusion &inclusion : found->second)
        starts.push_back(inclusion.file);
  }
  return reached;
}

} // namespace defsmith::headers
