load(":api.bzl", "rules_cc_api")

rules_cc_api(
    name = "rules_cc_api",
    visibility = ["//visibility:public"],
)
