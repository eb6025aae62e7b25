#include "report/wording.h"

#include "support/text.h"

#include <fmt/args.h>

namespace defsmith {
namespace {

std::string show(const std::string &text, StringRef /*style*/) { return text; }

std::string show(size_t count, StringRef style) {
  return style.empty()  ? std::to_string(count)
         : style == "," ? withCommas(count)
                        : counted(count, style);
}

std::string show(Role role, StringRef /*style*/) {
  // In the order of the enumeration.
  constexpr const char *options[] = {"--consumer", "--with", "--library", "--search", "--exports"};
  return options[static_cast<size_t>(role)];
}

std::string show(const std::vector<std::string> &items, StringRef style) {
  return style.empty() ? firstFew(items) : firstFew(items, std::stoul(style.str()));
}

std::string show(const std::vector<Reference> &references, StringRef style) {
  return show(referrersOf(references), style);
}

std::string show(const std::vector<Message> &phrase, StringRef /*style*/) {
  return textOf(phrase.front());
}

} // namespace
} // namespace defsmith

template <>
struct fmt::formatter<defsmith::Message::Argument> {
  constexpr auto parse(format_parse_context &context) {
    const char *end = std::find(context.begin(), context.end(), '}');
    style = {context.begin(), static_cast<size_t>(end - context.begin())};
    return end;
  }

  auto format(const defsmith::Message::Argument &argument, format_context &context) const {
    auto show = [&](const auto &fact) { return defsmith::show(fact, style); };
    return fmt::format_to(context.out(), "{}", std::visit(show, argument));
  }

  llvm::StringRef style;
};

namespace defsmith {
namespace {

std::string fillIn(const char *Wording::*part, const Message &message) {
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const Message::Argument &argument : message.arguments)
    arguments.push_back(std::cref(argument));
  return fmt::vformat(wordings()[static_cast<size_t>(message.id)].*part, arguments);
}

} // namespace

std::string textOf(const Message &message) { return fillIn(&Wording::text, message); }

std::string adviceOf(const Message &message) { return fillIn(&Wording::advice, message); }

std::vector<std::string> referrersOf(ArrayRef<Reference> references) {
  std::set<std::string> names;
  for (const Reference &reference : references)
    names.insert((reference.isHeader ? "users of " : "") + reference.from.text());
  return {names.begin(), names.end()};
}

} // namespace defsmith
