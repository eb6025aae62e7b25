// LLVM's Itanium parser shares a repeated part instead of copying it, and makes each node through
// an allocator of the caller's. This one adds up what each node would print.

#include "symbol/expansion.h"

#include <llvm/Demangle/ItaniumDemangle.h>
#include <llvm/Support/Allocator.h>

namespace defsmith {
namespace {

namespace itanium = llvm::itanium_demangle;
using itanium::Node;

class MeasuringAllocator {
public:
  template <typename T, typename... Parts>
  Node *makeNode(Parts &&...parts) {
    size_t size = (size_t{1} + ... + sizeOf(parts));
    Node *node = new (arena.Allocate<T>()) T(std::forward<Parts>(parts)...);
    measure(*node, size);
    return node;
  }

  void *allocateNodeArray(size_t count) {
    return static_cast<void *>(arena.Allocate<Node *>(count));
  }
  void reset() {}

  bool isBounded() const {
    // A conversion operator's type may refer to template arguments that come later.
    size_t size = largest;
    for (size_t i = 0; i < forwardReferences && size <= longestExpansion; ++i)
      size *= largestArgument;
    return size <= longestExpansion;
  }

private:
  void measure(Node &node, size_t size) {
    switch (node.getKind()) {
    case Node::KTemplateArgumentPack:
      longestPack =
          std::max(longestPack,
                   static_cast<const itanium::TemplateArgumentPack &>(node).getElements().size());
      break;
    case Node::KParameterPackExpansion:
    case Node::KFoldExpr:
    case Node::KSizeofParamPackExpr:
      size *= longestPack;
      break;
    case Node::KForwardTemplateReference:
      ++forwardReferences;
      break;
    case Node::KTemplateArgs:
      for (const Node *argument : static_cast<itanium::TemplateArgs &>(node).getParams())
        largestArgument = std::max(largestArgument, sizes.lookup(argument));
      break;
    default:
      break;
    }
    size = std::min(size, longestExpansion + 1);
    sizes[&node] = size;
    largest = std::max(largest, size);
  }

  template <typename Part>
  size_t sizeOf(const Part &part) const {
    if constexpr (std::is_convertible_v<Part, const Node *>) {
      return sizes.lookup(part);
    } else if constexpr (std::is_same_v<Part, std::string_view>) {
      return part.size();
    } else if constexpr (std::is_same_v<Part, itanium::NodeArray>) {
      size_t size = 0;
      for (const Node *element : part)
        size += sizes.lookup(element);
      return size;
    } else {
      return 0;
    }
  }

  llvm::BumpPtrAllocator arena;
  llvm::DenseMap<const Node *, size_t> sizes;
  size_t largest = 0;
  size_t largestArgument = 1;
  size_t longestPack = 1;
  size_t forwardReferences = 0;
};

} // namespace

bool isItaniumExpansionBounded(StringRef name) {
  itanium::ManglingParser<MeasuringAllocator> parser(name.begin(), name.end());
  // Without its parameters, a name may be valid where the whole is not.
  (void)parser.parse();
  return parser.ASTAllocator.isBounded();
}

} // namespace defsmith
