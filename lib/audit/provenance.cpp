// The only file that sees LIEF. Its interface changed between Debian's 0.9 and today's, so a few
// accessors are written for each, and the rest is shared.

#include "audit/provenance.h"

#include <LIEF/PE.hpp>
#include <LIEF/logging.hpp>
#include <LIEF/version.h>
#include <llvm/Object/COFF.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Endian.h>

#include <bit>
#include <cstring>

namespace defsmith {
namespace {

namespace pe = LIEF::PE;
using llvm::object::COFFObjectFile;
using llvm::support::endian::read32le;

/// "DanS", which opens a Rich header.
constexpr uint32_t richStart = 0x536E6144;
constexpr uint32_t versionResourceType = 16;

struct Version {
  uint32_t high = 0;
  uint32_t low = 0;
  /// Of the first language.
  std::map<std::u16string, std::u16string> texts;
};

#ifdef LIEF_VERSION_MAJOR

std::unique_ptr<pe::Binary> parse(std::vector<uint8_t> image) {
  LIEF::logging::disable();
  return pe::Parser::parse(std::move(image));
}

const pe::RichHeader *richHeaderOf(const pe::Binary &binary) { return binary.rich_header(); }
const pe::CodeViewPDB *pdbOf(const pe::Binary &binary) { return binary.codeview_pdb(); }

pe::ResourceNode *resourcesOf(pe::Binary &binary) { return binary.resources(); }

std::optional<Version> versionOf(const pe::Binary &binary, pe::ResourceNode &) {
  auto resources = binary.resources_manager();
  std::vector<pe::ResourceVersion> all;
  if (resources)
    all = resources->version();
  if (all.empty())
    return std::nullopt;
  Version version{all[0].file_info().file_version_ms, all[0].file_info().file_version_ls};
  if (const auto *strings = all[0].string_file_info())
    for (const pe::ResourceStringTable &table : strings->children())
      for (const auto &entry : table.entries())
        version.texts.emplace(entry.key, entry.value);
  return version;
}

const pe::Signature *signatureOf(const pe::Binary &binary) {
  return binary.has_signatures() ? &*binary.signatures().begin() : nullptr;
}

#else

std::unique_ptr<pe::Binary> parse(const std::vector<uint8_t> &image) {
#ifdef LIEF_LOGGING_SUPPORT
  LIEF::Logger::disable();
#endif
  return pe::Parser::parse(image);
}

const pe::RichHeader *richHeaderOf(const pe::Binary &binary) {
  return binary.has_rich_header() ? &binary.rich_header() : nullptr;
}

const pe::CodeViewPDB *pdbOf(const pe::Binary &binary) {
  if (!binary.has_debug() || !binary.debug().has_code_view())
    return nullptr;
  return dynamic_cast<const pe::CodeViewPDB *>(&binary.debug().code_view());
}

pe::ResourceNode *resourcesOf(pe::Binary &binary) {
  return binary.has_resources() ? &binary.resources() : nullptr;
}

// LIEF 0.9 crashes on a version resource that is not a leaf under a name and a language, and on a
// key that ends in half a surrogate pair. It also fails on a sound one that has only one block.
bool makeVersionSafe(pe::ResourceNode &type) {
  auto *leaf = dynamic_cast<pe::ResourceData *>(&type.childs()[0].childs()[0]);
  if (!leaf)
    return false;
  constexpr size_t firstBlock = 92;
  constexpr char16_t key[] = u"VS_VERSION_INFO";
  std::vector<uint8_t> bytes = leaf->content();
  bytes.resize(bytes.size() + firstBlock); // The zeros read as an empty last block.
  for (size_t at = firstBlock; at + 1 < bytes.size(); at += 2)
    if ((bytes[at + 1] & 0xF8) == 0xD8)
      llvm::support::endian::write16le(&bytes[at], '?');
  leaf->content(bytes);
  // After a block of odd length, LIEF would read characters that the loop above did not see.
  return std::memcmp(&bytes[6], key, sizeof(key)) == 0 && bytes.at(firstBlock) % 2 == 0;
}

std::optional<Version> versionOf(const pe::Binary &binary, pe::ResourceNode &type) {
  if (!makeVersionSafe(type))
    return std::nullopt;
  pe::ResourceVersion resource = binary.resources_manager().version();
  Version version{resource.fixed_file_info().file_version_MS(),
                  resource.fixed_file_info().file_version_LS()};
  if (resource.has_string_file_info())
    for (const pe::LangCodeItem &table : resource.string_file_info().langcode_items())
      version.texts.insert(table.items().begin(), table.items().end());
  return version;
}

const pe::Signature *signatureOf(const pe::Binary &binary) {
  return binary.has_signature() ? &binary.signature() : nullptr;
}

#endif

llvm::object::data_directory directoryOf(const COFFObjectFile &file, uint32_t index) {
  const llvm::object::data_directory *range = file.getDataDirectory(index);
  return range && range->RelativeVirtualAddress != 0 ? *range : llvm::object::data_directory{};
}

StringRef visualStudioOf(unsigned major, unsigned minor) {
  constexpr std::pair<unsigned, llvm::StringLiteral> firstLinkers[] = {
      {1460, ""},     {1450, "2026"}, {1430, "2022"}, {1420, "2019"},
      {1410, "2017"}, {1400, "2015"}, {1200, "2013"}, {1100, "2012"},
      {1000, "2010"}, {900, "2008"},  {800, "2005"}};
  for (auto [first, year] : firstLinkers)
    if (major * 100 + minor >= first)
      return year;
  return "";
}

// The header's key is a checksum of its entries and of all before it.
bool isIntact(const pe::RichHeader &header, StringRef stub) {
  size_t start = 0;
  while (start + 4 <= stub.size() && (read32le(stub.data() + start) ^ header.key()) != richStart)
    start += 4;
  uint32_t sum = start;
  for (auto [i, byte] : llvm::enumerate(stub.take_front(start).bytes()))
    if (i / 4 != 0x3C / 4)
      sum += std::rotl<uint32_t>(byte, i % 32);
  for (const pe::RichEntry &entry : header.entries())
    sum += std::rotl(uint32_t{entry.id()} << 16 | entry.build_id(), entry.count() % 32);
  return sum == header.key();
}

// Each of the four readers below returns false if its part is there but cannot be read.

bool readToolset(const pe::Binary &binary, const COFFObjectFile &file, Provenance &result) {
  // The product numbers of link.exe, from version 6 to version 14.
  constexpr uint16_t linkers[] = {0x04, 0x3D, 0x5A, 0x78, 0x91, 0x9D,
                                  0xBA, 0xCC, 0xDE, 0xF0, 0x102};
  StringRef stub = file.getData().take_front(file.getDOSHeader()->AddressOfNewExeHeader);
  const pe::RichHeader *header = richHeaderOf(binary);
  // LIEF finds the header by its end. Its start is encoded with a key, which the next word repeats.
  if (!header)
    return stub.size() < 0x88 ||
           (read32le(stub.data() + 0x80) ^ read32le(stub.data() + 0x84)) != richStart;
  if (!isIntact(*header, stub))
    return false;
  unsigned major = binary.optional_header().major_linker_version();
  unsigned minor = binary.optional_header().minor_linker_version();
  result.toolset = fmt::format("MSVC {}.{:02}", major, minor);
  uint16_t build = 0;
  for (const pe::RichEntry &entry : header->entries())
    if (llvm::is_contained(linkers, entry.id()))
      build = entry.build_id();
  if (build != 0)
    result.toolset += fmt::format(".{}", build);
  if (StringRef year = visualStudioOf(major, minor); !year.empty())
    result.toolset += fmt::format(" (Visual Studio {})", year);
  return true;
}

// Where a value is left out, LIEF 0.9 gives the next entry's lengths in its place.
std::string textOf(const std::u16string &value) {
  std::vector<llvm::UTF16> units(value.begin(), value.end());
  std::string text;
  if (llvm::any_of(units, [](llvm::UTF16 unit) { return unit < ' '; }) ||
      !llvm::convertUTF16ToUTF8String(units, text))
    return "";
  return StringRef(text).trim().str();
}

bool readVersion(pe::Binary &binary, const COFFObjectFile &file, Provenance &result) {
  pe::ResourceNode *root = resourcesOf(binary);
  if (!root)
    return directoryOf(file, llvm::COFF::RESOURCE_TABLE).Size == 0;
  auto types = root->childs();
  auto type = llvm::find_if(types, [](auto &node) { return node.id() == versionResourceType; });
  if (type == types.end())
    return true;
  std::optional<Version> version = versionOf(binary, *type);
  if (!version)
    return false;
  result.fileVersion = fmt::format("{}.{}.{}.{}", version->high >> 16, version->high & 0xFFFF,
                                   version->low >> 16, version->low & 0xFFFF);
  result.product = textOf(version->texts[u"ProductName"]);
  result.company = textOf(version->texts[u"CompanyName"]);
  return true;
}

// "Acme, Inc." from `C=US, CN=Acme\, Inc., O=Acme`; the whole subject if it has no common name.
std::string commonNameOf(StringRef subject) {
  std::vector<std::string> fields(1);
  for (size_t i = 0; i < subject.size(); ++i) {
    StringRef rest = subject.substr(i);
    StringRef key = rest.substr(2).take_while(llvm::isAlnum);
    if (rest.starts_with("\\") && rest.size() > 1 && !llvm::isHexDigit(rest[1])) {
      fields.back() += subject[++i];
    } else if (rest.starts_with(", ") && rest.substr(2 + key.size()).starts_with("=")) {
      fields.emplace_back();
      ++i;
    } else {
      fields.back() += subject[i];
    }
  }
  for (StringRef field : fields)
    if (field.consume_front("CN="))
      return field.str();
  return subject.str();
}

// Takes one DER value off the front of `bytes`, and gives its content.
StringRef takeValue(StringRef &bytes) {
  StringRef rest = std::exchange(bytes, {});
  if (rest.size() < 2)
    return {};
  size_t size = rest.bytes_begin()[1];
  size_t sizeBytes = size < 0x80 ? 0 : size - 0x80;
  if (sizeBytes > 0)
    size = 0;
  for (uint8_t byte : rest.substr(2, sizeBytes).bytes())
    size = size << 8 | byte;
  rest = rest.substr(2 + sizeBytes);
  if (size > rest.size())
    return {};
  bytes = rest.substr(size);
  return rest.take_front(size);
}

StringRef valueAt(StringRef bytes, size_t index) {
  for (; index > 0; --index)
    takeValue(bytes);
  return takeValue(bytes);
}

// In PKCS #7, the signers are the last field of the signed data. Each has a version, and then the
// issuer and serial number of its certificate.
StringRef signerSerialOf(StringRef signature) {
  StringRef fields = valueAt(valueAt(valueAt(signature.substr(8), 0), 1), 0);
  StringRef signers;
  while (!fields.empty())
    signers = takeValue(fields);
  return valueAt(valueAt(valueAt(signers, 0), 1), 1);
}

// The signature holds a chain of certificates. LIEF 0.9 loses track of which is the signer's unless
// the signed attributes come in the one order that it knows, so the serial number is found for it.
bool readSigner(const pe::Binary &binary, const COFFObjectFile &file, Provenance &result) {
  auto table = directoryOf(file, llvm::COFF::CERTIFICATE_TABLE);
  if (table.Size == 0)
    return true;
  StringRef serial =
      signerSerialOf(file.getData().substr(table.RelativeVirtualAddress, table.Size));
  // Some signers put their certificate in twice.
  std::set<std::string> subjects;
  if (const pe::Signature *signature = signatureOf(binary))
    for (const pe::x509 &certificate : signature->certificates())
      if (llvm::toStringRef(certificate.serial_number()) == serial)
        subjects.insert(certificate.subject());
  if (subjects.size() == 1)
    result.signer = commonNameOf(*subjects.begin());
  return !result.signer.empty();
}

bool readPdb(const pe::Binary &binary, const COFFObjectFile &file, Provenance &result) {
  const pe::CodeViewPDB *pdb = pdbOf(binary);
  if (!pdb)
    return llvm::none_of(file.debug_directories(), [](const auto &entry) {
      return entry.Type == llvm::COFF::IMAGE_DEBUG_TYPE_CODEVIEW;
    });
  result.pdb = pdb->filename();
  // The first three fields of a GUID are little-endian.
  for (int i : {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15})
    result.pdbId += fmt::format("{:02X}", pdb->signature()[i]);
  result.pdbId += fmt::format("{:X}", pdb->age());
  return true;
}

// LIEF 0.9 throws on what it cannot read.
bool succeeds(llvm::function_ref<bool()> step) {
  try {
    return step();
  } catch (const std::exception &) {
    return false;
  }
}

} // namespace

Provenance readProvenance(StringRef bytes) {
  // LIEF gets only an image whose headers and directories LLVM accepts.
  auto file = llvm::expectedToOptional(COFFObjectFile::create({bytes, ""}));
  std::unique_ptr<pe::Binary> binary;
  bool isParsed = file && succeeds([&] {
                    binary = parse({bytes.bytes_begin(), bytes.bytes_end()});
                    return binary != nullptr;
                  });

  Provenance result{.isAvailable = true};
  auto read = [&](ImagePart part, auto reader) {
    if (!isParsed || !succeeds([&] { return reader(*binary, **file, result); }))
      result.unread.emplace_back(part);
  };
  read(ImagePart::RichHeader, readToolset);
  read(ImagePart::Version, readVersion);
  read(ImagePart::Signature, readSigner);
  read(ImagePart::DebugDirectory, readPdb);
  result.hasSignature =
      !result.signer.empty() || llvm::is_contained(result.unread, ImagePart::Signature);
  return result;
}

} // namespace defsmith
