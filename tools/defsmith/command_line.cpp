// Parsing the command line, and printing the help. This is the only file that sees CLI11.

#include "options.h"

#include <CLI/CLI.hpp>
#include <llvm/Support/raw_ostream.h>

#include <sstream>

namespace defsmith {
namespace {

constexpr const char *firstSteps = R"(Most people need one of these:

  defsmith fix                 Say why the links of the build in this folder fail
  defsmith fix --apply         Add the missing exports, and make the build use them
  defsmith audit bin           Say whether the programs and DLLs in a folder will load
  defsmith explain             List the pages of the manual

)";

Error checkCommandName(StringRef typed) {
  std::vector<std::string> names;
  for (const CommandEntry &command : commandEntries())
    names.emplace_back(command.name);
  if (typed.starts_with("-") || llvm::is_contained(names, typed))
    return Error::success();
  return fail("'{}' is not a command.{} `defsmith --help` lists them.", typed,
              didYouMean(typed, names));
}

Error checkLeftovers(const CLI::App &command) {
  std::vector<std::string> leftovers = command.remaining();
  if (leftovers.empty())
    return Error::success();
  std::vector<std::string> names;
  for (const CLI::Option *option : command.get_options())
    names.push_back(option->get_name());
  auto option = llvm::find_if(leftovers, [](StringRef word) { return word.starts_with("-"); });
  if (option == leftovers.end())
    return fail("{0} does not take '{1}'. See `defsmith {0} --help`.", command.get_name(),
                leftovers.front());
  StringRef name = StringRef(*option).split('=').first;
  return fail("unknown option '{1}' for {0}.{2} See `defsmith {0} --help`.", command.get_name(),
              name, didYouMean(name, names));
}

void addOption(CLI::App &command, const Option &option) {
  auto add = [&]<typename Value>(Value *value) {
    if constexpr (std::is_same_v<Value, bool>)
      return command.add_flag(option.name, *value, std::string(option.help));
    else
      return command.add_option(option.name, *value, option.help)->type_name(option.valueName);
  };
  CLI::Option *added = std::visit(add, option.value)->group(option.group);
  added->required(option.isRequired);
  if (std::holds_alternative<std::vector<std::string> *>(option.value))
    added->allow_extra_args(option.takesSeveral)->delimiter(option.delimiter);
  // An unset variable in a script must not turn a check off.
  if (std::holds_alternative<std::string *>(option.value) && added->nonpositional())
    added->check([](const std::string &text) { return text.empty() ? "the value is empty" : ""; });
  if (StringRef(option.valueName).contains('|'))
    added->check(CLI::IsMember(CLI::detail::split(option.valueName, '|')).description(""));
}

} // namespace

Expected<std::optional<CommandLine>> parseCommandLine(ArrayRef<const char *> arguments) {
  if (arguments.size() == 1) {
    llvm::outs() << firstSteps;
    llvm::outs().flush();
    return fail("give a command. `defsmith --help` lists them all.");
  }
  if (arguments.size() > 2 && StringRef(arguments[1]) == "link" && arguments[2][0] != '-')
    return CommandLine{LinkRequest{{arguments.begin() + 2, arguments.end()}}};
  const auto *dashes = llvm::find(arguments, StringRef("--"));
  std::vector<std::string> compilerFlags(dashes + (dashes != arguments.end()), arguments.end());
  arguments = {arguments.begin(), dashes};
  std::array<const char *, 3> help{};
  if (arguments.size() > 1 && llvm::is_contained<StringRef>({"help", "/?"}, arguments[1])) {
    help = {arguments[0], arguments.size() > 2 ? arguments[2] : "--help", "--help"};
    arguments = help;
  }
  StringRef typed = arguments.size() > 1 ? arguments[1] : "-";
  TRY(checkCommandName(typed));

  CLI::App app("Says why a Windows link fails, and writes the exports that a DLL lacks.",
               "defsmith");
  app.set_version_flag("--version", "defsmith " DEFSMITH_VERSION);
  app.allow_windows_style_options(false);
  app.require_subcommand(1);
  app.get_formatter()->column_width(28);
  app.get_formatter()->label("Positionals", "Arguments");
  app.footer(
      "`defsmith COMMAND --help` lists a command's options.\n"
      "The exit code is 0 if nothing is left to do, 1 if the report names something that is,\n"
      "and 2 for bad usage, unreadable input, or a tool that could not run.");
  CommandLine line;
  CommandOptions declared = optionsOf(typed, line, std::move(compilerFlags));
  CLI::App *chosen = nullptr;
  std::string example;
  for (const CommandEntry &entry : commandEntries()) {
    CLI::App &command = *app.add_subcommand(entry.name, entry.summary)->group(entry.group);
    if (typed != entry.name)
      continue;

    // Not the footer: later versions of CLI11 would wrap it.
    example = fmt::format("Example:\n  {}\n", entry.example);
    chosen = command.allow_extras()->footer("");
    command.get_help_ptr()->group(commonOptions);
    for (const Option &option : declared.options)
      addOption(command, option);
  }

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success &request) {
    std::ostringstream text;
    app.exit(request, text, text);
    llvm::outs() << text.str() << example;
    return std::nullopt;
  } catch (const CLI::ParseError &error) {
    // A mistyped option is the likelier cause of whatever else seems to be missing.
    if (chosen)
      TRY(checkLeftovers(*chosen));
    return fail("{}. See `defsmith {}--help`.", error.what(), chosen ? typed.str() + " " : "");
  }
  if (!chosen)
    return fail("the command goes first. See `defsmith --help`.");
  TRY(checkLeftovers(*app.get_subcommands().front()));
  for (const std::function<Error()> &convert : declared.conversions)
    TRY(convert());
  if (auto *fix = std::get_if<FixRequest>(&line.request)) {
    fix->relinks |= fix->project.bazel.relinks;
    fix->findsEveryLine = line.report.format == Format::MsBuild;
  }
  return line;
}

} // namespace defsmith
