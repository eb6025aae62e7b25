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

// It is added to the file when it is first needed.
constexpr llvm::StringLiteral cmakeDefineFunction = R"(
# Gives the targets that follow `define` that define, if `dll` is a DLL for the MSVC ABI. The export
# header of `dll` needs it.
function(defsmith_define_for_dll dll define)
  if(NOT TARGET "${dll}")
    return()
  endif()
  get_target_property(type "${dll}" TYPE)
  get_target_property(folder "${dll}" SOURCE_DIR)
  get_directory_property(is_msvc DIRECTORY "${folder}" DEFINITION MSVC)
  get_directory_property(c_abi DIRECTORY "${folder}" DEFINITION CMAKE_C_SIMULATE_ID)
  get_directory_property(cxx_abi DIRECTORY "${folder}" DEFINITION CMAKE_CXX_SIMULATE_ID)
  if(NOT type MATCHES "SHARED|EXECUTABLE" OR NOT (is_msvc OR "x${c_abi}${cxx_abi}" MATCHES "MSVC"))
    return()
  endif()
  foreach(target IN LISTS ARGN)
    if(TARGET "${target}")
      set_property(TARGET "${target}" APPEND PROPERTY COMPILE_DEFINITIONS "${define}")
    endif()
  endforeach()
  if(define MATCHES "_IS_DLL$")
    set_property(TARGET "${dll}" APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS "${define}")
  endif()
endfunction()

)";

// The text of that file, which is empty if it is new.
Expected<StringRef> checkedCMakeExports(StringRef text) {
  if (text.empty())
    return cmakeExportsStart;
  StringRef format = text.split(formatOpening).second.take_while(llvm::isDigit);
  if (format != "1")
    return format.empty() ? fail("is not a file that defsmith wrote. Give it another name")
                          : fail("has format {}, which takes a later version of defsmith", format);
  return text;
}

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
  TRY_SET(text, checkedCMakeExports(text));
  return withLine(text, fmt::format("defsmith_use_export_list({} {} {})", target,
                                    cmakeArchitecture(machine), quotedForCMake(list)));
}

Expected<std::string> addDefineToCMakeExports(StringRef text, StringRef dll, StringRef define,
                                              const std::set<std::string> &targets) {
  TRY_SET(text, checkedCMakeExports(text));
  std::string whole = text.str();
  if (!text.contains("function(defsmith_define_for_dll"))
    whole += llvm::join(llvm::split(cmakeDefineFunction, '\n'), lineEndOf(text));
  return withLine(whole, fmt::format("defsmith_define_for_dll({} {} {})", dll, define,
                                     llvm::join(targets, " ")));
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
  std::vector<BuildRule> rules = rulesIn(text);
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
