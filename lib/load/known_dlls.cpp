#include "load/known_dlls.h"

#include "support/path.h"
#include "support/text.h"

namespace defsmith {
namespace {

// The DLLs behind the Windows SDK's import libraries, and those that they forward to. What Wine or
// MinGW has beyond these, such as d3dx9_43.dll or zlib1.dll, a new Windows lacks.
bool isPartOfWindows(StringRef name) {
  static const llvm::DenseSet<StringRef> stems = wordsOf(
      "aclui activeds adsldpc advapi32 advpack amsi apphelp atl atlthunk authz avicap32 "
      "avifil32 avrt bcp47langs bcp47mrm bcrypt bcryptprimitives bluetoothapis cabinet certadm "
      "certcli cfgmgr32 chakra clbcatq cldapi clfsw32 clusapi combase comctl32 comdlg32 "
      "compstui computecore computenetwork computestorage comsvcs coremessaging "
      "coreuicomponents credui crtdll crypt32 cryptbase cryptdlg cryptdll cryptext cryptnet "
      "cryptsp cryptui cryptxml cscapi d2d1 d3d10 d3d10_1 d3d10_1core d3d10core d3d11 d3d11on12 "
      "d3d12 d3d8 d3d9 d3dcompiler_47 d3dscache davclnt dbgcore dbgeng dbghelp dbgmodel "
      "dciman32 dcomp ddraw deviceaccess devobj devrtl dhcpcsvc dhcpcsvc6 dhcpsapi dinput "
      "dinput8 directml dismapi dnsapi dpapi dsound dsparse dsprop dsrole dssec dsuiext dui70 "
      "duser dwmapi dwrite dxcore dxgi dxva2 eappcfg eappprxy efswrt elscore esent evr faultrep "
      "firewallapi fltlib fontsub fwpuclnt gdi32 gdi32full gdiplus glu32 gpapi gpedit hal hid "
      "hlink hrtfapo httpapi icm32 icmp icu icuin icuuc ieframe iertutil imagehlp imgutil imm32 "
      "inkobjcore iphlpapi iscsidsc kernel32 kernelbase ksuser ktmw32 linkinfo loadperf "
      "logoncli lz32 magnification mapi32 mdmregistration mf mfc42 mfc42u mfcore mfplat mfplay "
      "mfreadwrite mfsensorgroup mfsrcsnk mgmtapi mi mlang mmdevapi mpr mprapi mqrt mrmsupport "
      "msacm32 msasn1 mscms mscoree msctf msctfmonitor msdelta msdmo msdrm msftedit mshtml msi "
      "msimg32 mspatcha mspatchc msports msvcirt msvcp110_win msvcp60 msvcp_win msvcrt msvfw32 "
      "mswsock msxml3 msxml6 ncrypt nddeapi ndfapi netapi32 netjoin netutils newdev ninput "
      "normaliz nsi ntdll ntdsapi ntmarta ntshrui odbc32 odbcbcp odbccp32 ole32 oleacc oleaut32 "
      "oledlg olepro32 opengl32 p2p pdh peerdist powrprof printui prntvpt profapi "
      "projectedfslib propsys psapi quartz query qwave rasapi32 rasdlg resutils riched20 "
      "riched32 rometadata rpcns4 rpcrt4 rstrtmgr rtm rtutils rtworkq samcli samlib sas "
      "scarddlg schannel schedcli sechost secur32 security sensapi sensorsapi setupapi sfc "
      "sfc_os shcore shdocvw shell32 shfolder shlwapi slc slcext slwga snmpapi spoolss srclient "
      "srpapi srvcli sspicli sti sxs t2embed tapi32 taskschd tbs tdh tokenbinding traffic "
      "twinapi txfw32 ucrtbase uiautomationcore umpdc urlmon user32 userenv usp10 uxtheme "
      "version vertdll virtdisk vssapi webauthn webio webservices websocket wecapi wer wevtapi "
      "wimgapi win32u winbio winbrand windows.data.pdf windows.networking windows.storage "
      "windows.ui windowscodecs winfax winhttp winhvemulation winhvplatform wininet winmm "
      "winmmbase winnsi winscard winsqlite3 winsta wintrust wintypes winusb wkscli wlanapi "
      "wlanui wldap32 wldp wmi wmvcore wofutil ws2_32 wscapi wsdapi wslapi wsmsvc wsnmp32 "
      "wsock32 wtsapi32 xaudio2_8 xaudio2_9 xinput1_4 xinput9_1_0 xinputuap xmllite xolehlp "
      "xpsprint");
  // With other extensions, and what drivers import.
  static const llvm::DenseSet<StringRef> others = wordsOf(
      "bthprops.cpl ci.dll cng.sys fltmgr.sys fwpkclnt.sys hhctrl.ocx hidclass.sys hidparse.sys "
      "irprops.cpl ks.sys ksecdd.sys ndis.sys netio.sys ntoskrnl.exe portcls.sys scsiport.sys "
      "storport.sys tdi.sys usbd.sys wdfldr.sys winspool.drv wmilib.sys wpprecorder.sys");
  return others.contains(name) || (name.consume_back(".dll") && stems.contains(name));
}

struct Family {
  /// Patterns for the name without `.dll`, parted by spaces.
  StringRef patterns;
  DllOrigin origin;
};

constexpr DllOrigin comesWith(StringRef package) { return {DllSource::Redistributable, package}; }

// The first row that fits counts.
constexpr Family families[] = {
    {"api-ms-win-*-l?-* ext-ms-*-l?-*", {DllSource::ApiSet}},
    {"ucrtbased vcruntime140d vcruntime140_1d vcruntime140_threadsd msvcp140_?d msvcp140d_* "
     "msvcp?0d msvcp1?0d msvcr?0d msvcr1?0d msvcrtd concrt140d vcamp1?0d vccorlib1?0d vcomp*0d "
     "mfc?0d mfc?0ud mfc1?0d mfc1?0ud libomp140d.*",
     {DllSource::DebugRuntime}},
    {"vcruntime140 vcruntime140_1 vcruntime140_threads msvcp140 msvcp140_? msvcp140_atomic_wait "
     "msvcp140_codecvt_ids concrt140 vcamp140 vccorlib140 vcomp140 mfc140 mfc140u mfcm140 mfcm140u",
     comesWith("the Visual C++ Redistributable for Visual Studio 2015 and later")},
    {"vcruntime140*_app msvcp140*_app concrt140_app vccorlib140_app vcomp140_app",
     comesWith("the Microsoft.VCLibs package for Store apps")},
    {"msvcr120 msvcp120 vcamp120 vccorlib120 vcomp120 mfc120 mfc120u",
     comesWith("the Visual C++ 2013 Redistributable")},
    {"msvcr110 msvcp110 vcamp110 vccorlib110 vcomp110 mfc110 mfc110u atl110",
     comesWith("the Visual C++ 2012 Redistributable")},
    {"msvcr100 msvcp100 vcomp100 mfc100 mfc100u atl100",
     comesWith("the Visual C++ 2010 Redistributable")},
    {"msvcr90 msvcp90 msvcm90 vcomp90 mfc90 mfc90u atl90",
     comesWith("the Visual C++ 2008 Redistributable")},
    {"msvcr80 msvcp80 msvcm80 vcomp mfc80 mfc80u atl80",
     comesWith("the Visual C++ 2005 Redistributable")},
    {"d3dx9_?? d3dx10 d3dx10_?? d3dx11_4? d3dcompiler_3? d3dcompiler_40 d3dcompiler_41 "
     "d3dcompiler_42 d3dcompiler_43 xinput1_1 xinput1_2 xinput1_3 x3daudio1_? xapofx1_?",
     comesWith("the DirectX End-User Runtime")},
    {"opencl vulkan-1", comesWith("the graphics driver")},
    {"nvcuda nvcuvid nvml nvapi nvapi64 nvencodeapi64", comesWith("NVIDIA's driver")},
    {"libgcc_s_*-1 libstdc++-6 libwinpthread-1 libgomp-1 libssp-0 libatomic-1 libquadmath-0 "
     "libgfortran-? libc++ libunwind",
     {DllSource::MinGwRuntime}},
};

} // namespace

DllOrigin originOfDll(StringRef name) {
  if (isPartOfWindows(name))
    return {DllSource::Windows};
  if (name.consume_back(".dll"))
    for (const Family &family : families)
      for (StringRef pattern : llvm::split(family.patterns, ' '))
        if (matchesWildcard(pattern, name))
          return family.origin;
  return {};
}

bool mayBeShippedToo(StringRef name) {
  return llvm::is_contained<StringRef>({"d3dcompiler_47.dll", "dbgcore.dll", "dbgeng.dll",
                                        "dbghelp.dll", "dbgmodel.dll", "directml.dll",
                                        "ucrtbase.dll"},
                                       name);
}

bool isPinnedByWindows(StringRef name) {
  static const llvm::DenseSet<StringRef> stems = wordsOf(
      "advapi32 clbcatq combase comdlg32 gdi32 gdiplus imagehlp imm32 kernel32 kernelbase msctf "
      "msvcrt normaliz nsi ntdll ole32 oleaut32 psapi rpcrt4 sechost setupapi shcore shell32 "
      "shlwapi user32 wldap32 ws2_32");
  return name.consume_back(".dll") && stems.contains(name);
}

} // namespace defsmith
