#pragma once

#include "harness/json_report.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace defsmith::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

class AuditTest : public WorkspaceTest {
public:
  /// Compiles `stem`.cpp, and links `stem`.dll and `stem`.lib with `stem`.def.
  void build(const std::string &stem, StringRef code, const std::string &entries,
             const Strings &linkFlags = {}) const {
    compile(stem + ".cpp", code);
    link(stem, stem + ".obj", entries, linkFlags);
  }

  void link(const std::string &stem, const std::string &object, const std::string &entries,
            const Strings &linkFlags = {}) const {
    write(stem + ".def", "EXPORTS\n" + entries);
    mustSucceed(linkDll(stem + ".dll", Strings{object, "/def:" + stem + ".def"} + linkFlags));
  }

  /// Links big.dll with `count` aliases of one function, a tenth of them in `rare::`.
  void buildBig(int count, const std::string &more = "") const {
    std::string entries = more;
    for (int i = 0; i < count; ++i)
      entries += fmt::format("?f{}@{}@@YAHXZ=f\n", i, i % 10 == 0 ? "rare" : "common");
    build("big", R"(extern "C" int f() { return 0; })", entries);
  }

  JsonReport audit(const Strings &arguments) const { return {*this, Strings{"audit"} + arguments}; }
};

/// Each finding as "id severity symbol file", with ":line" if it has one.
inline Strings findingsOf(const JsonReport &report) {
  Strings findings = report.findingIds();
  for (StringRef key : {"severity", "symbol", "file", "line"}) {
    Strings values = report.values("findings", key);
    for (size_t i = 0; i < findings.size(); ++i)
      if (values[i] != "null")
        findings[i] += (key == "line" ? ":" : " ") + values[i];
  }
  return findings;
}

/// The value at a path such as "summary/provenance/signer" or "runs/0/results", as text.
inline std::string at(const llvm::json::Value &root, StringRef path) {
  const llvm::json::Value *value = &root;
  for (StringRef step : llvm::split(path, '/')) {
    size_t index = 0;
    if (const auto *array = value->getAsArray(); array && !step.getAsInteger(10, index))
      value = index < array->size() ? &(*array)[index] : nullptr;
    else
      value = value->getAsObject() ? value->getAsObject()->get(step) : nullptr;
    if (!value)
      return "(absent)";
  }
  return value->getAsString() ? value->getAsString()->str() : llvm::formatv("{0}", *value).str();
}

inline std::string summaryOf(const JsonReport &report, StringRef path) {
  return at(*report.root().get("summary"), path);
}

} // namespace defsmith::test
