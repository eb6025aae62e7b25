#include "tensorflow/filter_block.h"

namespace defsmith::tensorflow {
namespace {

constexpr unsigned formatVersion = 1;
constexpr llvm::StringLiteral beginMark = "# defsmith:begin";
constexpr llvm::StringLiteral endMark = "# defsmith:end";
constexpr llvm::StringLiteral sectionStart =
    R"(if def_fp.name.replace("\\", "/").split("/")[-1] == ")";
constexpr llvm::StringLiteral sectionEnd = R"(":)";
constexpr llvm::StringLiteral textWrite = R"(def_fp.write(")";
// The script opens its output in the system's code page, which would change a name in UTF-8.
constexpr llvm::StringLiteral bytesWrite = R"(def_fp.flush(); def_fp.buffer.write(b")";
constexpr llvm::StringLiteral writeEnd = R"py(\n"))py";

// Bazel fills in anything like %{name} before Python sees the file.
std::string escape(StringRef text) {
  std::string escaped;
  for (unsigned char c : text) {
    if (c == '\\' || c == '"')
      escaped += {'\\', static_cast<char>(c)};
    else if (c == '%' || !llvm::isPrint(c))
      escaped += fmt::format("\\x{:02x}", c);
    else
      escaped += static_cast<char>(c);
  }
  return escaped;
}

// Takes the inside of a string from `rest`, up to `end`.
std::optional<std::string> consumeString(StringRef &rest, StringRef end) {
  std::string text;
  while (!rest.consume_front(end)) {
    unsigned code = 0;
    if (rest.consume_front("\\x")) {
      if (rest.size() < 2 || rest.take_front(2).getAsInteger(16, code) || code == '\n' ||
          code == '\r')
        return std::nullopt;
      text += static_cast<char>(code);
      rest = rest.drop_front(2);
    } else if (rest.consume_front("\\t")) {
      text += '\t';
    } else if (rest.starts_with("\\\\") || rest.starts_with("\\\"")) {
      text += rest[1];
      rest = rest.drop_front(2);
    } else if (rest.empty() || rest.front() == '\\' || rest.front() == '"') {
      return std::nullopt;
    } else {
      text += rest.front();
      rest = rest.drop_front();
    }
  }
  return text;
}

StringRef indentOf(StringRef line) {
  return line.take_while([](char c) { return c == ' ' || c == '\t'; });
}

bool isBlankOrComment(StringRef line) {
  return line.trim().empty() || line.ltrim().starts_with("#");
}

// A line of a section as a line of a .def. A Python comment becomes a .def's, and so outlasts an
// edit.
std::optional<std::string> toListLine(StringRef line) {
  StringRef rest = line.trim();
  if (isBlankOrComment(rest))
    return rest.empty() ? "" : ";" + rest.str();
  if (!rest.consume_front(textWrite) && !rest.consume_front(bytesWrite))
    return std::nullopt;
  std::optional<std::string> entry = consumeString(rest, writeEnd);
  if (!entry || !isBlankOrComment(rest))
    return std::nullopt;
  return StringRef(*entry).trim().str() + (rest.empty() ? "" : " ;" + rest.ltrim().str());
}

std::string toPythonLine(StringRef listLine) {
  StringRef line = listLine.trim();
  size_t afterQuotes = line.starts_with("\"") ? line.find('"', 1) : 0;
  size_t comment = line.find(";#", afterQuotes);
  StringRef entry = line.take_front(comment).rtrim();
  StringRef remark = comment == StringRef::npos ? "" : line.substr(comment + 1);
  if (entry.empty())
    return remark.str();
  return fmt::format("{}\\t{}{}{}{}", StringRef(llvm::isASCII(entry) ? textWrite : bytesWrite),
                     escape(entry), StringRef(writeEnd), remark.empty() ? "" : "  ", remark);
}

// Line numbers count from 0, and ranges leave out their end.
struct Template {
  std::vector<StringRef> lines;
  std::optional<size_t> begin;
  size_t end = 0;
  /// The `if` of the section asked for, and the line after its last.
  std::optional<size_t> section;
  size_t sectionLimit = 0;
  /// That section as a .def, with each entry on the line that it has in the template.
  std::string list = "EXPORTS\n";
};

Error findMarks(Template &file) {
  for (auto [number, line] : llvm::enumerate(file.lines)) {
    StringRef rest = line.trim();
    if (rest.consume_front(beginMark)) {
      unsigned version = 0;
      if (file.begin)
        return fail("line {}: a second '{}'; merge the two blocks", number + 1,
                    StringRef(beginMark));
      if (rest = rest.ltrim(); rest.consumeInteger(10, version) || version != formatVersion)
        return fail("line {}: this block is not in format {}; it needs a newer defsmith",
                    number + 1, formatVersion);
      file.begin = number;
    } else if (rest.starts_with(endMark)) {
      if (!file.begin || file.end != 0)
        return fail("line {}: '{}' ends no block", number + 1, StringRef(endMark));
      file.end = number;
    }
  }
  if (file.begin && file.end == 0)
    return fail("line {}: this block has no '{}'", *file.begin + 1, StringRef(endMark));
  return Error::success();
}

Expected<Template> readTemplate(StringRef content, StringRef listName) {
  Template file{splitLines(content)};
  TRY(findMarks(file));
  std::optional<std::string> current;
  for (size_t i = file.begin.value_or(0) + 1; i < file.end; ++i) {
    StringRef rest = file.lines[i].trim();
    if (rest.starts_with(sectionStart)) {
      ArrayRef<StringRef> body =
          ArrayRef(file.lines).slice(i + 1, file.end - i - 1).drop_while(isBlankOrComment);
      if (body.empty() || body.front().ltrim().starts_with(sectionStart))
        return fail("line {}: this section has no entry, which Python rejects; remove the line",
                    i + 1);
    }
    std::optional<std::string> entry = toListLine(rest);
    std::optional<std::string> named =
        rest.consume_front(sectionStart) ? consumeString(rest, sectionEnd) : std::nullopt;
    if (named) {
      current = named;
      if (current != listName)
        continue;
      if (file.section)
        return fail("line {}: a second section for {}; merge the two", i + 1, listName);
      file.section = i;
      file.sectionLimit = i + 1;
      file.list.append(i, '\n');
    } else if (!entry || (!current && !isBlankOrComment(rest))) {
      return fail("line {}: defsmith did not write this line; move it out of the marked block",
                  i + 1);
    } else if (current == listName) {
      file.list += *entry + "\n";
      file.sectionLimit = i + 1;
    }
  }
  return file;
}

// Every version writes one name by hand, right after the EXPORTS line.
Expected<size_t> findAnchor(ArrayRef<StringRef> lines) {
  for (StringRef sign : {"??1OpDef@tensorflow@@", "EXPORTS"})
    for (auto [number, line] : llvm::enumerate(lines))
      if (line.ltrim().starts_with("def_fp.write(") && line.contains(sign) &&
          line.split('#').first.rtrim().ends_with(")"))
        return number;
  return fail("no def_fp.write line shows where the exports are written. Name a list of your own "
              "with --def");
}

// The section's lines, each with its end; none if it has no entries, since an `if` needs a body.
Expected<std::string> formatSection(StringRef list, StringRef listName, StringRef indent,
                                    StringRef bodyIndent, StringRef lineEnd) {
  TRY_SET(ExportList parsed, parseExportList(list));
  bool isEmpty = parsed.entries.empty();
  std::string text = isEmpty ? ""
                             : fmt::format("{}{}{}{}{}", indent, StringRef(sectionStart),
                                           escape(listName), StringRef(sectionEnd), lineEnd);
  for (StringRef line : splitLines(list.split('\n').second)) {
    std::string python = toPythonLine(line);
    text += fmt::format("{}{}{}", python.empty() ? "" : bodyIndent, python, lineEnd);
  }
  return text;
}

std::string joined(ArrayRef<StringRef> lines) { return llvm::join(lines, ""); }

Expected<std::string> editTemplate(StringRef content, StringRef listName, ListEdit edit) {
  TRY_SET(Template file, readTemplate(content, listName));
  edit.module.clear();
  std::string before =
      "EXPORTS\n" + file.list.substr(strlen("EXPORTS\n") + file.section.value_or(0));
  TRY_SET(std::string after, editExportList(before, edit));
  if (after == before)
    return content.str();

  ArrayRef<StringRef> lines = file.lines;
  TRY_SET(size_t anchor, file.begin ? Expected<size_t>(*file.begin) : findAnchor(lines));
  StringRef lineEnd = lineEndOf(content);
  StringRef indent = indentOf(lines[anchor]);
  std::string bodyIndent = indent.str() + (indent.ends_with("\t") ? "\t" : "  ");
  TRY_SET(std::string section, formatSection(after, listName, indent, bodyIndent, lineEnd));
  if (file.begin)
    return joined(lines.take_front(file.section.value_or(file.end))) + section +
           joined(lines.drop_front(file.section ? file.sectionLimit : file.end));
  return fmt::format("{0}{1}{2}{3} {4}{1}{2}# Added by `defsmith fix`. Each section is for one "
                     "DLL's list.{1}{5}{2}{6}{1}{7}",
                     StringRef(joined(lines.take_front(anchor + 1))).rtrim("\r\n"), lineEnd, indent,
                     StringRef(beginMark), formatVersion, section, StringRef(endMark),
                     joined(lines.drop_front(anchor + 1)));
}

} // namespace

ListFormat filterBlockFormat(StringRef listName) {
  return {.parse = [name = listName.str()](StringRef bytes) -> Expected<ExportList> {
            TRY_SET(Text text, decodeText(bytes));
            TRY_SET(Template file, readTemplate(text.content, name));
            return parseExportList(file.list);
          },
          .edit = [name = listName.str()](StringRef bytes,
                                          const ListEdit &edit) -> Expected<std::string> {
            TRY_SET(Text text, decodeText(bytes));
            TRY_SET(std::string content, editTemplate(text.content, name, edit));
            return encodeText(content, text.encoding);
          }};
}

} // namespace defsmith::tensorflow
