// The sources of a build, and what those that define and read one DLL's variables declare.

#pragma once

#include "headers/draft.h"
#include "headers/variables.h"

namespace defsmith::headers {

/// For each define, the sources that are to have it besides their own.
using Defines = std::map<std::string, SourceSet>;

/// What lasts from one DLL to the next.
struct BuildSurvey {
  const VariableRequest &request;
  /// Its headers have the drafts so far, and its units are those of the current DLL.
  Survey survey;
  /// One for each source.
  std::vector<std::string> texts;
  Defines defines;

  std::string pathOf(size_t source) const { return shortPath(request.sources[source].source); }
  UnitRequest requestFor(size_t source, ArrayRef<WantedName> names, const Defines &more = {}) const;
  SourceSet sourcesMentioning(const std::set<std::string> &words) const;

  /// Of the sources that may include a header of the draft, the first with each set of flags.
  SourceSet includersOf(const Draft &draft) const;
};

Expected<BuildSurvey> surveyBuild(const VariableRequest &request);

struct DllSurvey {
  const BuildSurvey &build;
  const VariablesOfDll &dll;
  std::vector<WantedName> names;
  SourceSet definers;
  SourceSet readers;
  /// For each of those two: its place among the survey's units.
  std::map<size_t, size_t> positions;

  const Unit &unitOf(size_t source) const { return build.survey.units[positions.at(source)]; }
};

/// Replaces the units of `build`.
DllSurvey surveyDll(BuildSurvey &build, const VariablesOfDll &dll);

const Declaration *declarationOf(const Unit &unit, StringRef name);
bool imports(const Unit &unit, StringRef name);
bool exports(const Unit &unit, StringRef name);

} // namespace defsmith::headers
