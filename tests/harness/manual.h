// Reading the manual, so that tests run the commands that it shows.

#pragma once

#include "harness/workspace.h"

namespace defsmith::test {

/// The Markdown files of a source tree, or of an installation's share/doc/defsmith.
Strings pagesIn(StringRef folder);

/// The indented lines of a page that start with `defsmith`.
Strings usageLinesOf(StringRef page);

/// The arguments of such a line. A checkout at C:/src/tensorflow becomes `src`.
Strings argumentsOf(StringRef usageLine);

/// Each link of those pages that leads to no file, or to no heading in it.
Strings deadLinksIn(StringRef folder);

} // namespace defsmith::test
