// Images that Microsoft's tools made, with LIEF and llvm-readobj as independent readers.

#include "audit/provenance.h"
#include "binary/image.h"
#include "fixture.h"
#include "support/text.h"

#include <LIEF/PE.hpp>
#include <LIEF/version.h>

#include <random>

namespace defsmith::test {
namespace {

using Exports = std::set<std::pair<std::string, std::string>>;

Exports exportsByLief(const std::string &path) {
  Exports exports;
  auto binary = LIEF::PE::Parser::parse(path);
  if (!binary->has_exports())
    return exports;
#ifdef LIEF_VERSION_MAJOR
  for (const LIEF::PE::ExportEntry &entry : binary->get_export()->entries())
    exports.emplace(std::to_string(entry.ordinal()), entry.name());
#else
  // LIEF 0.9 lists a forwarder's target as one more entry.
  for (const LIEF::PE::ExportEntry &entry : binary->get_export().entries())
    if (!entry.is_extern())
      exports.emplace(std::to_string(entry.ordinal()), entry.name());
#endif
  return exports;
}

/// The values of the lines that start with `key`.
Strings fieldsOf(StringRef dump, StringRef key) {
  Strings values;
  for (StringRef line : splitLines(dump))
    if (line = line.trim(); line.consume_front(key))
      values.push_back(line.trim().str());
  return values;
}

Exports zipped(const Strings &ordinals, const Strings &names) {
  Exports exports;
  for (auto [ordinal, name] : llvm::zip_equal(ordinals, names))
    exports.emplace(ordinal, name);
  return exports;
}

std::string libnut(StringRef name) { return material("libnut/build/Release/" + name.str()); }

class RealImage : public AuditTest, public testing::WithParamInterface<const char *> {};

TEST_P(RealImage, AgreesWithLiefAndReadobj) {
  std::string image = material(GetParam());
  REQUIRE_OR_SKIP(pathExists(image), "needs the material: run scripts/fetch-material");
  std::string library = withExtension(image, "lib");
  JsonReport report =
      audit(pathExists(library) ? Strings{image, "--implib", library} : Strings{image});
  EXPECT_TRUE(exitsWith(0, report.result));
  EXPECT_EQ(report.result.errors, "");
  EXPECT_THAT(snapshot(), IsEmpty());

  Exports ours = zipped(report.values("exports", "ordinal"), report.values("exports", "name"));
  std::string dump = mustSucceed(run({llvmTool("llvm-readobj"), "--coff-exports", image})).output;
  EXPECT_THAT(ours, Not(IsEmpty()));
  EXPECT_EQ(ours, zipped(fieldsOf(dump, "Ordinal:"), fieldsOf(dump, "Name:")));
  EXPECT_EQ(ours, exportsByLief(image));
  EXPECT_EQ(report.values("exports", "forwarder", "kind", "forwarder"),
            fieldsOf(dump, "ForwardedTo:"));

  dump = run({llvmTool("llvm-readobj"), "--coff-debug-directory", "--file-headers", image}).output;
  EXPECT_EQ(summaryOf(report, "provenance/unread"), "[]");
  EXPECT_THAT(
      summaryOf(report, "provenance/toolset"),
      testing::StartsWith(fmt::format("MSVC {}.{:0>2}.", fieldsOf(dump, "MajorLinkerVersion:")[0],
                                      fieldsOf(dump, "MinorLinkerVersion:")[0])));
  std::string id = "null";
  if (Strings guids = fieldsOf(dump, "PDBGUID:"); !guids.empty()) {
    id = fmt::format("{}{:X}", guids[0], std::stoi(fieldsOf(dump, "PDBAge:")[0]));
    std::erase_if(id, [](char c) { return !llvm::isHexDigit(c); });
    EXPECT_EQ(summaryOf(report, "provenance/pdb"), fieldsOf(dump, "PDBFileName:")[0]);
  }
  EXPECT_EQ(summaryOf(report, "provenance/pdb_id"), id);
}

INSTANTIATE_TEST_SUITE_P(All, RealImage,
                         testing::Values("koffi/build/koffi/win32_x64/koffi.node",
                                         "koffi/build/koffi/win32_i386/koffi.node",
                                         "koffi/build/koffi/win32_arm64/koffi.node",
                                         "libnut/build/Release/libnut.node",
                                         "libnut/build/Release/api-ms-win-crt-heap-l1-1-0.dll",
                                         "libnut/build/Release/api-ms-win-crt-runtime-l1-1-0.dll",
                                         "libnut/build/Release/api-ms-win-crt-string-l1-1-0.dll",
                                         "libnut/build/Release/msvcp140.dll",
                                         "libnut/build/Release/vcruntime140.dll",
                                         "libnut/build/Release/vcruntime140_1.dll",
                                         "node-x64/bin/node.exe", "node-x86/bin/node.exe"));

using Origin = AuditTest;

TEST_F(Origin, RuntimeServesItsRealConsumersAndNamesItsSigner) {
  REQUIRE_MATERIAL("libnut");
  JsonReport report = audit({libnut("vcruntime140.dll"), "--consumer", libnut("")});
  EXPECT_THAT(findingsOf(report), IsEmpty());
  EXPECT_NE(summaryOf(report, "used"), "0");
  EXPECT_THAT(defsmith({"audit", libnut("vcruntime140.dll")}).output,
              HasSubstr("signed by Microsoft Corporation, not verified"));
}

TEST_F(Origin, VersionResourceAsWritten) {
  write("a.rc", R"(1 VERSIONINFO FILEVERSION 1,20,56000,4 {
    BLOCK "VarFileInfo" { VALUE "Translation", 0x409, 1200 }
    BLOCK "StringFileInfo" { BLOCK "040904b0" {
      VALUE "CompanyName", L"\x00D8rsted" VALUE "ProductName", "Kit" } } })");
  mustSucceed(run({llvmTool("llvm-rc"), "/no-preprocess", "a.rc"}));
  build("a", "int f() { return 0; }", "", {"a.res"});
  std::string text = defsmith({"audit", "a.dll"}).output;
  EXPECT_THAT(text, HasSubstr("Version    1.20.56000.4, Kit, \xC3\x98rsted\n"));
  EXPECT_THAT(text, HasSubstr("no Rich header"));
  EXPECT_THAT(text, HasSubstr("Signature  none in the file"));
}

// Replaces bytes at a distance from the first `mark`.
std::string patched(std::string bytes, StringRef mark, ptrdiff_t distance, StringRef with) {
  return bytes.replace(bytes.find(mark) + distance, with.size(), with);
}

const StringRef versionKey("V\0S\0_\0V\0E\0R\0", 12);
// PKCS #7's identifier for signed data.
const StringRef signedData = "\x2A\x86\x48\x86\xF7\x0D\x01\x07\x02";

TEST_F(Origin, DamagedPartIsCalledUnreadableAndNotAbsent) {
  REQUIRE_MATERIAL("libnut");
  std::string sound = read(libnut("vcruntime140.dll"));
  EXPECT_THAT(readProvenance(patched(sound, "Rich", -8, "?")).unread,
              ElementsAre(ImagePart::RichHeader));
  EXPECT_THAT(readProvenance(patched(sound, "Rich", 0, "?")).unread,
              ElementsAre(ImagePart::RichHeader));
  EXPECT_THAT(readProvenance(patched(sound, "RSDS", 0, "?")).unread,
              ElementsAre(ImagePart::DebugDirectory));
  EXPECT_THAT(readProvenance(patched(sound, versionKey, 0, "?")).unread,
              ElementsAre(ImagePart::Version));
  write("a.dll", patched(sound, signedData, 0, "?"));
  EXPECT_THAT(defsmith({"audit", "a.dll"}).output,
              HasSubstr("Signature  unknown: the signature cannot be read"));

  // Half a surrogate pair at the end of "StringFileInfo".
  std::string halved = patched(sound, StringRef("S\0t\0r\0i\0n\0g\0F\0", 14), 26, "\x01\xD8");
  EXPECT_EQ(readProvenance(halved).fileVersion, readProvenance(sound).fileVersion);
}

TEST_F(Origin, VersionResourceMayHaveOneBlock) {
  write("a.rc", R"(1 VERSIONINFO FILEVERSION 1,2,3,4 {
    BLOCK "StringFileInfo" { BLOCK "040904b0" { VALUE "ProductName", "Kit" } } })");
  mustSucceed(run({llvmTool("llvm-rc"), "/no-preprocess", "a.rc"}));
  build("a", "int f() { return 0; }", "", {"a.res"});
  EXPECT_EQ(readProvenance(read("a.dll")).product, "Kit");
}

TEST_F(Origin, ScrambledAndCutImagesNeverStopTheReader) {
  REQUIRE_MATERIAL("libnut");
  std::mt19937 random(1);
  size_t accepted = 0;
  size_t damaged = 0;
  for (const char *name : {"vcruntime140_1.dll", "api-ms-win-crt-heap-l1-1-0.dll"}) {
    std::string sound = read(libnut(name));
    std::pair<size_t, size_t> regions[] = {{0, 700},
                                           {sound.find("RSDS") - 100, 200},
                                           {sound.find(versionKey) - 100, 1000},
                                           {sound.find(signedData) - 16, 4500}};
    for (int round = 0; round < 400; ++round) {
      std::string bytes = sound;
      auto [start, size] = regions[round % 4];
      for (unsigned flips = 1 + random() % 24; flips > 0; --flips)
        bytes[start + random() % size] = static_cast<char>(random() % 3 ? random() : 0xFF);
      if (round % 10 == 9)
        bytes.resize(random() % bytes.size());
      if (errorOf(readImage(bytes, name)) != "(no error)")
        continue;
      EXPECT_EQ(bytes.size(), sound.size()) << "a cut image passed for whole";
      ++accepted;
      damaged += !readProvenance(bytes).unread.empty();
    }
  }
  EXPECT_GT(accepted, 400U);
  EXPECT_GT(damaged, 100U);
}

} // namespace
} // namespace defsmith::test
