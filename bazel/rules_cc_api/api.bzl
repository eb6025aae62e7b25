"""A target that provides the CcInfo and cc_common of rules_cc. defs.bzl says why."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

def _rules_cc_api_impl(_ctx):
    # ToolchainInfo is the one built-in provider that takes any fields.
    return [platform_common.ToolchainInfo(CcInfo = CcInfo, cc_common = cc_common)]

rules_cc_api = rule(implementation = _rules_cc_api_impl)
