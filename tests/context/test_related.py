from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codegate.context.project import MAX_SEARCHED_FILES, MAX_SEARCHES_IF_SMALL
from codegate.context.related import MAX_CALLERS, Piece, RelatedCode
from codegate.core.change import Edit, FileChange
from tests.context.changes import shown, staged, text_of
from tests.context.test_resolver import USES


class Watched:
    """A real snapshot that notes what is asked of it."""

    def __init__(self, snapshot):
        self.snapshot, self.files_read, self.listings, self.searches = snapshot, set(), 0, 0

    def read(self, path):
        text = self.snapshot.read(path)
        if text:
            self.files_read.add(path)
        return text

    def paths(self, folder=""):
        self.listings += 1
        return self.snapshot.paths(folder)

    def file_count(self):
        return self.snapshot.file_count()

    def files_with(self, words, seconds):
        self.searches += 1
        return self.snapshot.files_with(words, seconds)

    def grep(self, pattern, **options):
        self.searches += 1
        return self.snapshot.grep(pattern, **options)


BROKEN = {
    "new parameter": {
        "a.py": "def pay(«a|a, b»):\n    pass\n",
        "b.py": "from a import pay\n# pay(DECOY)\npay(EVIDENCE)\n",
        "c.py": "from stripe import pay\npay(DECOY)\n",
    },
    "under an alias": {
        "a.py": "def pay(\n    a,\n«|    b,\n»):\n    pass\n",
        "b.py": "from a import pay as p\np(EVIDENCE)\n",
    },
    "removed": {
        "a.py": "x = 1\n«def pay():\n    pass\n|»",
        "b.py": "import a\na.pay(EVIDENCE)\n",
        "c.js": "pay(DECOY)\n",
    },
    "removed, and still used in its file": {"a.py": "«RATE = 1\n|»def f():\n    return RATE, EVIDENCE\n"},
    "removed, and still imported": {"a.py": "x = 1\n«RATE = 1\n|»", "b.py": "from a import RATE  # EVIDENCE\n"},
    "renamed method": {
        "a.py": "class A:\n    def «pay|charge»(self):\n        pass\n",
        "b.py": "from a import A\nA().pay(\n    EVIDENCE,\n)\nstripe.pay(DECOY)\n",
    },
    "constructor": {
        "a.py": "class A:\n    def __init__(self«|, b»):\n        pass\n",
        "b.py": "from a import A\nA(EVIDENCE)\nx: A = DECOY\n",
    },
    "now async": {
        "a.ts": "export «|async »function pay() {\n}\n",
        "b.tsx": "import { pay } from './a';\nif (pay(EVIDENCE)) {}\n",
    },
    "a default export under another name": {
        "pay.js": "module.exports = function (a«|, b») {\n};\n",
        "b.js": "const charge = require('./pay');\ncharge(EVIDENCE);\n",
    },
    "go, removed": {
        "p/a.go": "package p\n«func pay() {\n}\n|»",
        "p/b.go": "package p\nvar x = pay(EVIDENCE)\n",
        "q/b.go": "package q\nvar x = pay(DECOY)\n",
    },
    "go, a removed method": {
        "p/a.go": "package p\n«func (s *S) Pay() {\n}\n|»",
        "p/b.go": "package p\ntype S struct{}\nfunc f(s *S) { s.Pay(EVIDENCE) }\n",
    },
    "java, through an interface": {
        "A.java": "class A implements I {\n  public void pay() {\n«|    g();\n»  }\n}\n",
        "I.java": "interface I {\n  void pay();\n}\n",
        "U.java": "class U {\n  void f(I i) { i.pay(EVIDENCE); }\n  void g(Other o) { o.pay(DECOY); }\n}\n",
    },
    "a method that overrides the old signature": {
        "a.py": "class A:\n    def pay(self«|, b»):\n        pass\n",
        "b.py": "from a import A\nclass B(A):\n    def pay(self, EVIDENCE): pass\nclass C:\n    def pay(DECOY): pass\n",
    },
    "a new getter breaks no use of its field": {
        "A.java": "class A {\n  int n;\n  int f() { return n + DECOY; }\n  int g() { return n() + EVIDENCE; }\n"
        "«|  int n() { return 1; }\n»}\n"
    },
    "ruby, renamed": {
        "a.rb": "class A\n  def self.«pay|charge»\n  end\nend\n",
        "b.rb": "A.pay(EVIDENCE)\nB.pay(DECOY)\n",
    },
    "removed import": {"a.py": "«import os\n|»import re\ndef g():\n    'os DECOY'\ndef f():\n    os.chdir(EVIDENCE)\n"},
    "new value": {"a.py": "WAIT = «5|5000»\n", "b.py": "import a\nsleep(a.WAIT, EVIDENCE)\n"},
}


@pytest.mark.parametrize("case", BROKEN)
def test_the_uses_that_a_change_may_break_are_shown(repo, case):
    text = shown(repo, BROKEN[case])
    assert "EVIDENCE" in text
    assert "DECOY" not in text


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "def pay():\n    pass\n", "b.py": "from a import pay\npay(EVIDENCE)\n"},
        {"A.java": "class A {\n  static void pay() {}\n}\n", "B.java": "class B {\n  int n = A.pay(EVIDENCE);\n}\n"},
    ],
)
def test_the_users_of_a_deleted_file_are_shown(repo, files):
    assert "EVIDENCE" in shown(repo, files, deleted=list(files)[:1])


CART = """import json
import os
from tax import (
    rate,
    rounded,
)

class Cart:
    def clear(self):
        self.total = 0

    def add(self, net):
        «pass|self.total = net * rate()»
        return json.dumps(rounded(net))
"""
TAX = "# Per cent.\n@cached\ndef rate():\n    return 19\n\ndef rounded(\n    n,\n):\n    return n\n"
USER = "from cart import Cart\ndef buy(cart: Cart):\n    log()\n    cart.add(\n        1,\n    )\n"
SHOP = {"cart.py": CART, "tax.py": TAX, "a_test.py": USER, "web.py": USER}


def test_pieces_are_whole_and_come_most_useful_first(repo):
    with staged(repo, SHOP) as change:
        file = change.files[0]
        assert list(RelatedCode(change.snapshot).pieces(file, file.edits)) == [
            Piece("cart.py", range(1, 2), range(1, 2), "import", "json"),
            Piece("cart.py", range(3, 7), range(3, 7), "import", "tax.rate"),
            Piece("tax.py", range(1, 5), range(2, 4), "definition", "rate"),
            Piece("cart.py", range(10, 11), range(10, 11), "definition", "Cart.total"),
            Piece("web.py", range(2, 7), range(4, 7), "caller", "Cart.add"),
            Piece("a_test.py", range(2, 7), range(4, 7), "caller", "Cart.add"),
        ]


def test_the_first_pieces_cost_no_search(repo):
    with staged(repo, SHOP) as change:
        file, snapshot = change.files[0], Watched(change.snapshot)
        pieces = RelatedCode(snapshot).pieces(file, file.edits)
        assert [next(pieces).role for _ in range(3)] == ["import", "import", "definition"]
        assert (snapshot.searches, snapshot.listings, snapshot.files_read) == (0, 0, {"tax.py"})


def test_an_edit_to_a_comment_has_no_pieces(repo):
    assert shown(repo, SHOP | {"cart.py": CART.replace("«pass|self.total = net * rate()»", "# «Old|rate()»")}) == ""


def test_threads_get_the_same_pieces(repo):
    with staged(repo, SHOP) as change, ThreadPoolExecutor(4) as pool:
        related, file = RelatedCode(change.snapshot), change.files[0]
        answers = list(pool.map(lambda _: list(related.pieces(file, file.edits)), range(8)))
        assert answers == [list(RelatedCode(change.snapshot).pieces(file, file.edits))] * 8


def test_a_constant_is_no_use_of_itself(repo):
    assert shown(repo, {"a.py": "KINDS = [\n    1,\n«|    2,\n»]\nprint(KINDS)\n"}) == "print(KINDS)"


@pytest.mark.parametrize(
    "code", ["(" * 1200 + "pay" + ")" * 1200 + "()", "a" + ".b()" * 400, "a" + "[0]" * 400 + " = 1"]
)
def test_deep_nesting_is_no_error(repo, code):
    assert shown(repo, {"a.py": f"import os\n«|os.sep; {code}\n»"}) == "import os"


def test_only_a_few_callers_are_given(repo):
    callers = "".join(f"def f{i}():\n    pay()\n" for i in range(10))
    assert shown(repo, {"a.py": "def pay():\n    «pass|return 1»\n" + callers}).count("pay()") == MAX_CALLERS


def test_a_large_project_is_never_listed_and_all_of_it_is_searched_for_uses(repo):
    files = {
        "p/a/A.java": "package a;\nimport far.Far;\nclass A {\n  static void pay() {\n«|    Far.go();\n»  }\n}\n",
        "p/a/B.java": "package a;\nclass B {\n  int n = A.pay(NEAR);\n}\n",
        "q/far/Far.java": "package far;\nimport a.A;\nclass Far {\n  static void go(int IMPORTED) {}\n}\n",
        "q/far/C.java": "package far;\nimport a.A;\nclass C {\n  int n = A.pay(DISTANT);\n}\n",
    }
    with staged(repo, files | {f"z/{i}": "" for i in range(MAX_SEARCHED_FILES)}) as change:
        snapshot, file = Watched(change.snapshot), change.files[0]
        related = RelatedCode(snapshot)
        text = text_of(related, related.pieces(file, file.edits))
    assert ("NEAR" in text, "IMPORTED" in text, "DISTANT" in text, snapshot.listings) == (True, True, True, 0)


def test_deleting_much_costs_one_search(repo):
    files = {f"m{i}.py": f"x = 1\n«def old{i}():\n    pass\n|»" for i in range(MAX_SEARCHES_IF_SMALL + 5)}
    with staged(repo, files | {"tax.py": TAX, "z.py": "import tax\ntax.rate()\n"}) as change:
        snapshot = Watched(change.snapshot)
        related = RelatedCode(snapshot, change.files)
        for file in change.files:
            list(related.pieces(file, file.edits))
        assert snapshot.searches == 1
        assert [piece.path for piece in related.named("`rate`", "tax.py", 4)] == ["tax.py", "z.py"]


CLAIMED = {
    "a.py": "import redis\nfrom tax import rate\ndef f(rounded):\n    client = redis.Redis()\n"
    "    client.delete(rate(), rounded)\n«|x = 1\n»",
    "a.js": "import redis from 'redis';\nconst client = redis.createClient();\nclient.remove();\n",
    "cart.js": "export class Cart {\n  remove() {}\n}\n",
    "tax.py": TAX,
    "other.py": "def rate(): pass\ndef only_here(): pass\ndef twice(): pass\nclass Cart:\n    def delete(self): pass\n",
    "more.py": "def twice(): pass\n",
}


@pytest.mark.parametrize(
    ("claim", "place", "expected"),
    [
        ("The rate may be None.", ("a.py", 5), [("tax.py", "rate", "definition"), ("a.py", "rate", "caller")]),
        ("It skips only_here.", ("a.py", 5), [("other.py", "only_here", "definition")]),
        ("Unlike Cart.delete, it fails.", ("a.py", 5), [("other.py", "Cart.delete", "definition")]),
        ("`twice` is not called.", ("a.py", 5), []),
        ("`delete` and client.delete() drop the key.", ("a.py", 5), []),
        ("`remove` drops the key.", ("a.js", 3), []),
        ("`rounded` may be None.", ("a.py", 5), []),
        ("`rate`", ("missing.py", 1), []),
    ],
)
def test_a_claim_leads_to_what_it_names(repo, claim, place, expected):
    with staged(repo, CLAIMED) as change:
        pieces = RelatedCode(change.snapshot).named(claim, *place)
        assert [(piece.path, piece.name, piece.role) for piece in pieces] == expected


def test_broken_code_gives_pieces_within_their_files(repo):
    sources = [(path, text.replace("«", "").replace("»", "")) for case in USES.values() for path, text in case.items()]
    with staged(repo, SHOP) as change:

        @given(st.sampled_from(sources), st.data())
        def check(source, data):
            path, text = source
            start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
            broken = text[:start] + data.draw(st.text('(){}\n :=*&é."', max_size=3)) + text[end:]
            file = FileChange(path=path, status="modified", old_text=text, new_text=broken)
            first = text[:start].count("\n")
            file.edits = [Edit(first, max(first, len(file.old_lines)), first, max(first, len(file.new_lines)))]
            related = RelatedCode(change.snapshot)
            for piece in [*related.pieces(file, file.edits), *related.named("`pay` a.get()", path, end)]:
                assert 1 <= piece.lines[0] <= piece.brief[0] <= piece.brief[-1] <= piece.lines[-1]
                assert piece.lines[-1] <= len(related.lines(piece.path))

        check()
