#include "linklog/error_table.h"

#include "linklog/log_text.h"

namespace defsmith::linklog {
namespace {

/// Nothing if the quote that `row` starts with is the description's own, as before a declaration.
std::optional<std::string> takeQuotedCell(StringRef &row, char separator) {
  StringRef rest = row;
  if (!rest.consume_front("\""))
    return std::nullopt;
  std::string cell;
  for (; !rest.empty(); rest = rest.drop_front()) {
    if (rest.starts_with("\"\""))
      rest = rest.drop_front();
    else if (rest.consume_front("\""))
      break;
    cell += rest.front() == '\t' ? ' ' : rest.front();
  }
  if (!rest.empty() && rest.front() != separator)
    return std::nullopt;
  row = rest;
  return cell;
}

std::vector<std::string> cellsOf(StringRef row, char separator) {
  std::vector<std::string> cells;
  for (; !row.empty(); row = row.substr(1)) {
    std::optional<std::string> cell = takeQuotedCell(row, separator);
    if (!cell) {
      cell = row.split(separator).first.str();
      row = row.drop_front(cell->size());
    }
    cells.push_back(StringRef(*cell).trim().str());
  }
  return cells;
}

/// Roughly how many words a cell has, leaving out a path. Chinese says more between two spaces.
size_t wordiness(StringRef cell) {
  cell = cell.take_front(std::min(cell.find(":\\"), cell.find(":/")));
  size_t spaces = StringRef(withPlainPunctuation(cell)).count(' ');
  return llvm::isASCII(cell) ? spaces : 2 * spaces;
}

} // namespace

std::string asPlainRow(StringRef line) {
  size_t at = findLinkCode(line);
  if (at == StringRef::npos || findLinkCode(line, at + linkCodeLength) != StringRef::npos)
    return line.str();
  StringRef code = line.substr(at, linkCodeLength);
  StringRef after = line.substr(at + linkCodeLength).ltrim("\" ").take_front();
  StringRef separator = after.empty() ? line.take_front(at).rtrim("\" ").take_back() : after;
  if (separator != "\t" && separator != "," && separator != ";")
    return line.str();

  std::vector<std::string> cells = cellsOf(line, separator.front());
  auto place = llvm::find(cells, code);
  if (place == cells.end() || cells.size() < 2)
    return line.str();
  auto description = cells.erase(place);
  if (description == cells.end() || wordiness(*description) < 2)
    description = llvm::max_element(
        cells, [](StringRef a, StringRef b) { return wordiness(a) < wordiness(b); });
  std::iter_swap(cells.begin(), description);
  return fmt::format("{}\t{}", code, llvm::join(cells, "\t"));
}

} // namespace defsmith::linklog
