// Which options each command needs, and which do not go together.

#include "command_line.h"
#include "support/path.h"

namespace defsmith {
namespace {

// A TensorFlow checkout supplies the library and the list.
bool hasLibrary(const ProjectRequest &project) {
  return !project.libraries.empty() || !project.tensorflow.empty();
}

bool hasList(const ProjectRequest &project) {
  return !project.list.empty() || !project.tensorflow.empty();
}

Error checkHeaderOptions(const HeaderOptions &headers) {
  if (headers.paths.empty() &&
      (!headers.compileCommands.empty() || !headers.macro.empty() || !headers.flags.empty()))
    return fail("-p, --macro and flags after -- are for parsing headers: name those with --header");
  return Error::success();
}

Error checkRelinkOptions(const ProjectRequest &project, const RelinkOptions &relink) {
  if (project.bazel.relinks &&
      (!relink.linker.empty() || !relink.flags.empty() || !relink.outFolder.empty()))
    return fail("--linker, --link-flag and --out are for running the linker directly; with "
                "--bazel, Bazel links. --bazel-flag passes it arguments");
  if (!hasLibrary(project))
    return fail("a relink needs --library: the link's argument file, or the DLL's objects");
  return Error::success();
}

Error check(const FixRequest &typed, const ReportOptions & /*options*/) {
  for (StringRef property : typed.properties)
    if (!property.contains('='))
      return fail("--property: '{}' is not NAME=VALUE", property);
  FixRequest request = withCheckoutFound(typed);
  const ProjectRequest &project = request.project;
  if (request.namesOneDll() && !request.paths.empty())
    return fail("{}: a PATH stands for whole links, and --library, --consumer and the options that "
                "go with them for one DLL. Give one or the other",
                request.paths.front());
  if (!request.namesOneDll()) {
    if ((project.bazel.relinks && project.tensorflow.empty()) || !request.relink.outFolder.empty())
      return fail("--bazel and --out are for one DLL: name it with --library");
    // A build has its own headers, for whose variables the macro is.
    HeaderOptions headers = project.headers;
    headers.macro.clear();
    return checkHeaderOptions(headers);
  }
  if (!request.properties.empty())
    return fail("--property is for a solution or a .vcxproj: give that as PATH");
  bool canCheckList = hasLibrary(project) && hasList(project);
  if (!project.saysWhatIsNeeded() && !canCheckList)
    return fail("fix needs to know what is missing: give --consumer, --log or --header");
  if (!hasLibrary(project) && project.logs.empty() && project.exports.empty() &&
      (project.consumers.empty() || hasList(project)))
    return fail("fix needs --library: the objects, archives or argument file of the DLL");
  if (request.repairs && !canCheckList)
    return fail("--repair needs the list, as --def, and the DLL's objects, as --library");
  if (request.relinks)
    TRY(checkRelinkOptions(project, request.relink));
  return checkHeaderOptions(project.headers);
}

Error check(const PatchRequest &request, const ReportOptions & /*options*/) {
  if (request.project.headers.paths.empty() && request.project.tensorflow.empty())
    return fail("patch needs --header: the headers that it may edit");
  if (!request.project.saysWhatIsNeeded())
    return fail("patch needs to know what is missing: give --consumer, --log or --header");
  return Error::success();
}

Error check(const RelinkRequest &request, const ReportOptions & /*options*/) {
  return checkRelinkOptions(request.project, request.relink);
}

Error check(const DefRequest &request, const ReportOptions &options) {
  const auto &[all, keepInline, include, exclude, versionScripts] = request.selection;
  if (!hasLibrary(request.project))
    return fail("def needs --library: the objects, archives or argument file of the DLL");
  if (!all && !keepInline && include.empty() && exclude.empty() && versionScripts.empty() &&
      !request.project.saysWhatIsNeeded())
    return fail("def needs to know what to list: give --all, --header, --consumer or --log");
  if (options.failsOnChange && !hasList(request.project))
    return fail("--check needs the list to check, as --def");
  return checkHeaderOptions(request.project.headers);
}

Error check(const WhyRequest &request, const ReportOptions & /*options*/) {
  const ProjectRequest &project = request.project;
  if (!hasLibrary(project) && !hasList(project) && project.exports.empty() &&
      !project.saysWhatIsNeeded())
    return fail(
        "why needs somewhere to look: give --library, --exports, --consumer, --log or --header");
  return checkHeaderOptions(project.headers);
}

Error check(const AuditRequest &request, const ReportOptions &options) {
  TRY(checkHeaderOptions(request.project.headers));
  if (const BazelOptions &build = request.project.bazel;
      request.project.libraries.empty() &&
      (!build.target.empty() || !build.configuration.empty() || !build.flags.empty()))
    return fail("--target, --configuration and --bazel-flag would do nothing without a build: name "
                "that with --library");
  // `audit --html mylib.def mylib.dll` is an easy slip, and must not cost the list.
  StringRef page = options.htmlFile;
  if (!pathExists(page) || page.ends_with_insensitive(".html"))
    return Error::success();
  TRY_SET(std::string start, readFileStart(page, bytesToIdentify));
  StringRef text = start;
  text.consume_front("\xEF\xBB\xBF");
  if (text.ltrim().empty() || text.ltrim().starts_with("<"))
    return Error::success();
  return fail("{}: --html would replace this file, which is not a web page", page);
}

// The other commands' options all go together.
template <typename Request>
Error check(const Request & /*request*/, const ReportOptions & /*options*/) {
  return Error::success();
}

} // namespace

Error checkUsage(const CommandLine &line) {
  return std::visit([&](const auto &request) { return check(request, line.report); }, line.request);
}

} // namespace defsmith
