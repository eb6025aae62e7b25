#include "symbol/c_runtime.h"

#include "support/text.h"
#include "symbol/known_names.h"
#include "symbol/windows_macros.h"

namespace defsmith {
namespace {

// Each also exists with an f or an l at the end.
constexpr llvm::StringLiteral mathFunctions = R"(
acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs fdim
floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 logb
lrint lround modf nan nearbyint nextafter pow remainder remquo rint round scalbn sin sinh sqrt tan
tanh tgamma trunc _chgsign _copysign _hypot
)";

constexpr llvm::StringLiteral libraryFunctions = R"(
abort abs atexit atof atoi atol atoll bsearch calloc clearerr clock difftime div exit fclose feof
ferror fflush fgetc fgetpos fgets fopen fputc fputs fread free freopen fseek fsetpos ftell fwrite
getc getchar getenv gmtime isalnum isalpha iscntrl isdigit isgraph islower isprint ispunct isspace
isupper isxdigit labs ldiv llabs localeconv localtime longjmp malloc mbstowcs memchr memcmp memcpy
memmove memset mktime perror putc putchar puts qsort raise rand realloc remove rename rewind setbuf
setjmp setlocale setvbuf signal srand strcat strchr strcmp strcoll strcpy strcspn strerror strftime
strlen strncat strncmp strncpy strnlen strpbrk strrchr strspn strstr strtod strtof strtok strtol
strtold strtoll strtoul strtoull terminate time timespec_get tolower toupper ungetc wcscat wcschr
wcscmp wcscpy wcslen wcsncmp wcsncpy wcsnlen wcsrchr wcsstr wcstok wcstombs wmemchr wmemcmp wmemcpy
wmemmove wmemset fprintf fscanf fwprintf printf scanf snprintf sprintf sscanf swprintf swscanf
vfprintf vfscanf vfwprintf vprintf vsnprintf vsprintf vsscanf vswprintf wprintf _scprintf _snprintf
_snwprintf _vfprintf _vfscanf _vfwprintf _vscprintf _vscwprintf _vsnprintf _vsnwprintf _vsprintf
_vsscanf _vswprintf _vswprintf_c _vswscanf __vswprintf iswalnum iswalpha iswdigit iswlower iswspace
iswupper towlower towupper _get_stream_buffer_pointers _lock_file _unlock_file
)";

constexpr llvm::StringLiteral compilerSupport = R"(
DllMain DllMainCRTStartup _DllMainCRTStartup __C_specific_handler __ImageBase __RTCastToVoid
__RTDynamicCast __RTtypeid __chkstk ___chkstk_ms __current_exception __current_exception_context
__dso_handle __favor __main __report_rangecheckfailure _aligned_free _aligned_malloc _alldiv _allmul
_alloca_probe _alloca_probe_8 _alloca_probe_16 _allrem _allshl _allshr _assert _aulldiv _aulldvrm
_aullrem _aullshr _chkstk _dclass _dsign _dtest _errno _fdclass _fdsign _fdtest _fltused _ftol2
_ftol2_sse _ldclass _load_config_used _purecall _setjmp _setjmp3 _tls_array _tls_index _tls_used
_wassert _calloc_dbg _free_dbg _malloc_dbg _realloc_dbg _Getcoll _Getctype _Getcvt _Mbrtowc _Wcrtomb
)";

constexpr llvm::StringLiteral systemFunctions = R"(
accept access bind chdir chmod close connect dup fstat getcwd getpid isatty listen lseek mkdir open
read recv rmdir select send shutdown socket stat strdup stricmp strnicmp system unlink write
Beep CloseHandle CreateThread Ellipse Escape ExitProcess FreeLibrary GetFileSize GetLastError
GetTickCount GetVersion Polygon ReadFile Rectangle ResetEvent SetEvent SetLastError SetPixel SetTimer
Sleep WriteFile
)";

constexpr llvm::StringLiteral runtimePrefixes[] = {
    "_Avx2Wmem",
    "_Cnd_",
    "_Crt",
    "_Cxx",
    "_Init_global_",
    "_Init_thread_",
    "_Mtx_",
    "_Query_perf_",
    "_RTC_",
    "_Smtx_",
    "_Thrd_",
    "_Unwind_",
    "_Xtime_",
    "__CheckForDebugger",
    "__Cxx",
    "__ExceptionPtr",
    "__GSHandler",
    "__acrt_",
    "__cxa_",
    "__dyn_tls_",
    "__empty_global_",
    "__guard_",
    "__gxx_",
    "__isa_",
    "__local_stdio_",
    "__mingw_",
    "__os_arm64x_",
    "__scrt_",
    "__security_",
    "__std_",
    "__stdio_common_",
    "__tlregdtor",
    "__tls_guard",
    "__vcrt_",
    "_except_handler",
    "_invalid_parameter",
    "_invoke_watson",
};

bool hasRuntimePrefix(StringRef identifier) {
  return identifier.starts_with("_") && llvm::any_of(runtimePrefixes, [&](StringRef prefix) {
           return identifier.starts_with(prefix);
         });
}

} // namespace

bool isMathFunction(StringRef identifier) {
  static const llvm::DenseSet<StringRef> names = wordsOf(mathFunctions);
  bool hasSuffix = identifier.ends_with("f") || identifier.ends_with("l");
  return names.contains(identifier) || (hasSuffix && names.contains(identifier.drop_back()));
}

bool isCRuntimeName(StringRef identifier) {
  static const llvm::DenseSet<StringRef> functions = wordsOf(libraryFunctions);
  static const llvm::DenseSet<StringRef> support = wordsOf(compilerSupport);
  // Microsoft's variants of the string functions: _l takes a locale, and _s checks bounds.
  StringRef plain = identifier;
  if (plain.contains("printf") || plain.contains("scanf") || plain.starts_with("str") ||
      plain.starts_with("wcs") || plain.contains("mem")) {
    plain.consume_back("_l");
    plain.consume_back("_s");
  }
  return functions.contains(plain) || support.contains(identifier) || isMathFunction(identifier) ||
         hasRuntimePrefix(identifier);
}

bool isCommonSystemFunction(StringRef identifier) {
  static const llvm::DenseSet<StringRef> names = wordsOf(systemFunctions);
  return names.contains(identifier) || beforeWindowsMacros(identifier) != identifier;
}

bool isRuntimeLibrary(StringRef name) {
  static const llvm::DenseSet<StringRef> names =
      wordsOf("libcmt libcmtd libcpmt libcpmtd libucrt libucrtd libvcruntime libvcruntimed msvcprt "
              "msvcprtd msvcrt msvcrtd ucrt ucrtd vcruntime vcruntimed");
  name.consume_back_insensitive(".lib");
  return names.contains(name.lower());
}

bool isDefaultLibrary(StringRef name) {
  static const llvm::DenseSet<StringRef> names =
      wordsOf("advapi32 comdlg32 gdi32 kernel32 odbc32 odbccp32 oldnames ole32 oleaut32 shell32 "
              "user32 uuid winspool");
  name.consume_back_insensitive(".lib");
  return isRuntimeLibrary(name) || names.contains(name.lower());
}

bool isSystemLibrary(StringRef name) {
  name.consume_back_insensitive(".lib");
  return isDefaultLibrary(name) || llvm::any_of(knownNameTable(), [&](const KnownName &row) {
           return row.cause == Cause::SystemLibrary &&
                  StringRef(row.cure).drop_back(4).equals_insensitive(name);
         });
}

bool isGlobalCxxRuntimeName(StringRef identifier) {
  // A C++ function named like a C one is usually the library's own overload, so few names count.
  // Those in quotes are the compiler's helpers, such as `eh vector ctor iterator'.
  return llvm::is_contained<StringRef>({"terminate", "set_terminate", "set_new_handler",
                                        "_set_se_translator", "__type_info_root_node"},
                                       identifier) ||
         (identifier.starts_with("`") && identifier.ends_with("iterator'")) ||
         hasRuntimePrefix(identifier);
}

bool isCRuntimeType(StringRef identifier) {
  static const llvm::DenseSet<StringRef> types =
      wordsOf("tm lconv xtime timespec _iobuf _Mbstatet _Collvec _Ctypevec _Cvtvec _Smtx_t");
  return types.contains(identifier) || hasRuntimePrefix(identifier);
}

} // namespace defsmith
