#include "link/link_options.h"

#include "buildtree/argument_file.h"
#include "symbol/decoration.h"

namespace defsmith {

LinkOptions readLinkOptions(ArrayRef<std::string> arguments, Machine machine) {
  LinkOptions options;
  bool hasOptions = false;
  bool ignoresLocalImports = false;
  for (const std::string &argument : arguments) {
    std::optional<LinkerOption> option = asLinkerOption(argument);
    if (!option)
      continue;
    hasOptions = true;
    addDirective(argument, options);
    const auto &[name, value] = *option;
    options.isDll |= name == "dll";
    if (name == "delayload")
      options.delayedDlls.push_back(value.str());
    if (name == "wx")
      options.refusesLocalImports = value.empty();
    ignoresLocalImports |= name == "ignore" && value.contains("4217");
    options.ignoresDefaultLibraries |= name == "nodefaultlib" && value.empty();
    options.forcesUnresolved |= name == "force" && !value.equals_insensitive("multiple") &&
                                !value.equals_insensitive("multipleres");
    options.forcesDuplicates |=
        name == "force" && (value.empty() || value.equals_insensitive("multiple"));
  }
  options.refusesLocalImports &= !ignoresLocalImports;
  options.hasEntryPoint = hasOptions && !hasLinkerOption(arguments, "noentry");
  // On the command line, unlike in an object, /EXPORT takes a list's spelling.
  for (ExportDirective &option : options.exports) {
    option.name = objectSpelling(option.name, machine);
    option.target = objectSpelling(option.target, machine);
  }
  return options;
}

bool isLinkerDefined(StringRef name, Machine machine) {
  // An object made with /Yu needs this name of the one made with /Yc, and linkers let it be absent.
  if (name.contains("_PchSym_"))
    return true;
  name = listSpelling(name, machine);
  return llvm::is_contained<StringRef>({"__ImageBase", "__enclave_config", "__buildid",
                                        "__guard_flags", "__volatile_metadata"},
                                       name) ||
         ((name.starts_with("__guard_") || name.starts_with("__safe_se_handler_")) &&
          (name.ends_with("_table") || name.ends_with("_count")));
}

StringRef undecoratedFunction(StringRef name, Machine machine) {
  if (name.consume_front("?")) {
    auto [identifier, rest] = name.split('@');
    return rest.starts_with("@Y") ? identifier : "";
  }
  CName parts = splitCName(name, machine);
  return machine == Machine::X86 && parts.convention != CConvention::Cdecl ? parts.identifier : "";
}

} // namespace defsmith
