// The marked block in def_file_filter.py.tpl, the Python template that writes TensorFlow's export
// lists. The script runs once for each list, so the block has a section for each, which knows its
// turn by the name of the file being written:
//
//     # defsmith:begin 1
//     if def_fp.name.replace("\\", "/").split("/")[-1] == "tensorflow_cc_defsmith.def":
//       def_fp.write("\t?NewRootScope@Scope@tensorflow@@SA?AV12@XZ\n")
//     # defsmith:end
//
// Users keep this in their checkouts, so every later release must read it. docs/formats.md
// specifies it; any change needs a new number after `begin`.

#pragma once

#include "deffile/list_edit.h"

namespace defsmith::tensorflow {

/// Reads and edits the section for the generated list called `listName`, and sees no other. The
/// entries have the line numbers of the template.
ListFormat filterBlockFormat(StringRef listName);

} // namespace defsmith::tensorflow
