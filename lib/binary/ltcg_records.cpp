// Records have no length, so each must be understood to find the next. That makes reading a strong
// check: after one wrong guess, the section does not end where its last record does.

#include "binary/ltcg_records.h"

#include "binary/bytes.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/DataExtractor.h>

namespace defsmith {
namespace {

using State = LtcgSymbol::State;

// The format's version is a date. These are the ones whose files have been read, from the toolsets
// 14.0 to 14.51.
constexpr uint32_t knownVersions[] = {
    20130802, 20150812, 20161212, 20180423, 20181107, 20181108, 20190715,
    20200803, 20210113, 20210202, 20210224, 20211014, 20211117, 20220421,
    20220715, 20221215, 20230904, 20231109, 20240319, 20250730, 20251208,
};
constexpr uint32_t firstWithFlagsOnTypes = 20181108;
constexpr uint32_t firstWithLongHeader = 20200803;
constexpr uint32_t firstWithCountedFlags = 20250730;

enum class Tag : uint8_t {
  Variable = 0x01,
  Array = 0x02,
  Declaration = 0x04,
  Constant = 0x08,
  Section = 0x09,
  End = 0x0A,
  TypeName = 0x0B,
  Function = 0x0E,
  Alias = 0x10,
  Header = 0x11,
  SourceFile = 0x12,
  Warning = 0x18,
  TypePair = 0x1B,
  Namespace = 0x1C,
  Attribute = 0x1D,
  Include = 0x1E,
};

// A symbol's first set of flags.
constexpr uint32_t conventionMask = 0x1C;
constexpr uint32_t fastcallConvention = 0x04;
constexpr uint32_t vectorcallConvention = 0x08;
constexpr uint32_t isComdat = 0x20;
constexpr uint32_t isKeptVariable = 0x40;
constexpr uint32_t hasInitialValue = 0x80;
constexpr uint32_t hasSection = 0x200;
constexpr uint32_t isThreadLocal = 0x1000;
constexpr uint32_t hasAssociate = 0x400000;
// Its second set.
constexpr uint32_t isVirtual = 0x1;
constexpr uint32_t hasDetail = 0x2;
constexpr uint32_t hasAttributes = 0x10000;
// The flags of a function's body.
constexpr uint32_t isKeptFunction = 0x20;

constexpr uint8_t libraryComment = 0x04;
constexpr uint8_t linkerComment = 0x0A;

std::optional<State> stateOf(Tag tag, uint8_t storageClass) {
  struct Row {
    Tag tag;
    uint8_t storageClass;
    State state;
  };
  static constexpr Row rows[] = {
      {Tag::Function, 0x03, State::Internal},     {Tag::Function, 0x05, State::Defined},
      {Tag::Function, 0x09, State::Exported},     {Tag::Function, 0x0A, State::Imported},
      {Tag::Declaration, 0x04, State::Undefined}, {Tag::Declaration, 0x0A, State::Imported},
      {Tag::Alias, 0x04, State::Alias},           {Tag::Variable, 0x01, State::Defined},
      {Tag::Variable, 0x02, State::Undefined},    {Tag::Variable, 0x03, State::Common},
      {Tag::Variable, 0x04, State::Internal},     {Tag::Variable, 0x07, State::Exported},
      {Tag::Variable, 0x08, State::Imported},
  };
  for (const Row &row : rows)
    if (row.tag == tag && row.storageClass == storageClass)
      return row.state;
  return std::nullopt;
}

// The numbers of the format. Past the end every read gives 0, and `cursor` holds the error.
class Fields {
public:
  explicit Fields(StringRef bytes) : data(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/4) {}

  uint32_t fixed(unsigned size) { return data.getUnsigned(cursor, size); }
  uint8_t byte() { return fixed(1); }
  void skip(uint64_t size) { data.skip(cursor, size); }
  StringRef string() { return data.getCStrRef(cursor); }
  void skipLeb128() { data.getULEB128(cursor); }

  /// One byte, or 0x80 and then `size` bytes.
  uint32_t number(unsigned size = 4) {
    uint8_t first = byte();
    return first == 0x80 ? fixed(size) : first;
  }

  /// Fifteen bits, and sixteen more if the top one is set.
  uint32_t token() {
    uint32_t low = fixed(2);
    return low & 0x8000 ? (low & 0x7FFF) | fixed(2) << 15 : low;
  }

  void skipType() {
    if (uint8_t first = byte(); first & 0x80)
      skip(first & 0x40 ? 2 : 1);
  }

  template <typename Read>
  void repeat(uint32_t count, Read read) {
    for (; count > 0 && cursor; --count)
      read();
  }

  bool isAtEnd() const { return data.eof(cursor); }

  llvm::DataExtractor::Cursor cursor{0};

private:
  llvm::DataExtractor data;
};

class RecordReader {
public:
  explicit RecordReader(StringRef section) : in(section) {}

  Expected<LtcgRecords> read() {
    uint64_t start = 0;
    bool fits = readHeader();
    for (bool isLast = false; fits && !isLast && in.cursor;) {
      start = in.cursor.tell();
      auto tag = static_cast<Tag>(in.byte());
      isLast = tag == Tag::End;
      fits = readRecord(tag);
    }
    fits &= !llvm::errorToBool(in.cursor.takeError()) && in.isAtEnd();
    if (version != 0 && !llvm::is_contained(knownVersions, version))
      return fail("its format, {}, is one that defsmith has not seen", version);
    if (!fits)
      return fail("its records do not fit the known layout, from byte {} of .cil$gl", start);
    for (auto [symbol, section] : placed)
      records.symbols[symbol].isInitialiser = startupSections.contains(section);
    return std::move(records);
  }

private:
  bool readHeader() {
    if (static_cast<Tag>(in.byte()) != Tag::Header)
      return false;
    in.skip(2); // These differ by machine.
    version = in.fixed(4);
    in.skip(9);
    in.repeat(4, [&] { in.number(2); }); // The compiler's version.
    in.skip(version >= firstWithLongHeader ? 8 : 4);
    return true;
  }

  bool readRecord(Tag tag) {
    switch (tag) {
    case Tag::Function:
    case Tag::Declaration:
    case Tag::Alias:
      return readFunction(tag);
    case Tag::Variable:
    case Tag::Array:
      return readVariable(tag);
    case Tag::Section:
      readSection();
      return true;
    case Tag::End:
      readComments();
      return true;
    default:
      return skipRecord(tag);
    }
  }

  uint32_t flags() {
    if (version < firstWithCountedFlags)
      return in.number();
    uint32_t words = in.fixed(4);
    uint32_t first = in.fixed(4);
    in.skip(uint64_t{words - 1} * 4);
    return first;
  }

  void skipAttributes(uint32_t details) {
    if (details & hasAttributes)
      in.repeat(in.number(), [&] { in.token(); });
  }

  // A count of 0 marks a virtual function that may be called, but only through its table.
  void readUses(LtcgSymbol &symbol) {
    in.repeat(in.number(), [&] {
      uint32_t token = in.token();
      if (in.number(2) != 0)
        symbol.uses.push_back(token);
    });
  }

  // Reads from the token to the type. Gives null if that is no symbol.
  LtcgSymbol *startSymbol() {
    LtcgSymbol &symbol = records.symbols.emplace_back();
    symbol.token = in.token();
    bool hasPrefix = StringRef("\0$%&", 4).contains(static_cast<char>(in.byte()));
    symbol.name = in.string();
    in.skipType();
    return hasPrefix && !llvm::errorToBool(checkNameLength(symbol.name)) ? &symbol : nullptr;
  }

  bool readFunction(Tag tag) {
    LtcgSymbol *symbol = startSymbol();
    std::optional<State> state = stateOf(tag, in.byte());
    if (!symbol || !state || (symbol->name.empty() && state != State::Internal))
      return false;
    symbol->state = *state;
    in.number(); // The size of its result.
    uint32_t traits = in.token();
    symbol->isInline = traits & isComdat;
    symbol->isFastcall = (traits & conventionMask) == fastcallConvention;
    symbol->isVectorcall = (traits & conventionMask) == vectorcallConvention;
    if (traits & hasSection)
      in.token();
    uint32_t details = flags();
    if (details & isVirtual) {
      in.number(); // Its place in the table, and then the classes that have it.
      in.repeat(in.number(), [&] { in.skipLeb128(); });
    }
    if (details & hasDetail)
      in.skip(2);
    in.number(); // Its type and its id for the debugger, and two numbers of unknown use.
    in.skipLeb128();
    in.repeat(2, [&] { in.number(); });
    if (tag == Tag::Alias)
      symbol->uses.push_back(in.token());
    if (tag == Tag::Function)
      readBody(*symbol);
    skipAttributes(details);
    return true;
  }

  void readBody(LtcgSymbol &symbol) {
    in.repeat(2, [&] { in.number(); }); // Where it is in .cil$ex and .cil$sy, and then its size.
    in.number(2);
    uint32_t traits = version < firstWithCountedFlags ? in.token() : flags();
    symbol.isAlwaysKept = traits & isKeptFunction;
    in.number(2); // The number of parameters.
    readUses(symbol);
  }

  bool readVariable(Tag tag) {
    LtcgSymbol *symbol = in.byte() == 0 ? startSymbol() : nullptr;
    in.skip(2);
    std::optional<State> state = stateOf(Tag::Variable, in.byte());
    if (!symbol || !state || (symbol->name.empty() && state != State::Internal))
      return false;
    symbol->state = *state;
    in.number(); // Its size.
    uint32_t traits = in.token();
    symbol->kind = traits & isThreadLocal ? SymbolKind::ThreadLocal : SymbolKind::Data;
    symbol->isInline = traits & isComdat;
    symbol->isAlwaysKept = traits & isKeptVariable;
    if (traits & hasSection)
      placed.emplace_back(records.symbols.size() - 1, in.token());
    uint32_t details = flags();
    if (details & hasDetail && in.fixed(2) == 1)
      in.skipLeb128();
    in.number(); // Its type for the debugger.
    if (traits & hasAssociate)
      symbol->uses.push_back(in.token());
    if (tag == Tag::Array)
      in.number(); // The size of an element.
    if (traits & hasInitialValue)
      readUses(*symbol);
    skipAttributes(details);
    return true;
  }

  void readSection() {
    uint32_t token = in.token();
    if (in.string().starts_with(".CRT$X"))
      startupSections.insert(token);
    in.skip(1);
    in.string();
    in.skip(4);
  }

  void readComments() {
    in.number(); // The precompiled header: its signature, its path and its time.
    if (!in.string().empty())
      in.skip(9);
    in.repeat(in.number(), [&] {
      uint8_t kind = in.byte();
      StringRef text = in.string();
      if (kind == libraryComment)
        records.libraries.push_back(text);
      if (kind == linkerComment)
        records.linkerOptions.push_back(text);
    });
  }

  void skipFlagsOfType() {
    if (version < firstWithFlagsOnTypes)
      return;
    in.token();
    skipAttributes(flags());
  }

  // The records that say nothing of linking.
  bool skipRecord(Tag tag) {
    switch (tag) {
    case Tag::Constant:
      in.skip(1);
      in.token();
      in.string();
      in.number();
      in.skipType();
      in.skip(2);
      in.skip(in.byte());
      return true;
    case Tag::TypeName:
      in.skip(1);
      in.token();
      in.string();
      in.skip(1);
      in.number();
      skipFlagsOfType();
      return true;
    case Tag::SourceFile:
      in.token();
      in.string();
      in.skip(in.byte() + 1); // A checksum's length, its kind, and its bytes.
      return true;
    case Tag::Warning:
      in.number(2);
      in.skip(1);
      in.number(2);
      return true;
    case Tag::TypePair:
      in.repeat(2, [&] { in.number(); });
      return true;
    case Tag::Namespace:
      in.string();
      skipFlagsOfType();
      return true;
    case Tag::Attribute:
      in.token();
      in.repeat(2, [&] { in.skip(in.byte()); });
      in.repeat(in.byte(), [&] {
        in.skip(1);
        in.skip(in.number(2));
      });
      return true;
    case Tag::Include:
      in.skip(4);
      in.string();
      return true;
    default:
      return false;
    }
  }

  Fields in;
  uint32_t version = 0;
  LtcgRecords records;
  /// The variables that name a section, by their place in `records`, each with its token.
  std::vector<std::pair<size_t, uint32_t>> placed;
  llvm::DenseSet<uint32_t> startupSections;
};

} // namespace

Expected<LtcgRecords> readLtcgRecords(StringRef section) { return RecordReader(section).read(); }

} // namespace defsmith
