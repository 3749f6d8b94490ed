import pytest
from hypothesis import given
from hypothesis import strategies as st

from codegate.syntax.boundaries import split_points
from codegate.syntax.symbols import enclosing, symbols
from codegate.syntax.tree import parses

SAMPLES = {
    "a.py": (
        "LIMIT = 3\nclass Cart(Base):\n    items = []\n    @cached\n    async def total(\n"
        "        self,\n    ) -> int:\n"
        "        local = 1\n        def inner(): pass\n",
        "constant LIMIT, class Cart, field Cart.items, method Cart.total, function Cart.total.inner",
    ),
    "a.js": (
        "const LIMIT = 3;\nclass Cart { total() { const local = 1; } }\nconst add = (a) => a;\n"
        "exports.pay = function () {};\ndescribe('x', () => { let local = 1; });\nconst { a, b } = c;\n",
        "constant LIMIT, class Cart, method Cart.total, function add, function pay",
    ),
    "a.tsx": (
        "interface Item { price: number }\ntype Id = string;\nexport function View(p: Item) { return <b/>; }\n",
        "class Item, field Item.price, type Id, function View",
    ),
    "a.php": (
        "<?php\nclass Cart { const LIMIT = 3; private $items; function total() {} }\nfunction pay() {}\n",
        "class Cart, constant Cart.LIMIT, field Cart.items, method Cart.total, function pay",
    ),
    "a.go": (
        "package p\nconst Limit = 3\ntype Cart[T any] struct { items int }\n"
        "func (c *Cart[T]) Total() { var local int }\nfunc Pay() {}\n",
        "constant Limit, class Cart, field Cart.items, method Cart.Total, function Pay",
    ),
    "a.rs": (
        "const LIMIT: u8 = 3;\nstruct Cart { items: u8 }\nimpl<T> Sum for Cart<T> { fn total() {} }\nfn pay() {}\n",
        "constant LIMIT, class Cart, field Cart.items, extension Cart, method Cart.total, function pay",
    ),
    "A.java": (
        "class Cart { static final int LIMIT = 3; Cart() {} int total() { int local = 1; return local; } }\n",
        "class Cart, constant Cart.LIMIT, method Cart.Cart, method Cart.total",
    ),
    "a.kt": (
        "const val LIMIT = 3\nclass Cart(val items: Int) {\n  fun total(): Int {\n val local = 1\n"
        " }\n}\nfun pay() = 1\n",
        "constant LIMIT, class Cart, field Cart.items, method Cart.total, function pay",
    ),
    "a.swift": (
        "let limit = 3\nstruct Cart {\n init() {}\n}\nextension Cart {\n func total() { let local = 1 }\n}\n",
        "variable limit, class Cart, method Cart.init, extension Cart, method Cart.total",
    ),
    "a.c": (
        "#define LIMIT 3\nstruct cart { int items; };\nchar *name(struct cart *c);\nint pay(void) { int local; }\n",
        "constant LIMIT, class cart, field cart.items, function name, function pay",
    ),
    "a.rb": (
        "module Shop\n  LIMIT = 3\n  class Cart < Base\n    def total\n      local = 1\n    end\n"
        "    def self.empty?; end\n  end\nend\n",
        "module Shop, constant Shop.LIMIT, class Shop.Cart, method Shop.Cart.total, method Shop.Cart.empty?",
    ),
    "a.cs": (
        "namespace Shop;\nclass Cart\n#if NET\n  : A\n#else\n  : B\n#endif\n{\n  const int Limit = 3;\n"
        "  int Items { get; }\n  int Total() { var local = 1; }\n}\n",
        "class Cart, constant Cart.Limit, field Cart.Items, method Cart.Total",
    ),
    "a.sh": ("LIMIT=3\npay() {\n  local n=1\n}\nLANG=C sort\n", "constant LIMIT, function pay"),
    "a.vue": (
        "<template>\n  <p>function no() {}</p>\n</template>\n<script>\nfunction pay() {}\n</script>\n",
        "function pay",
    ),
    "a.h": ("class EXPORT Cart {\n public:\n  int total(int a);\n};\n", "class Cart, method Cart.total"),
    "a.cpp": (
        "namespace shop { class Cart { int total(); }; }\nint &Cart::total() {}\n",
        "module shop, class shop.Cart, method shop.Cart.total, method Cart.total",
    ),
}


@pytest.mark.parametrize("path", SAMPLES)
def test_definitions_are_found_and_locals_are_not(path):
    text, expected = SAMPLES[path]
    assert ", ".join(f"{symbol.kind} {symbol.qualified}" for symbol in symbols(path, text)) == expected


def test_a_signature_is_one_line_with_its_decorators():
    total = symbols("a.py", SAMPLES["a.py"][0])[3]
    assert total.signature == "@cached async def total(self) -> int:"
    assert (total.first_line, total.line, total.signature_end_line, total.end_line) == (4, 5, 7, 9)


def test_wide_characters_do_not_shift_a_signature():
    assert symbols("a.py", "# 😀 é 漢\ndef größe(a):  # 😀\n    pass\n")[0].signature == "def größe(a):"


@pytest.mark.parametrize(
    ("line", "names"), [(1, []), (3, ["Cart"]), (4, ["Cart", "total"]), (9, ["Cart", "total", "inner"]), (99, [])]
)
def test_enclosing_is_outermost_first(line, names):
    assert [symbol.name for symbol in enclosing("a.py", SAMPLES["a.py"][0], line)] == names


@pytest.mark.parametrize("path", ["a.vue", "a.svelte"])
def test_the_scripts_of_a_component_keep_their_line_numbers(path):
    text = '<script>\nlet a;\n</script>\n<p>é {a < 1}</p>\n<script lang="ts">function f(n: number) {\n}</script>\n'
    assert [(one.signature, one.line, one.end_line) for one in symbols(path, text)] == [
        ("let a;", 2, 2),
        ("function f(n: number)", 5, 6),
    ]


def test_text_and_minified_files_have_no_symbols():
    assert symbols("notes.md", "def f(): pass") == symbols("a.js", "function f(){};" * 5000) == []


@given(st.sampled_from(list(SAMPLES)), st.data())
def test_broken_code_gives_symbols_within_the_file(path, data):
    text = SAMPLES[path][0]
    start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    text = text[:start] + data.draw(st.text("(){}\n :=*&é", max_size=3)) + text[end:]
    for symbol in symbols(path, text):
        assert 1 <= symbol.first_line <= symbol.line <= symbol.end_line <= text.count("\n") + 1


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "x = ''\n", True),
        ("a.py", "", True),
        ("a.py", "def f(:\n  pass\n", False),
        ("a.rs", 'const A: &str = r"";\n///\nfn f() {}\n', True),
        ("a.c", "int f() { return 1 }", False),
        ("a.txt", "(((", True),
    ],
)
def test_parses(path, text, expected):
    assert parses(path, text) is expected


def test_cuts_fall_between_statements_and_keep_comments_with_their_code():
    text = "def a():\n    x = f(\n        1,\n    )\n    return x\n\n# About b.\n@cached\ndef b():\n    pass\n"
    assert split_points("a.py", text, 0, 10) == {4: 1, 6: 0}
    assert split_points("a.py", text, 1, 6) == {4: 1}


def test_without_a_grammar_cuts_follow_blank_lines():
    assert split_points("a.txt", "a\nb\n\n  c\n\nd\n", 0, 6) == {3: 1, 5: 0}
