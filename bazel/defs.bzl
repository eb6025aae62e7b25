"""defsmith_def_file generates an export list that serves as a cc_binary's win_def_file."""

# Bazel 9 leaves CcInfo to rules_cc, and its own is None. This file cannot load it from there,
# because the rules_cc of an older WORKSPACE lacks it. So on 9 a hidden dependency hands it over.
_CC_API = {} if CcInfo else {"_cc_api": attr.label(default = Label("//rules_cc_api"))}

def _cc_api(ctx):
    if CcInfo:
        return struct(CcInfo = CcInfo, cc_common = cc_common)
    return ctx.attr._cc_api[platform_common.ToolchainInfo]

def _cc_infos(ctx, targets):
    provider = _cc_api(ctx).CcInfo
    for target in targets:
        if provider not in target:
            fail("{} is not a C++ library".format(target.label))
    return [target[provider] for target in targets]

def _archives(cc_infos):
    """Gives each static library of some targets and of all that they depend on, with its alwayslink."""
    linker_inputs = depset(transitive = [info.linking_context.linker_inputs for info in cc_infos])
    archives = {}
    for linker_input in linker_inputs.to_list():
        for library in linker_input.libraries:
            archive = library.static_library or library.pic_static_library
            if archive:
                archives[archive] = library.alwayslink
    return archives

def _write_paths(ctx, suffix, lines):
    """Writes one path a line, because a large library's would not fit on a command line."""
    paths = ctx.actions.declare_file("{}.{}.rsp".format(ctx.label.name, suffix))
    ctx.actions.write(paths, "".join([line + "\n" for line in lines]))
    return paths

def _add_consumers(ctx, args, library):
    # A consumer that depends on the library for its headers brings the library's archives along.
    archives = [a for a in _archives(_cc_infos(ctx, ctx.attr.consumers)) if a not in library]
    if not archives:
        fail("consumers: these targets have no code of their own")
    paths = _write_paths(ctx, "consumers", [archive.path for archive in archives])
    args.add("--consumer", paths, format = "@%s")
    return archives + [paths]

def _add_headers(ctx, args):
    """Must come last, because all that follows `--` is for the compiler."""
    compilation = _cc_api(ctx).cc_common.merge_cc_infos(cc_infos = _cc_infos(ctx, ctx.attr.deps)).compilation_context
    args.add_all("--header", ctx.files.hdrs)
    args.add("--")
    args.add_all(compilation.defines, format_each = "-D%s")
    args.add_all(compilation.includes, format_each = "-I%s")
    args.add_all(compilation.quote_includes, format_each = "-I%s")
    args.add_all(compilation.system_includes, format_each = "-I%s")
    args.add_all(ctx.attr.copts)
    return compilation.headers

def _defsmith_def_file_impl(ctx):
    library = _archives(_cc_infos(ctx, ctx.attr.deps))
    if not library:
        fail("deps: these targets have no static library to export from")
    output = ctx.actions.declare_file(ctx.label.name + ".def")
    paths = _write_paths(ctx, "library", [
        ("/WHOLEARCHIVE:" if is_whole else "") + archive.path
        for archive, is_whole in library.items()
    ])
    inputs = library.keys() + [paths] + ctx.files.version_script + ctx.files.hdrs

    args = ctx.actions.args()
    args.add("def")
    args.add("--def", output)
    args.add("--library", paths, format = "@%s")
    if ctx.attr.all or not (ctx.attr.hdrs or ctx.attr.consumers):
        args.add("--all")
    if ctx.attr.keep_inline:
        args.add("--keep-inline")
    args.add_all("--include", ctx.attr.include)
    args.add_all("--exclude", ctx.attr.exclude)
    args.add_all("--version-script", ctx.files.version_script)
    args.add_all(ctx.attr.options)
    if ctx.attr.consumers:
        inputs += _add_consumers(ctx, args, library)
    headers = [_add_headers(ctx, args)] if ctx.attr.hdrs else []

    ctx.actions.run(
        executable = ctx.file.defsmith,
        arguments = [args],
        inputs = depset(inputs, transitive = headers),
        outputs = [output],
        mnemonic = "DefsmithDef",
        progress_message = "Generating " + output.short_path,
    )
    return [DefaultInfo(files = depset([output]))]

defsmith_def_file = rule(
    implementation = _defsmith_def_file_impl,
    doc = "Runs `defsmith def`, and gives NAME.def.",
    attrs = dict(_CC_API, **{
        "deps": attr.label_list(
            doc = "The DLL's deps. Names come from these and from all that they depend on.",
            mandatory = True,
        ),
        "all": attr.bool(doc = "--all, which is the default without hdrs or consumers."),
        "keep_inline": attr.bool(doc = "--keep-inline."),
        "hdrs": attr.label_list(doc = "--header.", allow_files = True),
        "copts": attr.string_list(doc = "Flags for hdrs, besides the defines and includes of deps."),
        "consumers": attr.label_list(doc = "--consumer: cc_library targets."),
        "include": attr.string_list(doc = "--include."),
        "exclude": attr.string_list(doc = "--exclude."),
        "version_script": attr.label(doc = "--version-script.", allow_single_file = True),
        "options": attr.string_list(doc = "Further arguments, such as --fail-on=warning."),
        "defsmith": attr.label(
            doc = "The program.",
            default = "@defsmith_program//:defsmith",
            allow_single_file = True,
            cfg = "exec",
        ),
    }),
)
