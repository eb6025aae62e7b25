// The steps of discovery, in their order. Only the files of this folder use them.

#pragma once

#include "discover/project.h"
#include "link/export_file.h"

namespace defsmith {

/// A project that is being put together.
struct Discovery {
  /// A copy of the request, in which a build tree is replaced by the paths that it stands for.
  ProjectRequest request;
  Intent intent;
  Diagnostics &diagnostics;
  Project project{.modules = std::vector<Module>(2)};
  Module &dll = project.modules[0];
  Module &consumer = project.modules[1];
};

bool isNinjaOrCMakeFolder(StringRef folder);

/// Takes the DLL's link from such a folder, if that is the library and the DLL can be told.
Error useBuildFolder(Discovery &discovery);

/// Takes the DLL's link, target and list from a Bazel tree or a TensorFlow checkout, if there is
/// one.
Error useBuildTree(Discovery &discovery);

/// Opens the objects and archives, and gives each file to one module or set.
Error openInputs(Discovery &discovery);

/// Moves the objects of other DLLs to the project's unlinked files. Fails if --library holds those
/// of several, and nothing shows which is meant.
Error setSiblingDllsApart(Discovery &discovery);

/// Reads the list and the logs, narrows the folders to one build, and names the DLL's outputs.
Error completeProject(Discovery &discovery, std::vector<ExportFile> exports);

/// Sets `dll.outputs`, and takes the DLL's own import library out of its inputs.
Error identifyOutputs(Module &dll);

} // namespace defsmith
