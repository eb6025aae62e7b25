#include "headers/survey.h"

#include "headers/candidates.h"
#include "headers/umbrella.h"
#include "support/parallel.h"
#include "symbol/decoration.h"

namespace defsmith::headers {
namespace {

// Fixed, so that the number of cores never changes what is parsed with what.
constexpr size_t batchSize = 32;

/// The headers of one language that have been tried.
struct Pass {
  Survey &survey;
  UnitRequest request;
  Language language = Language::AsFlagsSay;
  llvm::DenseSet<const Header *> tried;
  /// The files that a parse without errors has read.
  llvm::StringSet<> read;
  /// By header, its first error.
  std::map<std::string, ParseError> errors;
  size_t headersParsed = 0;
};

using Batch = std::pair<ParseCommand, HeaderList>;

std::vector<Batch> formBatches(const Pass &pass, const HeaderList &headers) {
  std::map<ParseCommand, HeaderList> byCommand;
  for (const Header *header : headers)
    byCommand[commandFor(pass.survey.flags, header->path, pass.language)].push_back(header);
  std::vector<Batch> batches;
  for (const auto &[command, list] : byCommand) {
    std::vector<Batch> alone;
    llvm::StringSet<> guards;
    for (auto [index, header] : llvm::enumerate(list)) {
      if (index % batchSize == 0)
        batches.emplace_back(command, HeaderList());
      // Of two headers with one guard, the second would be skipped without a word.
      if (header->outline.guard.empty() || guards.insert(header->outline.guard).second)
        batches.back().second.push_back(header);
      else
        alone.emplace_back(command, HeaderList{header});
    }
    llvm::append_range(batches, alone);
  }
  llvm::erase_if(batches, [](const Batch &batch) { return batch.second.empty(); });
  return batches;
}

// A header that was being read at an error goes alone. One that only includes the faulty file may
// be sound, if an earlier header's macros did the harm; those are halved until the culprit is out.
void splitBatch(const Unit &unit, std::vector<Batch> &batches) {
  HeaderList suspects;
  HeaderList others;
  for (const Header *header : unit.headers) {
    std::set<std::string> reached = filesReachedFrom(unit, {header->path});
    auto isReached = [&](const ParseError &error) { return reached.contains(error.file); };
    auto isOwn = [&](const ParseError &error) {
      return error.header == header || (error.isMissingFile && isReached(error));
    };
    if (llvm::any_of(unit.errors, isOwn))
      batches.emplace_back(unit.command, HeaderList{header});
    else
      (llvm::any_of(unit.errors, isReached) ? suspects : others).push_back(header);
  }
  if (others.size() == unit.headers.size())
    std::swap(others, suspects);
  ArrayRef<const Header *> doubtful = suspects;
  for (ArrayRef<const Header *> part : {ArrayRef(others), doubtful.take_front(suspects.size() / 2),
                                        doubtful.drop_front(suspects.size() / 2)})
    if (!part.empty())
      batches.emplace_back(unit.command, part.vec());
}

Error parseBatches(Pass &pass, std::vector<Batch> batches) {
  while (!batches.empty()) {
    std::vector<Unit> units(batches.size());
    runInParallel(batches.size(), "Parsing headers", [&](size_t index) {
      UnitRequest request = pass.request;
      std::tie(request.command, request.headers) = batches[index];
      units[index] = parseUnit(pass.survey.set, request);
    });
    batches.clear();
    for (Unit &unit : units) {
      if (unit.errors.empty()) {
        for (const auto &entry : unit.inclusions)
          pass.read.insert(entry.first);
        pass.survey.units.push_back(std::move(unit));
      } else if (unit.errors.front().file.empty()) {
        return fail("cannot parse headers with these flags: {}", unit.errors.front().text);
      } else if (unit.headers.size() == 1) {
        pass.errors[unit.headers.front()->path] = unit.errors.front();
      } else {
        splitBatch(unit, batches);
      }
    }
  }
  return Error::success();
}

// A header that does not stand alone may still parse as part of one that includes it.
Error parseWithIncluders(Pass &pass, HeaderList headers) {
  // One that was not named may refuse to be included by anything but its umbrella.
  for (const Header *&header : headers)
    if (auto found = pass.survey.umbrellas.find(header->path); found != pass.survey.umbrellas.end())
      header = found->second;
  for (bool isFirstTry = true; !headers.empty(); isFirstTry = false) {
    llvm::erase_if(headers, [&](const Header *header) {
      return pass.read.contains(header->path) || !pass.tried.insert(header).second;
    });
    HeaderList whole = headers;
    if (pass.survey.set.all.size() > 1)
      llvm::erase_if(whole, [](const Header *header) { return isFragment(*header); });
    pass.headersParsed += whole.size();
    TRY(parseBatches(pass, formBatches(pass, whole)));

    // An includer cannot help a header that lacks a file, or that failed for an includer already.
    llvm::erase_if(headers, [&](const Header *header) {
      auto error = pass.errors.find(header->path);
      return pass.read.contains(header->path) ||
             (error != pass.errors.end() && (!isFirstTry || error->second.isMissingFile));
    });
    headers = includersOf(pass.survey.set, headers);
  }
  return Error::success();
}

std::vector<ParseFailure> failuresOf(const Pass &pass) {
  llvm::StringSet<> read;
  for (const Unit &unit : pass.survey.units)
    for (const auto &entry : unit.inclusions)
      read.insert(entry.first);
  std::vector<ParseFailure> failures;
  for (const auto &[header, error] : pass.errors)
    if (!read.contains(header))
      failures.push_back({header, error.text});
  return failures;
}

std::vector<std::string> pathsOf(const llvm::DenseSet<const Header *> &headers) {
  std::vector<std::string> paths;
  for (const Header *header : headers)
    paths.push_back(header->path);
  llvm::sort(paths);
  return paths;
}

std::vector<WantedName> stillMissing(const Survey &survey, std::vector<WantedName> wanted) {
  if (wanted.empty())
    return wanted;
  auto found = sightingsByName(survey, wanted);
  llvm::erase_if(wanted, [&](const WantedName &name) { return found.contains(name.mangled); });
  return wanted;
}

} // namespace

std::vector<WantedName> wantedNames(const Survey &survey, ArrayRef<std::string> names) {
  std::vector<WantedName> wanted;
  for (const std::string &name : std::set(names.begin(), names.end()))
    wanted.push_back(takeApart(name, survey.flags.options.machine));
  return wanted;
}

} // namespace defsmith::headers

namespace defsmith {

Expected<ParsedHeaders> parseHeaders(const HeaderOptions &options, const HeaderQuery &query) {
  using namespace headers;
  auto survey = std::make_shared<Survey>();
  TRY_SET(survey->set, readHeaderSet(options.paths));
  TRY_SET(survey->flags, loadFlagSources(options));
  TRY(addHeadersUnderUmbrellas(*survey, query.ownFiles));
  const HeaderSet &set = survey->set;

  std::vector<WantedName> wanted = wantedNames(*survey, query.names);
  std::vector<WantedName> others = wantedNames(*survey, query.otherNames);
  UnitRequest byName{.skipsBodies = true};
  for (const WantedName &name : llvm::concat<WantedName>(wanted, others))
    byName.words.insert(name.word);

  Pass pass{*survey, query.readsDemand ? UnitRequest{.readsDemand = true} : byName};
  TRY(parseWithIncluders(pass, query.readsDemand ? set.all : likelyHeaders(set, wanted)));
  TRY(parseWithIncluders(pass, possibleHeaders(set, stillMissing(*survey, wanted))));

  // A C library's header need not say `extern "C"`, or even be valid C++.
  std::vector<WantedName> cNames = stillMissing(*survey, wanted);
  llvm::erase_if(cNames, [](const WantedName &name) { return isMsvcMangled(name.mangled); });
  Pass asC{*survey, byName, Language::C};
  // Flags that suit only C++ make this attempt fail, and it was only a guess.
  llvm::consumeError(parseWithIncluders(asC, likelyHeaders(set, cNames)));

  ParsedHeaders parsed{survey, failuresOf(pass), set.all.size(), pass.headersParsed};
  survey->hasFailures = !parsed.failures.empty();
  parsed.unapplied = findUnappliedFlags(survey->flags, pathsOf(pass.tried));
  parsed.hasOnlyUmbrellas = survey->hasOnlyUmbrellas;
  for (const Unit &unit : survey->units) {
    parsed.unmangled.insert(unit.unmangled.begin(), unit.unmangled.end());
    parsed.declaredElsewhere.insert(unit.declaredElsewhere.begin(), unit.declaredElsewhere.end());
  }
  return parsed;
}

} // namespace defsmith
