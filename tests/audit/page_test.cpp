// The web page, in a real browser.

#include "shipped_folder.h"

namespace defsmith::test {
namespace {

class Page : public ShippedFolder {
public:
  void SetUp() override { REQUIRE_PROGRAM("chromium"); }

  /// Opens the page with `script` after its own, and gives the JSON of what that returns.
  llvm::json::Value inBrowser(StringRef page, StringRef script) const {
    write(
        "probe.html",
        fmt::format("{}<script>document.body.dataset.answer = "
                    "encodeURIComponent(JSON.stringify((() => {{ "
                    "const all = selector => [...document.querySelectorAll(selector)]; {} }})()));"
                    "</script>",
                    read(page), script));
    Strings command{"chromium",
                    "--headless",
                    "--disable-gpu",
                    "--disable-quic",
                    "--no-first-run",
                    "--disable-background-networking",
                    "--disable-component-update",
                    "--disable-sync",
                    "--user-data-dir=" + path("profile"),
                    "--dump-dom"};
    if (StringRef(run({"id", "-u"}).output).trim() == "0")
      command.emplace_back("--no-sandbox");
    std::string dom = mustSucceed(run(command + Strings{"file://" + path("probe.html")})).output;
    StringRef encoded = StringRef(dom).split("<body data-answer=\"").second.split('"').first;
    std::string answer;
    for (size_t i = 0; i < encoded.size(); i += encoded[i] == '%' ? 3 : 1)
      answer += encoded[i] == '%' ? llvm::fromHex(encoded.substr(i + 1, 2))[0] : encoded[i];
    return valueOf(llvm::json::parse(answer));
  }
};

TEST_F(Page, ShowsMarkupAsTextAndDrawsOnlyTheRowsInView) {
  std::string markup = "</script><!--<img src='x' onerror='window[`hit`]=1'>&amp;@DATA@";
  buildBig(64999, "\"" + markup + "\"=f DATA\n");
  EXPECT_TRUE(exitsWith(1, defsmith({"audit", "big.dll", "--def", "big.def", "--html", "a.html"})));
  llvm::json::Value seen = inBrowser("a.html", R"(
    const names = () => all("#rows .row").map(row => row.children[2].textContent);
    const count = () => document.querySelector("#count").textContent;
    const search = text => {
      const box = document.querySelector("#search");
      box.value = text;
      box.dispatchEvent(new Event("input"));
      return {count: count(), first: names()[0]};
    };
    const seen = {count: count(), isSmall: all("*").length < 500};
    const view = document.querySelector("#view");
    view.scrollTop = view.scrollHeight;
    view.dispatchEvent(new Event("scroll"));
    seen.lastOrdinal = all("#rows .row").at(-1).children[0].textContent;
    seen.word = search("RARE f64990(");
    seen.markup = search("onerror");
    seen.problem = all("#problems p")[0].textContent;
    seen.isInert = !window.hit && all("img").length === 0;
    search("");
    all(".share")[1].click();
    seen.share = count();
    return seen;)");
  EXPECT_EQ(at(seen, "count"), "65,000 of 65,000");
  EXPECT_EQ(at(seen, "isSmall"), "true");
  EXPECT_EQ(at(seen, "lastOrdinal"), "65000");
  EXPECT_EQ(at(seen, "word"), R"j({"count":"1 of 65,000","first":"rare::f64990(void)"})j");
  EXPECT_EQ(at(seen, "markup/first"), markup);
  EXPECT_THAT(at(seen, "problem"), HasSubstr(markup));
  EXPECT_EQ(at(seen, "isInert"), "true");
  EXPECT_EQ(at(seen, "share"), "6,500 of 65,000, in rare::");
}

TEST_F(Page, KeepsEachNamesOwnIdentifierInView) {
  std::string scope = "Box<" + std::string(200, 'A') + ">";
  buildDll("long",
           fmt::format("struct {1}; template <class> struct Box {{ virtual void open(int) {{}} }};"
                       "template struct __declspec(dllexport) {0};",
                       scope, std::string(200, 'A')));
  mustSucceed(defsmith({"audit", "long.dll", "--html", "a.html"}));
  EXPECT_EQ(at(inBrowser("a.html", R"j(
    const cell = all("#rows .name").find(cell => cell.textContent.includes("open("));
    const own = cell.children[1];
    return [[cell.textContent.slice(0, 4), own.textContent, own.scrollWidth <= own.clientWidth,
            own.getBoundingClientRect().right <= cell.getBoundingClientRect().right]];)j"),
               "0"),
            R"(["Box<","open",true,true])");
}

TEST_F(Page, OverloadsShowTheParameterInWhichTheyDiffer) {
  buildDll("long", fmt::format("struct {0}; __declspec(dllexport) void get({0} *, long) {{}}"
                               "__declspec(dllexport) void get({0} *, short) {{}}",
                               std::string(200, 'A')));
  mustSucceed(defsmith({"audit", "long.dll", "--html", "a.html"}));
  llvm::json::Value seen = inBrowser("a.html", R"(
    return {names: all("#rows .name").map(cell => cell.textContent.replace("\u2026", "...")).sort()};)");
  EXPECT_EQ(at(seen, "names"), R"j(["get(... long)","get(... short)"])j");
}

TEST_F(Page, ABrokenArrowStandsOutAndAClickOpensTheExports) {
  unship("bin/base.dll");
  EXPECT_TRUE(exitsWith(1, defsmith({"audit", "bin", "--html", "a.html"})));
  llvm::json::Value seen = inBrowser("a.html", R"(
    const boxes = all(".box"), [sound, broken] = all(".arrow");
    const look = arrow => getComputedStyle(arrow);
    const edges = boxes.map(box => box.getBoundingClientRect());
    const seen = {boxes: boxes.map(box => box.querySelector("text").textContent),
                  areInOrder: edges.every((edge, i) => i === 0 || edge.left > edges[i - 1].right),
                  broken: broken.textContent, chain: all(".chain")[0].textContent,
                  standsOut: look(broken).stroke !== look(sound).stroke &&
                    parseFloat(look(broken).strokeWidth) > 2 * parseFloat(look(sound).strokeWidth),
                  before: all("#rows .name").length};
    boxes[1].dispatchEvent(new MouseEvent("click"));
    seen.after = [all("#exports")[0], ...all("#rows .name")].map(cell => cell.textContent);
    return seen;)");
  EXPECT_EQ(at(seen, "boxes"), R"j(["app.exe","kit.dll","base.dll (not found)"])j");
  EXPECT_EQ(at(seen, "areInOrder"), "true");
  EXPECT_EQ(at(seen, "broken"), "kit.dll -> base.dll: NOT FOUND, 1 import");
  EXPECT_EQ(at(seen, "chain"), "app.exe -> kit.dll -> base.dll");
  EXPECT_EQ(at(seen, "standsOut"), "true");
  EXPECT_EQ(at(seen, "before"), "0");
  EXPECT_EQ(at(seen, "after"), R"j(["Exports of kit.dll","kit_open(void)"])j");
}

TEST_F(Page, OfManyFilesThePictureHasTheFaults) {
  unship("bin/base.dll");
  for (int i = 0; i < 100; ++i)
    write(fmt::format("bin/a{}.dll", i), read("base.dll"));
  EXPECT_TRUE(exitsWith(1, defsmith({"audit", "bin", "--html", "a.html"})));
  EXPECT_EQ(at(inBrowser("a.html", R"(
    const list = all("#image")[0], before = all(".box").length;
    list.selectedIndex = 1;
    list.dispatchEvent(new Event("change"));
    return [[list.length, before, all(".box").length, all(".arrow.error").length,
             all("#exports")[0].textContent]];)"),
               "0"),
            R"([103,3,4,1,"Exports of a0.dll"])");
}

} // namespace
} // namespace defsmith::test
