#include "tensorflow/wiring.h"

#include "buildtree/splicer.h"
#include "support/text.h"

namespace defsmith::tensorflow {
namespace {

bool mentions(const BuildAttribute *attribute, StringRef text) {
  return attribute && llvm::any_of(attribute->value, [&](const BuildToken &token) {
           return token.string().contains(text);
         });
}

// Whether `tokens` start with a list that is written out, and not a comprehension.
bool startsWithPlainList(ArrayRef<BuildToken> tokens) {
  if (tokens.size() < 2 || tokens.front().text != "[")
    return false;
  unsigned depth = tokens.front().depth;
  return llvm::none_of(
      tokens.drop_front().take_while([&](auto &t) { return t.depth > depth; }),
      [&](auto &token) { return token.depth == depth + 1 && token.text == "for"; });
}

void addToList(Splicer &splicer, ArrayRef<BuildToken> list, StringRef item) {
  if (list[1].text == "]")
    splicer.insertAfter(list[0].text, item);
  else
    splicer.insertItemBefore(list[1].text, item);
}

bool isConditional(const BuildAttribute &attribute) {
  return llvm::any_of(attribute.value, [](auto &t) { return t.depth == 1 && t.text == "if"; });
}

// For a value of any shape, or none.
void appendTo(Splicer &splicer, const BuildRule &rule, StringRef name, StringRef more) {
  const BuildAttribute *attribute = rule.find(name);
  if (!attribute) {
    addAttribute(splicer, rule, name, more);
    return;
  }
  bool needsBrackets = isConditional(*attribute);
  splicer.insertBefore(attribute->value.front().text, needsBrackets ? "(" : "");
  splicer.insertAfter(attribute->value.back().text,
                      fmt::format("{} + {}", needsBrackets ? ")" : "", more));
}

bool isWindowsKey(const BuildToken &token) {
  return token.string() == "//tensorflow:windows" || token.string() == ":windows";
}

std::string onWindowsOnly(StringRef value, StringRef otherwise) {
  return fmt::format(R"(select({{"//tensorflow:windows": {}, "//conditions:default": {}}}))", value,
                     otherwise);
}

void addLinkOption(Splicer &splicer, const BuildRule &rule) {
  const BuildAttribute *options = rule.find("linkopts");
  if (mentions(options, scriptName))
    return;
  std::string option = fmt::format("\"-def:$(location //tensorflow:{})\"", StringRef(scriptName));
  ArrayRef<BuildToken> rest;
  if (options && !isConditional(*options))
    rest = options->value;
  rest = rest.drop_until(isWindowsKey);
  if (rest.size() > 2 && rest[1].text == ":" && startsWithPlainList(rest.drop_front(2)))
    addToList(splicer, rest.drop_front(2), option);
  else
    appendTo(splicer, rule, "linkopts", onWindowsOnly("[" + option + "]", "[]"));
}

void addDependency(Splicer &splicer, const BuildRule &rule) {
  const BuildAttribute *deps = rule.find("deps");
  if (mentions(deps, scriptName))
    return;
  std::string label = fmt::format("\"//tensorflow:{}\"", StringRef(scriptName));
  if (deps && !isConditional(*deps) && startsWithPlainList(deps->value))
    addToList(splicer, deps->value, label);
  else
    appendTo(splicer, rule, "deps", "[" + label + "]");
}

void exportScript(Splicer &splicer, ArrayRef<BuildRule> rules, const BuildRule &dll) {
  const BuildAttribute *otherScripts = nullptr;
  for (const BuildRule &rule : rules) {
    if (rule.kind != "exports_files" || rule.attributes.empty())
      continue;
    const BuildAttribute &files = rule.attributes.front();
    if (mentions(&files, scriptName))
      return;
    if (mentions(&files, ".lds") && startsWithPlainList(files.value))
      otherScripts = &files;
  }
  std::string file = fmt::format("\"{}\"", StringRef(scriptName));
  if (otherScripts)
    addToList(splicer, otherScripts->value, file);
  else
    splicer.insertAfter(dll.text, fmt::format("\n\nexports_files([{}])", file));
}

// win_def_file takes no other extension than .def, so the list goes through a copy.
void addAsAttribute(Splicer &splicer, const BuildRule &rule) {
  addAttribute(splicer, rule, "win_def_file",
               onWindowsOnly("\":tf_exported_symbols_msvc_def\"", "None"));
  splicer.insertAfter(rule.text, fmt::format(R"(

# Added by defsmith: this Bazel ignores a -def: among the linkopts.
genrule(
    name = "tf_exported_symbols_msvc_def",
    srcs = ["{}"],
    outs = ["tf_exported_symbols_msvc.def"],
    cmd = "cp -f $< $@",
))",
                                             StringRef(scriptName)));
}

Error notUnderstood(StringRef problem) {
  return fail("{}, so the list cannot be wired in. Name the list that the DLL is linked with as "
              "--def",
              problem);
}

StringRef targetIn(const BuildToken &token) {
  StringRef label = token.string();
  label.consume_front("//tensorflow");
  label.consume_front(":");
  return label;
}

// The one file that a genrule writes; empty if it is not such a rule.
StringRef onlyOutputOf(const BuildRule &rule) {
  const BuildAttribute *outs = rule.find("outs");
  if (!outs || llvm::count_if(outs->value, [](auto &token) { return token.isString(); }) != 1)
    return "";
  return outs->value.size() > 1 ? outs->value[1].string() : "";
}

const BuildRule *findFilterRule(ArrayRef<BuildRule> rules, StringRef target) {
  const auto *found = llvm::find_if(rules, [&](const BuildRule &rule) {
    StringRef output = onlyOutputOf(rule);
    return !output.empty() && !rule.name().empty() && rule.text.contains("def_file_filter") &&
           (rule.name() == target || output == target);
  });
  return found == rules.end() ? nullptr : found;
}

std::string copyOfRule(const BuildRule &shared, StringRef name, StringRef output) {
  Splicer copy(shared.text);
  copy.replace(shared.find("name")->value.front().string(), name);
  // The command may spell the output out, as in $(location ...).
  StringRef old = onlyOutputOf(shared);
  for (size_t at = shared.text.find(old); at != StringRef::npos;
       at = shared.text.find(old, at + old.size()))
    if (StringRef("\"' :/").contains(shared.text[at - 1]))
      copy.replace(shared.text.substr(at, old.size()), output);
  return copy.result();
}

StringRef stemOf(StringRef dll) { return dll.rsplit('.').first; }

} // namespace

Expected<std::string> wireScript(StringRef content, StringRef name, bool asAttribute) {
  TRY_SET(std::vector<BuildRule> rules, parseBuildFile(content));
  const BuildRule *rule = findRule(rules, name);
  if (!rule)
    return notUnderstood(fmt::format("no rule is called {}", name));
  const BuildAttribute *attribute = rule->find("win_def_file");
  if (attribute && !mentions(attribute, "tf_exported_symbols_msvc"))
    return notUnderstood(fmt::format("{} has a win_def_file of its own", name));
  const BuildAttribute *options = rule->find("linkopts");
  if ((mentions(options, "def:") || mentions(options, "DEF:")) && !mentions(options, scriptName))
    return notUnderstood(fmt::format("{} has another list among its linkopts", name));

  Splicer splicer(content);
  addLinkOption(splicer, *rule);
  addDependency(splicer, *rule);
  exportScript(splicer, rules, *rule);
  if (asAttribute && !attribute)
    addAsAttribute(splicer, *rule);
  return splicer.result();
}

std::string ownListName(StringRef dll) { return stemOf(dll).str() + "_defsmith.def"; }

Expected<std::string> splitFilteredList(StringRef content, StringRef dll) {
  TRY_SET(std::vector<BuildRule> rules, parseBuildFile(content));
  const BuildRule *rule = findRule(rules, dll);
  if (!rule || !rule->find("win_def_file"))
    rule = findRule(rules, stemOf(dll));
  const BuildAttribute *attribute = rule ? rule->find("win_def_file") : nullptr;
  if (!attribute)
    return notUnderstood(fmt::format("no rule for {} has a win_def_file", dll));

  std::string name = stemOf(dll).str() + "_defsmith_def_file";
  std::string output = ownListName(dll);
  const BuildRule *own = findFilterRule(rules, output);
  const BuildRule *filter = nullptr;
  Splicer splicer(content);
  for (const BuildToken &token : attribute->value) {
    const BuildRule *found = token.isString() ? findFilterRule(rules, targetIn(token)) : nullptr;
    if (!found || (filter && found != filter))
      continue;
    filter = found;
    if (filter != own)
      splicer.replace(token.string(), ":" + (own ? own->name().str() : name));
  }
  if (!filter)
    return notUnderstood(
        fmt::format("the win_def_file of {} is not a run of def_file_filter in this file", dll));
  if (!own)
    splicer.insertBefore(
        rule->text.drop_front(rule->text.size()),
        fmt::format(
            "\n\n# Added by defsmith: {} has a list of its own, so that a name which only it\n"
            "# defines breaks no other link. The names are in def_file_filter.py.tpl.\n{}",
            dll, copyOfRule(*filter, name, output)));
  return splicer.result();
}

Expected<std::string> linkFrameworkStatically(StringRef content) {
  TRY_SET(std::vector<BuildRule> rules, parseBuildFile(content));
  const BuildRule *rule = findRule(rules, "tensorflow_cc");
  const BuildAttribute *attribute = rule ? rule->find("dynamic_deps") : nullptr;
  if (rule && !mentions(attribute, "tensorflow_framework"))
    return content.str();
  ArrayRef<BuildToken> value = attribute ? ArrayRef(attribute->value) : ArrayRef<BuildToken>();
  // The tokens are `select ( { key : value ... } )`, and only three are outside the brackets.
  bool isOneSelect = value.size() > 5 && value[0].text == "select" && value[2].text == "{" &&
                     std::ranges::count(value, 1U, &BuildToken::depth) == 3;
  ArrayRef<BuildToken> windows = value.drop_until(isWindowsKey);
  Splicer splicer(content);
  if (isOneSelect && windows.empty())
    splicer.insertItemBefore(value[3].text, R"("//tensorflow:windows": [])");
  else if (!isOneSelect || windows.size() < 4 || windows[2].text != "[" || windows[3].text != "]")
    return fail("expected the dynamic_deps of tensorflow_cc to be a select with no choice for "
                "Windows, or an empty one");
  return splicer.result();
}

} // namespace defsmith::tensorflow
