// An umbrella header, such as yaml-cpp's yaml.h, declares nothing itself. It stands for the headers
// of its library that it includes.

#pragma once

#include "headers/survey.h"

namespace defsmith::headers {

/// Adds those headers to the survey's, for each umbrella that was named. `ownFiles` are known to be
/// the library's.
Error addHeadersUnderUmbrellas(Survey &survey, const std::set<std::string> &ownFiles);

} // namespace defsmith::headers
