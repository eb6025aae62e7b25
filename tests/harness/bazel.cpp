#include "harness/bazel.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace defsmith::test {
namespace {

constexpr StringRef commonOptions = R"(startup --max_idle_secs=300
startup --host_jvm_args=-XX:TieredStopAtLevel=1
common --color=no --curses=no
build --spawn_strategy=local --nosandbox_debug --jobs=2
build -c opt --copt=/GS- --copt=/GR- --copt=/Zl --cpu=x64_windows --host_cpu=x64_windows
build --crosstool_top=//toolchain:suite --host_crosstool_top=//toolchain:suite
)";

constexpr StringRef offline = R"(startup --host_jvm_args=-XX:+UseSerialGC
common --experimental_repository_disable_download
)";

// Debian's bazel-rules-java and bazel-skylib have two repositories that Bazel would download.
std::string overridesForWorkspace(StringRef root) {
  return fmt::format(R"(common --override_repository=rules_cc="{}/rules_cc"
common --override_repository=rules_java=/usr/share/bazel/rules/java
common --override_repository=bazel_skylib=/usr/share/bazel/tools/skylib
)",
                     root);
}

std::set<std::string> labelsIn(StringRef text) {
  static const llvm::Regex label("[ \"`](@{0,2}[-+~._[:alnum:]]*//[-_/[:alnum:]]*:[-_./[:alnum:]]*"
                                 "[[:alnum:]])");
  std::set<std::string> labels;
  for (llvm::SmallVector<StringRef> parts; label.match(text, &parts);
       text = text.substr(parts[1].end() - text.begin()))
    // A diff shows a BUILD file's own text, with its conditions and its patterns.
    if (!parts[1].starts_with("//conditions:") &&
        !text.substr(parts[1].end() - text.begin()).starts_with(".%"))
      labels.insert(parts[1].str());
  return labels;
}

} // namespace

Bazel::Bazel(Workspace &workspace, StringRef folder, BazelRelease release)
    : workspace(workspace), root(workspace.path(folder)) {
  if (release != BazelRelease::Debian) {
    // In the order of the enumeration.
    constexpr StringRef names[] = {"", "0.24", "6", "7"};
    std::string tools = material(fmt::format("bazel-{}/bin", names[static_cast<int>(release)]));
    program = joinPath(tools, "bazel");
    workspace.commonEnvironment.push_back("PATH=" + llvm::join(Strings{tools} + searchPath(), ":"));
  }
  writeRuntime();
  workspace.copyIn(sourcePath("fixtures/bazel/base"), root);
  std::string options = commonOptions.str();
  // conda-forge's wrapper chooses the output root, and has its Bazel unpacked there.
  options += fmt::format("startup --output_user_root=\"{0}\" --output_base=\"{0}/base\"\n",
                         workspace.path("output-root"));
  if (release == BazelRelease::Oldest) {
    workspace.copyIn(sourcePath("fixtures/bazel/0.24"), root);
    append("WORKSPACE", filledIn("WORKSPACE.in"));
  } else if (release == BazelRelease::V7) {
    options += offline.str() + setUpModules();
  } else {
    append("WORKSPACE", "");
    options += offline.str() + overridesForWorkspace(root);
  }
  workspace.write(joinPath(root, "toolchain/BUILD"), filledIn("toolchain/BUILD.in"));
  append(".bazelrc", options);
}

Bazel::~Bazel() {
  auto tryToRun = [&](const Strings &arguments) {
    return llvm::expectedToOptional(
               runCommand({Strings{program} + arguments, root, workspace.commonEnvironment}))
        .value_or(CommandResult{.exitCode = -1});
  };
  if (std::set<std::string> labels = labelsIn(workspace.transcript); !labels.empty())
    EXPECT_TRUE(exitsWith(0, tryToRun({"query", "set('" + llvm::join(labels, "' '") + "')"})));
  tryToRun({"shutdown"});
}

CommandResult Bazel::run(const Strings &arguments) const {
  return valueOf(runCommand({Strings{program} + arguments, root, workspace.commonEnvironment}));
}

void Bazel::writeRuntime() const {
  workspace.compile(".bazel-lib/delete.cpp",
                    "void operator delete(void *) noexcept {}\n"
                    "void operator delete(void *, decltype(sizeof 0)) noexcept {}\n");
  workspace.archive(".bazel-lib/msvcrt.lib", {".bazel-lib/delete.obj"});
  workspace.write(".bazel-lib/clang_rt.builtins-x86_64.lib", "!<arch>\n");
}

void Bazel::append(StringRef file, StringRef text) const {
  std::string path = joinPath(root, file);
  workspace.write(path, (pathExists(path) ? workspace.read(path) : "") + text.str());
}

std::string Bazel::filledIn(StringRef file) const {
  std::string text = workspace.read(joinPath(root, file));
  for (const auto &[name, value] : {std::pair("@BIN@", parentOf(llvmTool("clang-cl"))),
                                    std::pair("@LIB@", workspace.path(".bazel-lib"))}) {
    llvm::SmallVector<StringRef> parts;
    StringRef(text).split(parts, name);
    text = llvm::join(parts, value);
  }
  return text;
}

// The registry is empty, and each module that Bazel itself depends on has a stand-in.
std::string Bazel::setUpModules() const {
  append("MODULE.bazel", "");
  std::string modules = workspace.path("modules");
  workspace.copyIn(sourcePath("fixtures/bazel/bzlmod"), modules);
  workspace.copyIn(joinPath(root, "rules_cc"), joinPath(modules, "rules_cc"));
  std::string options = fmt::format(R"(common --registry=file://{} --noenable_workspace
common --repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1
build --noincompatible_enable_cc_toolchain_resolution
)",
                                    modules);
  for (const char *name : {"apple_support", "buildozer", "platforms", "protobuf", "rules_cc",
                           "rules_java", "rules_license", "rules_proto", "rules_python", "zlib"}) {
    workspace.write(fmt::format("{}/{}/MODULE.bazel", modules, name),
                    fmt::format("module(name = \"{}\")\n", name));
    options += fmt::format("common --override_module={0}={1}/{0}\n", name, modules);
  }
  return options;
}

} // namespace defsmith::test
