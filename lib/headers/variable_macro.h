// The macro for one DLL's variables: one of the project's, or that of defsmith's export header.

#pragma once

#include "headers/variable_survey.h"

namespace defsmith::headers {

struct VariableMacro {
  std::string name;
  ExportMacros macros;
  /// Why the DLL can have none, as advice; else empty.
  std::string refusal;
  /// What the user must know of a new header; else empty.
  std::string note;
  /// See MarkedDll::defines.
  std::map<std::string, std::set<std::string>> wiredDefines;
  /// The sources that may get those, which include the ones that get them by linking the DLL.
  Defines defines;
};

/// One that is dllexport in the DLL and dllimport for its readers, and that is safe to bring into
/// the headers that declare `names`.
std::optional<VariableMacro> findProjectsMacro(const DllSurvey &dll, ArrayRef<WantedName> names,
                                               const ExportMacros &macros);

Expected<VariableMacro> makeOwnMacro(const DllSurvey &survey, ArrayRef<WantedName> names,
                                     const ExportMacros &macros);

} // namespace defsmith::headers
