// Where an image came from, by its own account. Nothing here is verified.

#pragma once

#include "support/error.h"

namespace defsmith {

enum class ImagePart { RichHeader, Version, Signature, DebugDirectory };

/// A field is empty if the image does not say, or if `unread` names its part.
struct Provenance {
  /// False in a build without LIEF.
  bool isAvailable = false;
  /// From the Rich header, which only Microsoft's linker writes.
  std::string toolset;
  std::string fileVersion;
  std::string product;
  std::string company;
  bool hasSignature = false;
  /// The subject of the certificate that the signature names.
  std::string signer;
  std::string pdb;
  /// The GUID and age, as a symbol server spells them.
  std::string pdbId;
  /// The parts that are there but could not be read.
  std::vector<ImagePart> unread;
};

/// `bytes` must be an image that readImage accepts.
Provenance readProvenance(StringRef bytes);

} // namespace defsmith
