// From the paths that a user gives to open files: folders, wildcards, `@file` and argument files.

#pragma once

#include "link/export_file.h"
#include "model/finding.h"
#include "model/project.h"

namespace defsmith {

/// If `link` is known already, its inputs come first. If one of `values` is a link's argument file,
/// that link is put there.
Expected<FileSet> openFileSet(Role role, ArrayRef<std::string> values,
                              std::optional<LinkCommand> &link, Diagnostics &diagnostics,
                              ArrayRef<InputFile> alreadyOpen = {});

/// Expands wildcards and `@file` in values that name single files, such as logs.
Expected<std::vector<std::string>> expandFileValues(ArrayRef<std::string> values);

/// A folder among the values stands for the DLLs and import libraries below it.
Expected<std::vector<ExportFile>> readExportFiles(ArrayRef<std::string> values);

/// A file that both sets have stays with the one that names it more exactly: by itself, or by the
/// deeper folder. A tie goes to `first`.
void separate(FileSet &first, FileSet &second);

/// Takes from `set` each file that `other` has too.
void subtract(FileSet &set, const FileSet &other);

/// Sets the bytes and the content of a list, which need not exist.
Error readList(ExportListFile &list);

} // namespace defsmith
