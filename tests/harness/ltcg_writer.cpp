#include "harness/ltcg_writer.h"

#include "binary/object.h"
#include "symbol/decoration.h"
#include "symbol/shape.h"

#include <llvm/BinaryFormat/COFF.h>

namespace defsmith::test {
namespace {

using namespace std::string_literals;
using Class = LtcgWriter::Class;

std::string fixed(uint32_t value, unsigned size) {
  std::string bytes;
  for (; size > 0; --size, value >>= 8)
    bytes += static_cast<char>(value);
  return bytes;
}

std::string number(uint32_t value) {
  return value < 0x80 ? fixed(value, 1) : "\x80" + fixed(value, 4);
}

std::string token(uint32_t value) {
  return value < 0x8000 ? fixed(value, 2) : fixed(value | 0x8000, 2) + fixed(value >> 15, 2);
}

std::string string(StringRef text) { return text.str() + '\0'; }

std::string usesOf(const LtcgWriter::Tokens &used, const LtcgWriter::Tokens &unused = {}) {
  std::string bytes = number(used.size() + unused.size());
  for (uint32_t one : used)
    bytes += token(one) + "\1";
  for (uint32_t one : unused)
    bytes += token(one) + '\0';
  return bytes;
}

} // namespace

std::string LtcgWriter::flagSet(uint32_t flags) const {
  return version < 20250730 ? number(flags) : fixed(1, 4) + fixed(flags, 4);
}

uint32_t LtcgWriter::start(StringRef tag, StringRef name, StringRef prefix) {
  records += tag.str() + token(++nextToken) + prefix.str() + string(name) + "\x86\x01";
  return nextToken;
}

uint32_t LtcgWriter::declare(StringRef name, Class storage, uint32_t flags) {
  uint32_t own = start("\x04", name);
  records += static_cast<char>(storage) + "\4"s + token(flags) + flagSet(0) + number(0x1003) +
             "\x85\x2D\0\0"s;
  return own;
}

uint32_t LtcgWriter::function(StringRef name, const Tokens &uses, Class storage, uint32_t flags,
                              bool isKept, const Tokens &virtualCalls) {
  uint32_t own = start("\x0E", name);
  uint32_t ofBody = 0x1848 | (isKept || !(flags & isInline) ? 0x20 : 0);
  records += static_cast<char>(storage) + "\4"s + token(flags) + flagSet(0) + number(0x1003) +
             "\x85\x2D\0\0"s + number(0x58) + number(0) + "\x10" +
             (version < 20250730 ? token(ofBody | 0x300000) : flagSet(ofBody)) + "\2" +
             usesOf(uses, virtualCalls);
  return own;
}

uint32_t LtcgWriter::variable(StringRef name, Class storage, uint32_t flags, const Tokens &uses) {
  uint32_t own = start({"\1\0", 2}, name, storage == Class::StaticVariable ? "$" : "\0"s);
  records += "\0\2"s + static_cast<char>(storage) + "\4" +
             token(flags | (uses.empty() ? 0 : 0x80)) + flagSet(0) + number(0x74) +
             (uses.empty() ? "" : usesOf(uses));
  return own;
}

uint32_t LtcgWriter::alias(StringRef name, uint32_t fallback) {
  uint32_t own = start("\x10", name, "&");
  records += "\4\4" + token(0x2800) + flagSet(0x81) + "\0\1\x83\x58"s + number(0x1003) +
             "\x85\x2D\0\0"s + token(fallback);
  return own;
}

void LtcgWriter::initialiser(uint32_t function) {
  uint32_t place = ++nextToken;
  records += "\x09" + token(place) + string(".CRT$XCU") + "\4" + string("CONST") + fixed(0, 4);
  start({"\1\0", 2}, "?x$initializer$@@3P6AXXZEA", "$");
  records += "\0\2\4\x08"s + token(0x380) + token(place) + flagSet(0) + number(0x230E) +
             usesOf({function});
}

void LtcgWriter::addOtherRecords() {
  std::string flags = version < 20181108 ? "" : token(0) + flagSet(0x10000) + "\1" + token(0x584);
  records += "\x18\x56\x0D\x80\xFF\xFF"s;
  records +=
      "\x12" + token(0x71) + string(R"(C:\kit\kit.cpp)") + "\x10\1" + std::string(16, '\x0E');
  records += "\x08\0"s + token(0x72) + string("?red@@3W4Colour@@A") + number(0x116B) +
             "\x86\1\0\4\2\x53\0"s;
  records += "\x0B\0"s + token(0x73) + string("size_t") + '\0' + number(0x23) + flags;
  records += "\x1C" + string("kit") + flags;
  records += "\x1D" + token(0x584) + "\0\x0A"s + "deprecated" + "\1\0\3old"s;
  records += "\x1B\x23" + number(0x27D2);
  records += "\x1E" + fixed(0, 4) + string("kit.h");
}

std::string LtcgWriter::section() const {
  std::string bytes = "\x11\x46\x1D" + fixed(version, 4) + fixed(nextToken + 1, 4) +
                      "\1\x32\3\0\0"s + "\x13\x2C\x80\x93\x89\0"s +
                      std::string(version < 20200803 ? 4 : 8, '\0') + records + "\x0A\0\0"s +
                      number(libraries.size() + linkerOptions.size());
  for (const std::string &library : libraries)
    bytes += "\x04" + string(library);
  for (const std::string &option : linkerOptions)
    bytes += "\x0A" + string(option);
  return bytes;
}

std::string LtcgWriter::objectAround(StringRef section) const {
  std::string options = fixed(compilerOptions.size(), 4);
  for (const std::string &option : compilerOptions)
    options += string(option);
  std::pair<std::string, std::string> sections[] = {
      {".drectve",
       fmt::format(R"(   -compiler:"C:\My VS\VC\Tools\MSVC\{}\bin\HostX86\x64\c2.dll" )", toolset)},
      {".cil$fg\0"s, options},
      {".cil$gl\0"s, section.str()}};
  std::string inner = "\x13\x0C\3\0"s + std::string(16, '\0');
  std::string data;
  for (const auto &[name, bytes] : sections) {
    inner += name + std::string(8, '\0') + fixed(bytes.size(), 4) +
             fixed(20 + 40 * std::size(sections) + data.size(), 4) + std::string(16, '\0');
    data += bytes;
  }
  uint32_t code = machine == Machine::X86       ? llvm::COFF::IMAGE_FILE_MACHINE_I386
                  : machine == Machine::Arm64EC ? llvm::COFF::IMAGE_FILE_MACHINE_ARM64EC
                                                : llvm::COFF::IMAGE_FILE_MACHINE_AMD64;
  return "\0\0\xFF\xFF\1\0"s + fixed(code, 2) + fixed(0, 4) +
         std::string(llvm::COFF::ClGlObjMagic, 16) + fixed(inner.size() + data.size(), 4) + inner +
         data;
}

std::string ltcgTwinOf(StringRef coffObject, LtcgWriter writer) {
  Object object = valueOf(readObject(coffObject));
  writer.machine = object.machine;
  writer.libraries = object.directives.libraries;
  auto inSource = [&](StringRef name) {
    return object.machine == Machine::X86 && name.starts_with("_") ? name.drop_front() : name;
  };
  writer.addOtherRecords();
  writer.function("?unused@@YAXXZ", {writer.declare("?neverDefined@@YAXXZ")}, Class::Function,
                  LtcgWriter::isInline);
  LtcgWriter::Tokens uses;
  for (StringRef name : object.references) {
    bool isImported = consumeImportPrefix(name);
    uses.push_back(
        kindFromMangling(name) == SymbolKind::Data
            ? writer.variable(name, isImported ? Class::ImportedVariable : Class::UndefinedVariable)
            : writer.declare(inSource(name),
                             isImported ? Class::ImportedFunction : Class::UndefinedFunction));
  }
  for (const Definition &definition : object.definitions) {
    if (definition.linkage == Linkage::Internal)
      continue;
    bool isExported =
        std::ranges::count(object.directives.exports, definition.name, &ExportDirective::name) > 0;
    bool isInline = definition.linkage == Linkage::Inline;
    if (definition.kind == SymbolKind::Code)
      writer.function(inSource(definition.name), uses,
                      isExported ? Class::ExportedFunction : Class::Function,
                      isInline ? LtcgWriter::isInline : 0, /*isKept=*/true);
    else
      writer.variable(inSource(definition.name),
                      isExported ? Class::ExportedVariable : Class::Variable,
                      isInline ? LtcgWriter::isSelectAny : 0);
  }
  return writer.object();
}

} // namespace defsmith::test
