// Only MSVC writes /GL objects, so the tests write theirs from the layout in
// lib/binary/ltcg_records.h.

#pragma once

#include "harness/workspace.h"

namespace defsmith::test {

class LtcgWriter {
public:
  enum class Class : uint8_t {
    Variable = 0x01,
    UndefinedVariable = 0x02,
    CommonVariable = 0x03,
    StaticVariable = 0x04,
    ExportedVariable = 0x07,
    ImportedVariable = 0x08,
    StaticFunction = 0x03,
    UndefinedFunction = 0x04,
    Function = 0x05,
    ExportedFunction = 0x09,
    ImportedFunction = 0x0A,
  };
  static constexpr uint32_t isInline = 0x20;
  static constexpr uint32_t isSelectAny = 0x60;
  static constexpr uint32_t isThreadLocal = 0x1000;

  using Tokens = std::vector<uint32_t>;

  /// Each of these gives the symbol's token.
  uint32_t declare(StringRef name, Class storage = Class::UndefinedFunction, uint32_t flags = 0);
  /// `virtualCalls` are the functions that it calls through a table.
  uint32_t function(StringRef name, const Tokens &uses = {}, Class storage = Class::Function,
                    uint32_t flags = 0, bool isKept = false, const Tokens &virtualCalls = {});
  uint32_t variable(StringRef name, Class storage = Class::Variable, uint32_t flags = 0,
                    const Tokens &uses = {});
  uint32_t alias(StringRef name, uint32_t fallback);
  /// A pointer in .CRT$XCU to a function that runs at start-up.
  void initialiser(uint32_t function);
  /// Records of each kind that says nothing of linking.
  void addOtherRecords();

  std::string section() const;
  std::string object() const { return objectAround(section()); }
  std::string objectAround(StringRef section) const;

  Machine machine = Machine::X64;
  uint32_t version = 20240319;
  std::string toolset = "14.44.35207";
  Strings compilerOptions{"-Zl"};
  Strings libraries;
  Strings linkerOptions;

private:
  uint32_t start(StringRef tag, StringRef name, StringRef prefix = {"\0", 1});
  std::string flagSet(uint32_t flags) const;

  std::string records;
  /// It soon outgrows two bytes.
  uint32_t nextToken = 0x7FFD;
};

/// The /GL object of the same source as an ordinary one. Like MSVC's, it also describes an inline
/// function that nothing calls, and what that would need.
std::string ltcgTwinOf(StringRef coffObject, LtcgWriter writer = {});

} // namespace defsmith::test
