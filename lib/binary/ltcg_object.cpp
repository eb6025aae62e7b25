// Objects compiled with /GL. After a header of their own they are laid out like a COFF object, but
// have the compiler's records in place of code and symbols. Those describe all that the headers
// declare, used or not. So this follows the uses from what is always compiled, and gives the
// symbols that the same source would have had without /GL.

#include "binary/bytes.h"
#include "binary/ltcg_records.h"
#include "binary/object_formats.h"
#include "symbol/decoration.h"
#include "symbol/demangle.h"

#include <llvm/Object/COFF.h>
#include <llvm/Support/StringSaver.h>

namespace defsmith {
namespace {

using llvm::support::ulittle16_t;
using llvm::support::ulittle32_t;
using State = LtcgSymbol::State;

constexpr llvm::VersionTuple newestKnownToolset(14, 51);

struct AnonymousHeader {
  ulittle16_t signature[2];
  ulittle16_t version;
  ulittle16_t machine;
  ulittle32_t timeStamp;
  char classId[16];
  ulittle32_t sizeOfData;
};

// Empty if there is no such section, or the file is laid out in some other way.
StringRef sectionOf(StringRef bytes, StringRef name) {
  using llvm::object::coff_file_header;
  using llvm::object::coff_section;
  // The second version of the header adds three fields for .NET's metadata.
  bool isLonger = bytes.substr(offsetof(AnonymousHeader, version)).starts_with("\2");
  StringRef inner = bytes.substr(sizeof(AnonymousHeader) + (isLonger ? 12 : 0));
  auto header = llvm::expectedToOptional(readRecord<coff_file_header>(inner, 0, ""));
  if (!header)
    return "";
  auto sections = llvm::expectedToOptional(
      readArray<coff_section>(inner, sizeof(coff_file_header), (*header)->NumberOfSections, ""));
  for (const coff_section &section : sections.value_or(ArrayRef<coff_section>()))
    if (StringRef(section.Name, sizeof(section.Name)).rtrim('\0') == name)
      return inner.substr(section.PointerToRawData, section.SizeOfRawData);
  return "";
}

// Without /GL the compiler names the runtime in .drectve. With it, .cil$fg has its options.
void addRuntime(StringRef compilerOptions, Directives &directives) {
  llvm::SmallVector<StringRef> options;
  compilerOptions.substr(4).split(options, '\0');
  if (llvm::is_contained(options, "-Zl"))
    return;
  StringRef library = "LIBCMT";
  for (auto [option, name] : {std::pair("-MD", "MSVCRT"), {"-MDd", "MSVCRTD"}, {"-MTd", "LIBCMTD"}})
    if (llvm::is_contained(options, option))
      library = name;
  for (StringRef name : {library, StringRef("OLDNAMES")})
    addDirective(("/DEFAULTLIB:" + name).str(), directives);
}

class SymbolWalker {
public:
  SymbolWalker(ArrayRef<LtcgSymbol> symbols, Object &object)
      : symbols(symbols), object(object), isUsed(symbols.size()), isAddressed(symbols.size()) {
    for (auto [index, symbol] : llvm::enumerate(symbols))
      byToken[symbol.token] = index;
  }

  void addSymbols() {
    findUsed();
    for (auto [index, symbol] : llvm::enumerate(symbols)) {
      if (isAddressed[index])
        object.references.push_back(nameOf(symbol));
      if (isUsed[index] || symbol.state == State::Internal)
        add(symbol);
    }
  }

private:
  static bool isDefinedHere(const LtcgSymbol &symbol) {
    return llvm::is_contained({State::Defined, State::Common, State::Exported}, symbol.state);
  }

  static bool isRoot(const LtcgSymbol &symbol) {
    if (symbol.state == State::Internal)
      return symbol.isAlwaysKept || symbol.isInitialiser;
    return symbol.state == State::Exported ||
           (isDefinedHere(symbol) && (symbol.isAlwaysKept || !symbol.isInline));
  }

  // The body of an inline dllimport function is only a hint, so what it uses is not followed.
  void findUsed() {
    std::vector<size_t> pending;
    auto use = [&](size_t index) {
      if (!isUsed[index] && symbols[index].state != State::Imported)
        pending.push_back(index);
      isUsed[index] = true;
    };
    for (auto [index, symbol] : llvm::enumerate(symbols))
      if (isRoot(symbol))
        use(index);
    while (!pending.empty()) {
      const LtcgSymbol &user = symbols[pending.back()];
      pending.pop_back();
      for (uint32_t token : user.uses) {
        auto used = byToken.find(token);
        if (used == byToken.end())
          continue;
        // A table holds the address of an imported function's thunk, which has the plain name.
        const LtcgSymbol &symbol = symbols[used->second];
        if (user.kind != SymbolKind::Code && symbol.kind == SymbolKind::Code &&
            symbol.state == State::Imported)
          isAddressed[used->second] = true;
        else
          use(used->second);
      }
    }
  }

  StringRef nameOf(const LtcgSymbol &symbol, StringRef prefix = "") {
    bool lacksDecoration = object.machine == Machine::X86 && !isMsvcMangled(symbol.name) &&
                           !symbol.name.starts_with("@") && !symbol.isVectorcall;
    if (prefix.empty() && !lacksDecoration)
      return symbol.name;
    StringRef decoration = !lacksDecoration ? "" : symbol.isFastcall ? "@" : "_";
    return llvm::StringSaver(object.storage).save(prefix + decoration + symbol.name);
  }

  void define(const LtcgSymbol &symbol, StringRef name, Linkage linkage) {
    object.definitions.push_back(
        {.name = name,
         .kind = symbol.kind,
         .linkage = linkage,
         .isWritable = symbol.kind != SymbolKind::Code && isMsvcMangled(name),
         .isUnused = linkage == Linkage::Inline && symbol.isAlwaysKept});
  }

  void add(const LtcgSymbol &symbol) {
    StringRef name = nameOf(symbol, symbol.state == State::Imported ? "__imp_" : "");
    switch (symbol.state) {
    case State::Undefined:
    case State::Imported:
      object.references.push_back(name);
      return;
    case State::Internal:
      if (!symbol.name.empty())
        define(symbol, name, Linkage::Internal);
      object.hasInitialisers |= symbol.isInitialiser;
      return;
    case State::Common:
      define(symbol, name, Linkage::Weak);
      return;
    case State::Exported:
      object.directives.exports.push_back(
          {name.str(), name.str(), symbol.kind != SymbolKind::Code});
      [[fallthrough]];
    case State::Defined:
      define(symbol, name, symbol.isInline ? Linkage::Inline : Linkage::Strong);
      return;
    case State::Alias:
      return addAlias(name, symbol.uses.front());
    }
  }

  void addAlias(StringRef name, uint32_t token) {
    auto found = byToken.find(token);
    if (found == byToken.end() || symbols[found->second].state == State::Internal)
      return;
    const LtcgSymbol &fallback = symbols[found->second];
    object.fallbacks.emplace_back(name, nameOf(fallback));
    if (isDefinedHere(fallback))
      object.definitions.push_back({name, fallback.kind,
                                    fallback.isInline ? Linkage::Inline : Linkage::Weak,
                                    /*isWeakExternal=*/true});
    else
      object.aliases.push_back(name);
  }

  ArrayRef<LtcgSymbol> symbols;
  Object &object;
  llvm::DenseMap<uint32_t, size_t> byToken;
  std::vector<bool> isUsed;
  /// An imported function that data points at.
  std::vector<bool> isAddressed;
};

Error readContents(StringRef bytes, Object &object) {
  if (!llvm::is_contained({Machine::X86, Machine::X64, Machine::Arm64}, object.machine))
    return fail("defsmith has seen no such object for {}", machineName(object.machine));
  StringRef toolset = toolsetVersionIn(object.directives.compiler);
  if (llvm::VersionTuple version;
      !version.tryParse(toolset.rsplit('.').first) && version > newestKnownToolset)
    return fail("its toolset, {}, is newer than any that defsmith has seen", toolset);
  TRY_SET(LtcgRecords records, readLtcgRecords(sectionOf(bytes, ".cil$gl")));

  for (StringRef option : records.linkerOptions)
    addDirectives(option, object.directives);
  for (StringRef library : records.libraries)
    addDirective(("/DEFAULTLIB:" + library.trim('"')).str(), object.directives);
  addRuntime(sectionOf(bytes, ".cil$fg"), object.directives);
  SymbolWalker(records.symbols, object).addSymbols();
  return Error::success();
}

bool isNameCharacter(char c) { return llvm::isAlnum(c) || StringRef("_?@$<>-").contains(c); }

// A binary field comes before each name, and its last bytes can look like letters.
StringRef nameAtEndOf(StringRef run) {
  constexpr size_t strayBytes = 4;
  for (size_t at = run.find('?'); at <= strayBytes; at = run.find('?', at + 1))
    if (mangledLength(run.substr(at)) == run.size() - at)
      return run.substr(at);
  return run;
}

} // namespace

Expected<Object> readLtcgObject(StringRef bytes) {
  TRY_SET(const auto *header, readRecord<AnonymousHeader>(bytes, 0, "the header"));
  TRY(readArray<char>(bytes, sizeof(*header), header->sizeOfData, "the /GL data").takeError());
  Object object;
  object.machine = machineFromCoff(header->machine);
  addDirectives(sectionOf(bytes, ".drectve"), object.directives);
  if (Error error = readContents(bytes, object)) {
    object.role = ObjectRole::Opaque;
    object.whyOpaque = llvm::toString(std::move(error));
  }
  return object;
}

std::vector<StringRef> namesInLtcgObject(StringRef bytes) {
  StringRef globals = sectionOf(bytes, ".cil$gl");
  if (globals.empty())
    globals = bytes.substr(sizeof(AnonymousHeader));
  std::vector<StringRef> names;
  size_t start = 0;
  for (size_t i = 0; i < globals.size(); ++i) {
    if (isNameCharacter(globals[i]))
      continue;
    if (globals[i] == '\0' && i - start > 1)
      names.push_back(nameAtEndOf(globals.slice(start, i)));
    start = i + 1;
  }
  return names;
}

} // namespace defsmith
