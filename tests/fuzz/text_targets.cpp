#include "buildtree/bazel_query.h"
#include "deffile/list_edit.h"
#include "deffile/version_script.h"
#include "fuzz/targets.h"
#include "linklog/link_log.h"
#include "symbol/demangle.h"
#include "symbol/linux_name.h"
#include "symbol/ownership.h"
#include "symbol/twin_filter.h"
#include "symbol/twin_index.h"

namespace defsmith::fuzz {
namespace {

// The names decide the edit, so that the fuzzer steers it and an input repeats exactly.
ListEdit editFor(const ExportList &list) {
  ListEdit edit{.add = {{"!first", false}, {"?middle@@3HA", true}, {"DATA", false}, {"z z", true}}};
  for (const ListEntry &entry : list.entries) {
    // A command decides one thing for each name.
    if (edit.add.contains(entry.name))
      return {};
    if (entry.name.size() % 5 == 0)
      edit.remove.insert(entry.name);
    else if (entry.name.size() % 5 == 1)
      edit.retag[entry.name] = entry.name.size() % 2 == 0;
    else if (entry.name.size() % 5 == 2 && canBeListed(entry.name))
      edit.rename[entry.name] = "renamed " + entry.name + "  ";
    else if (entry.name.size() % 5 == 3 && canBeListed(entry.name))
      edit.add[entry.name] = entry.isData;
  }
  return edit;
}

std::string meaningOf(const ListEntry &entry) {
  return fmt::format("{}\n{}\n{}\n{} {} {} {}", entry.name, entry.target, entry.exportedAs,
                     entry.ordinal.value_or(0), entry.noName, entry.isPrivate, entry.isData);
}

// The edit, made on the entries instead of the text.
std::multiset<std::string> meaningAfter(const ExportList &list, const ListEdit &edit) {
  std::multiset<std::string> meanings;
  std::map<std::string, bool> missing = edit.add;
  for (ListEntry entry : list.entries) {
    if (edit.remove.contains(entry.name))
      continue;
    entry.isPrivate &= !edit.add.contains(entry.name);
    if (edit.retag.contains(entry.name))
      entry.isData = edit.retag.at(entry.name);
    if (edit.rename.contains(entry.name))
      entry.name = edit.rename.at(entry.name);
    missing.erase(entry.name);
    meanings.insert(meaningOf(entry));
  }
  for (const auto &[name, isData] : missing)
    meanings.insert(meaningOf({.name = name, .isData = isData}));
  return meanings;
}

bool isSubsequence(StringRef part, StringRef whole) {
  for (char c : whole)
    part.consume_front(StringRef(&c, 1));
  return part.empty();
}

void checkEdit(StringRef bytes, const ExportList &list, const ListEdit &edit) {
  // An edit may refuse, which loses nothing. What it does write must be right.
  Expected<std::string> edited = editExportList(bytes, edit);
  if (!succeeded(edited))
    return;
  Expected<ExportList> after = parseExportList(*edited);
  require(succeeded(after), "an edited list parses");
  require(meaningAfter(*after, {}) == meaningAfter(list, edit), "an edit does what it says");
  require(after->module == list.module, "an edit keeps the library's name");
  if (edit.remove.empty() && edit.retag.empty() && edit.rename.empty() &&
      !StringRef(list.text.content).contains("PRIVATE"))
    require(isSubsequence(bytes, *edited), "adding keeps every byte");

  Expected<std::string> again = editExportList(*edited, edit);
  require(succeeded(again) && *again == *edited, "a second edit changes nothing");
}

std::optional<Shape> examineName(StringRef name, Machine machine) {
  require(demangle(name).size() < size_t{16} << 20, "demangled text is bounded");
  require(mangledLength(name).value_or(0) <= name.size(), "a name ends within its text");
  qualifiedName(name, machine);
  kindFromMangling(name);
  isRuntimeName(name, machine);
  whyNeverUseful(name, machine);
  guessFamily(name, machine);
  withoutArm64ECMark(name);
  objectSpelling(listSpelling(name, machine), machine);
  exportSpellings(name, machine);
  portableText(linuxText(linuxName(name, machine)));

  // lld-link's logs and `why` give text where others give a name.
  std::optional<Shape> shape = name.contains(' ') ? shapeOfText(name) : shapeOfName(name, machine);
  if (shape) {
    isRuntimeShape(*shape);
    familyOf(*shape);
  }
  return shape;
}

Machine machineFor(StringRef bytes) { return bytes.size() % 2 ? Machine::X86 : Machine::X64; }

} // namespace

void exportLists(StringRef bytes) {
  Expected<ExportList> list = parseExportList(bytes);
  if (!succeeded(list) || bytes.empty())
    return;
  exportTableOf(*list, "fuzz.def");
  Expected<std::string> unchanged = editExportList(bytes, {});
  require(succeeded(unchanged) && *unchanged == bytes, "no edit, no change");

  ListEdit edit = editFor(*list);
  checkEdit(bytes, *list, edit);
  checkEdit(bytes, *list, {.add = edit.add});
}

void versionScripts(StringRef bytes) {
  Expected<std::vector<VersionPattern>> patterns = parseVersionScript(bytes);
  if (succeeded(patterns))
    for (const VersionPattern &pattern : *patterns)
      require(pattern.line >= 1 && pattern.line <= bytes.size(), "a pattern is on a line");
}

void logs(StringRef bytes) {
  // Names of the seeds' library, for damaged ones to be recovered from.
  static const std::vector<StringRef> library = {"?area@Circle@shapes@@QEBANXZ",
                                                 "??0Circle@shapes@@QEAA@N@Z",
                                                 "?Run@Session@tensorflow@@UEAAHXZ",
                                                 "?counter@kit@@3HA",
                                                 "?missing@kit@@YAHH@Z",
                                                 "_plain@8",
                                                 "plain"};
  LinkLog log = parseLinkLog(bytes, "fuzz.log");
  recoverNames(log, machineFor(bytes), [](llvm::function_ref<bool(StringRef)> wanted) {
    std::vector<StringRef> found;
    std::copy_if(library.begin(), library.end(), std::back_inserter(found), wanted);
    return found;
  });
  for (const LoggedSymbol &symbol : log.symbols)
    require(!symbol.name.empty() || !symbol.text.empty(), "a logged symbol has a name or text");
}

void bazelActions(StringRef bytes) {
  Expected<std::vector<BazelAction>> actions = readActions(bytes);
  if (succeeded(actions))
    for (const BazelAction &action : *actions)
      for (const std::string &argument : action.outsideArgumentFile)
        require(llvm::is_contained(action.arguments, argument),
                "an argument outside the file is one of the action's");
}

// Two names, one a line.
void names(StringRef bytes) {
  Machine machine = machineFor(bytes);
  auto [first, second] = bytes.split('\n');
  std::optional<Shape> wanted = examineName(first, machine);
  std::optional<Shape> defined = examineName(second, machine);
  if (!wanted || !defined)
    return;
  TwinFilter filter(machine);
  filter.add(*wanted);
  filter.mayBeTwin(second);
  TwinIndex(second, machine).twinsOf(*wanted);
  isInternalFormOf(*wanted, *defined);
}

} // namespace defsmith::fuzz
