#include "link/recorded_options.h"

#include "link/object_set.h"
#include "symbol/decoration.h"

namespace defsmith {

Error restoreCaseOfSymbols(Module &module) {
  if (!module.link || !StringRef(module.link->source).ends_with_insensitive(".tlog"))
    return Error::success();
  ObjectSet objects(module);
  for (std::string &argument : module.link->arguments) {
    std::optional<LinkerOption> option = asLinkerOption(argument);
    if (!option || (option->name != "include" && option->name != "export") ||
        argument != StringRef(argument).upper())
      continue;
    StringRef recorded = option->value.split(',').first;
    auto spelled = [&](StringRef name) {
      return option->name == "export" ? listSpelling(name, module.machine) : name;
    };
    auto matches = [&](StringRef name) { return spelled(name).equals_insensitive(recorded); };
    TRY_SET(std::vector<Hit> hits, objects.search(matches));
    TRY_SET(std::vector<Hit> imports, objects.searchImports(matches));
    llvm::append_range(hits, imports);
    keepFirstOfEachName(hits);
    if (hits.size() == 1)
      argument.replace(recorded.data() - argument.data(), recorded.size(), spelled(hits[0].name));
  }
  return Error::success();
}

} // namespace defsmith
