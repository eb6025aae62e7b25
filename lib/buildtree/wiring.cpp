#include "buildtree/wiring.h"

#include "buildtree/splicer.h"

namespace defsmith {
namespace {

constexpr llvm::StringLiteral formatOpening = "# defsmith exports, format ";

constexpr llvm::StringLiteral cmakeExportsStart = R"(# defsmith exports, format 1
# Each line at the end gives a DLL its export list. `defsmith fix --apply` adds to them.
# A list does nothing for a static library, another platform, or another machine than its own.

function(defsmith_use_export_list target machine list)
  if(NOT TARGET "${target}")
    return()
  endif()
  get_target_property(type "${target}" TYPE)
  get_target_property(imported "${target}" IMPORTED)
  if(imported OR NOT type MATCHES "SHARED|MODULE|EXECUTABLE")
    return()
  endif()
  get_target_property(folder "${target}" SOURCE_DIR)
  foreach(language C CXX)
    get_directory_property(compiler DIRECTORY "${folder}" DEFINITION CMAKE_${language}_COMPILER_ID)
    get_directory_property(abi DIRECTORY "${folder}" DEFINITION CMAKE_${language}_SIMULATE_ID)
    get_directory_property(built_for DIRECTORY "${folder}"
      DEFINITION CMAKE_${language}_COMPILER_ARCHITECTURE_ID)
    if("x${compiler}${abi}" MATCHES "MSVC" AND "x${built_for}" STREQUAL "x${machine}")
      target_sources("${target}" PRIVATE "${CMAKE_CURRENT_LIST_DIR}/${list}")
      return()
    endif()
  endforeach()
endfunction()

)";

StringRef cmakeArchitecture(Machine machine) {
  return machine == Machine::X86 ? "X86" : machine == Machine::Arm ? "ARMV7" : machineName(machine);
}

std::string quotedForCMake(StringRef text) {
  std::string quoted = "\"";
  for (char c : text)
    quoted += StringRef("\"$;\\").contains(c) ? std::string{'\\', c} : std::string(1, c);
  return quoted + '"';
}

std::string withLine(StringRef text, StringRef line) {
  if (llvm::any_of(splitLines(text), [&](StringRef old) { return old.trim().starts_with(line); }))
    return text.str();
  StringRef end = lineEndOf(text);
  return fmt::format("{}{}{}{}", text, text.empty() || text.ends_with("\n") ? "" : end, line, end);
}

} // namespace

Expected<std::string> addListToCMakeExports(StringRef text, StringRef target, Machine machine,
                                            StringRef list) {
  if (text.empty())
    text = cmakeExportsStart;
  StringRef format = text.split(formatOpening).second.take_while(llvm::isDigit);
  if (format != "1")
    return format.empty() ? fail("is not a file that defsmith wrote. Give it another name")
                          : fail("has format {}, which takes a later version of defsmith", format);
  return withLine(text, fmt::format("defsmith_use_export_list({} {} {})", target,
                                    cmakeArchitecture(machine), quotedForCMake(list)));
}

std::string includeCMakeExports(StringRef text) {
  // The user may have moved the line, or put a folder in it.
  bool isIncluded = llvm::any_of(splitLines(text), [](StringRef line) {
    return line.split('#').first.contains(cmakeExportsFile);
  });
  return isIncluded ? text.str()
                    : withLine(text, fmt::format("include({})", StringRef(cmakeExportsFile)));
}

bool canTakeWinDefFile(StringRef text, StringRef rule) {
  auto rules = llvm::expectedToOptional(parseBuildFile(text)).value_or(std::vector<BuildRule>());
  const BuildRule *found = findRule(rules, rule);
  return found && !found->find("win_def_file") &&
         llvm::is_contained<StringRef>({"cc_binary", "cc_library", "cc_shared_library"},
                                       found->kind);
}

Expected<std::string> addWinDefFile(StringRef text, StringRef rule, StringRef list) {
  TRY_SET(std::vector<BuildRule> rules, parseBuildFile(text));
  Splicer splicer(text);
  if (canTakeWinDefFile(text, rule))
    addAttribute(splicer, *findRule(rules, rule), "win_def_file", fmt::format("\"{}\"", list));
  return splicer.result();
}

} // namespace defsmith
