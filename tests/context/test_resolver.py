"""What a name in an edit leads to. What must be shown holds the word EVIDENCE; what would mislead holds DECOY."""

import pytest

from tests.context.changes import shown

USES = {
    "python, same file": {
        "a.py": "def find(key):\n    return EVIDENCE.get(key)\n\ndef f():\n    «pass|find(1).name»\n"
    },
    "python, re-export": {
        "src/shop/a.py": "from shop.db import (\n    find as look,\n)\n«|look(1)\n»",
        "src/shop/db/__init__.py": "from .users import find\n",
        "src/shop/db/users.py": "def find(EVIDENCE): pass\n",
        "other.py": "def find(DECOY): pass\n",
    },
    "python, module constant": {
        "app/a.py": "from . import limits\n«|sleep(limits.WAIT)\n»",
        "app/limits.py": "WAIT = 500  # EVIDENCE\n",
    },
    "python, attribute's method": {
        "a.py": "from db import Store\nclass A:\n    def __init__(self, store: Store):\n        self.store = store\n"
        "    def f(self):\n        «pass|self.store.get(1)»\n",
        "db.py": "class Other:\n    def get(self, DECOY): pass\nclass Store:\n"
        "    async def get(self, EVIDENCE): pass\n",
    },
    "python, inherited": {
        "a.py": "from base import Base\nclass A(Base):\n    def f(self):\n        «pass|self.save(1)»\n",
        "base.py": "class Base:\n    def save(self, EVIDENCE): pass\n",
    },
    "python, a local hides a global": {
        "a.py": "rate = DECOY\nTAX = EVIDENCE\ndef f(rate):\n    «pass|return rate * TAX»\n"
    },
    "javascript, require": {
        "a.js": "const { pay: charge } = require('./lib');\n«|charge(1);\n»",
        "lib/index.js": "exports.pay = async function (EVIDENCE) {};\n",
    },
    "javascript, whole module": {
        "a.js": "const db = require('./db');\n«|db.find(1);\n»",
        "db.js": "function find(EVIDENCE) {}\nmodule.exports = { find };\n",
    },
    "javascript, default": {
        "a.js": "import go from './b.js';\n«|go(1);\n»",
        "b.js": "export default function run(EVIDENCE) {}\n",
    },
    "typescript, alias and barrel": {
        "src/ui/a.ts": "import { type Id, pay } from '@/lib';\n«|pay(1);\n»",
        "src/lib/index.ts": "export * from './pay';\n",
        "src/lib/pay.ts": "export const pay = (EVIDENCE: number) => 1;\n",
    },
    "typescript, injected": {
        "a.ts": "import { Repo } from './repo';\nclass A {\n  constructor(private repo: Repo) {}\n  f() {\n"
        "«|    this.repo.find(1);\n»  }\n}\n",
        "repo.ts": "export class Repo {\n  find(EVIDENCE: number) {}\n}\n",
    },
    "typescript, a parameter's field": {
        "a.ts": "import type { User } from './types';\nfunction f(user: User) {\n«|  return user.email.length;\n»}\n",
        "types.ts": "export interface User {\n  email?: EVIDENCE;\n}\n",
    },
    "typescript, tsconfig paths": {
        "web/a.ts": "import { pay } from '@shop/money';\n«|pay(1);\n»",
        "tsconfig.json": '{ // why\n"compilerOptions": {"paths": {"@shop/*": ["libs/*/src/main.ts"]}}}\n',
        "libs/money/src/main.ts": "export function pay(EVIDENCE: number) {}\n",
    },
    "a function passed as a value": {
        "a.py": "from b import rank\n«|sorted([], key=rank)\n»",
        "b.py": "def rank(item):\n    return EVIDENCE\n",
    },
    "the method that is overridden": {
        "a.py": "from b import Base\nclass A(Base):\n    def run(self):\n        «pass|go = 1»\n",
        "b.py": "class Base:\n    def run(self, EVIDENCE): pass\n",
    },
    "php": {
        "app/Http/A.php": "<?php\nnamespace App\\Http;\nuse App\\Models\\User;\nclass A {\n  function f(User $user) {\n"
        "«|    $user->update(1);\n»  }\n}\n",
        "app/Models/User.php": "<?php\nnamespace App\\Models;\nclass User {\n  function update($EVIDENCE) {}\n}\n",
    },
    "php, a constant": {
        "web/a.php": "<?php\nuse Acme\\Shop\\Tax;\n«|echo Tax::RATE;\n»",
        "lib/Tax.php": "<?php\nnamespace Acme\\Shop;\nclass Tax {\n  const RATE = EVIDENCE;\n}\n",
    },
    "php, require": {
        "a.php": "<?php\nrequire_once __DIR__ . '/lib/b.php';\n«|pay(1);\n»",
        "lib/b.php": "<?php\nfunction pay($EVIDENCE) {}\n",
    },
    "go, same package": {
        "p/a.go": "package p\nfunc f(s *Store) {\n«|\ts.Get(1)\n»}\n",
        "p/b.go": "package p\ntype Store struct{}\n",
        "p/c.go": "package p\nfunc (s *Store) Get(EVIDENCE int) {}\n",
    },
    "go, at the root": {
        "a.go": "package p\nfunc f() {\n«|\tpay(1)\n»}\n",
        "b.go": "package p\nfunc pay(EVIDENCE int) {}\n",
        "a/b.go": "package a\nfunc pay(DECOY int) {}\n",
    },
    "go, imported": {
        "go.mod": "module example.com/m\n",
        "cmd/a.go": 'package main\nimport (\n\t"example.com/m/db"\n)\nfunc f() {\n\ts := db.Open()\n'
        "«|\ts.Find(1)\n»}\n",
        "db/b.go": "package db\ntype S struct{}\nfunc Open() *S { return nil }\nfunc (s *S) Find(EVIDENCE int) {}\n",
    },
    "rust, use": {
        "src/a.rs": "use crate::db::{self, users::{find, Other}};\nfn f() {\n«|    find(1);\n»}\n",
        "src/db/users.rs": "pub fn find(EVIDENCE: u8) {}\n",
    },
    "rust, mod": {
        "src/main.rs": "mod db;\nfn f() {\n«|    db::find(1);\n»}\n",
        "src/db/mod.rs": "pub fn find(EVIDENCE: u8) {}\n",
    },
    "rust, method": {
        "src/a/b.rs": "use super::db::Store;\nfn f(s: &Store) {\n«|    s.get(1);\n»}\n",
        "src/a/db.rs": "pub struct Store;\nimpl Store {\n    pub fn get(&self, EVIDENCE: u8) {}\n}\n",
    },
    "java, imported": {
        "src/main/java/x/web/A.java": "package x.web;\nimport x.db.Repo;\nclass A {\n  private final Repo repo;\n"
        "  void f() {\n«|    repo.find(1);\n»  }\n}\n",
        "src/main/java/x/db/Repo.java": "package x.db;\npublic interface Repo {\n  User find(int EVIDENCE);\n}\n",
    },
    "java, same package": {
        "x/A.java": "package x;\nclass A {\n  void f() {\n«|    sleep(Limits.WAIT);\n»  }\n}\n",
        "x/Limits.java": "package x;\nclass Limits {\n  static final int WAIT = EVIDENCE;\n}\n",
    },
    "kotlin": {
        "src/x/web/A.kt": "package x.web\nimport x.db.find\nfun f() {\n«|    find(1)\n»}\n",
        "src/x/db/Users.kt": "package x.db\nfun find(EVIDENCE: Int): User? = null\n",
    },
    "swift": {
        "Sources/App/UI/A.swift": "func f(store: Store) {\n«|    store.load(id: 1)\n»}\n",
        "Sources/App/Data/B.swift": "struct Store {\n    func load(id EVIDENCE: Int) {}\n}\n",
    },
    "c, header and body": {
        "src/a.c": '#include "buf.h"\nvoid f(void) {\n«|  release(b);\n»}\n',
        "src/buf.h": "void release(struct buf *b);\n",
        "src/buf.c": "void release(struct buf *b) {\n  free(EVIDENCE);\n}\n",
    },
    "cpp": {
        "a.cpp": '#include "store.hpp"\nvoid f(db::Store& store) {\n«|  store.get(1);\n»}\n',
        "store.hpp": "namespace db {\nclass Store {\n public:\n  int* get(int EVIDENCE);\n};\n}\n",
    },
    "python, import alias": {
        "a.py": "import shop.db as d\nfrom shop import tax as t\n«|d.find(t.RATE)\n»",
        "shop/db.py": "def find(EVIDENCE): pass\n",
        "shop/tax.py": "RATE = 1\ndef find(DECOY): pass\n",
    },
    "python, a constructor in a large class": {
        "a.py": "from b import Big\n«|Big(1)\n»",
        "b.py": "class Big:\n    def __init__(self, EVIDENCE): pass\n" + "    def f(self, DECOY): pass\n" * 40,
    },
    "python, an element of a list": {
        "a.py": "from b import load\ndef f():\n    for user in load():\n        «pass|user.pay()»\n",
        "b.py": "class User:\n    def pay(self, EVIDENCE): pass\ndef load() -> list[User]: ...\n",
    },
    "javascript, renamed on the way": {
        "a.js": "import { settle as go } from './lib';\n«|go(1);\n»",
        "lib/index.js": "export { pay as settle } from './pay.js';\nfunction go(DECOY) {}\n",
        "lib/pay.js": "function inner(EVIDENCE) {}\nexport { inner as pay };\n",
    },
    "javascript, prototype": {
        "a.js": "const R = require('./r');\n«|new R().send(1);\n»",
        "r.js": "function Reply() {}\nReply.prototype.send = function (EVIDENCE) {};\nmodule.exports = Reply;\n",
    },
    "vue": {
        "src/A.vue": '<template><p>pay(DECOY)</p></template>\n<script setup lang="ts">\n'
        "import { pay } from '@/pay';\n«|pay(1);\n»</script>\n",
        "src/pay.ts": "export function pay(EVIDENCE: number) {}\n",
    },
    "vue, options": {
        "A.vue": "<script>\nexport default {\n  methods: {\n    pay(EVIDENCE) {},\n    f() {\n«|      this.pay();\n»"
        "    },\n  },\n};\n</script>\n",
    },
    "svelte": {
        "A.svelte": "<script>\n  function pay(EVIDENCE) {}\n«|  pay(1);\n»</script>\n{#if a < b}<p>{a}</p>{/if}\n",
    },
    "php, documented types": {
        "A.php": "<?php\nclass A {\n  /** @var Box */\n  private $box;\n  function f() {\n"
        "«|    $this->box->conf->get(1);\n»  }\n}\n",
        "Box.php": "<?php\n/**\n * @property Conf $conf\n */\nclass Box {}\n",
        "other.php": "<?php\nclass Conf {\n  function get($EVIDENCE) {}\n}\n",
    },
    "go, an element of a slice": {
        "p/a.go": "package p\nfunc f(all Users) {\n\tfor _, u := range all {\n«|\t\tu.Pay()\n»\t}\n}\n",
        "p/b.go": "package p\ntype Users []*User\ntype User struct{ Base }\ntype Base struct{}\n"
        "func (b Base) Pay(EVIDENCE int) {}\n",
    },
    "go, the interface that is implemented": {
        "go.mod": "module m\n",
        "p/a.go": "package p\ntype S struct{}\nfunc (s *S) Get(id int) error {\n«|\tx := 1\n»}\n",
        "q/b.go": "package q\ntype Store interface {\n\tGet(EVIDENCE int) error\n}\n"
        "type Wide interface {\n\tGet(DECOY int) error\n\tPut()\n}\n",
    },
    "rust, re-export and a macro's arguments": {
        "src/main.rs": "use crate::db::Store;\nfn f(s: Option<Store>) {\n    if let Some(s) = s {\n"
        '«|        println!("{}", s.get(1));\n»    }\n}\n',
        "src/db/mod.rs": "mod store;\npub use self::store::Store;\n",
        "src/db/store.rs": "pub struct Store;\n",
        "src/db/more.rs": "use super::Store;\nimpl Store {\n    pub fn get(&self, EVIDENCE: u8) {}\n}\n",
    },
    "java, static import": {
        "x/A.java": "package x;\nimport static y.Util.pay;\nclass A {\n  void f(int pay) {\n«|    pay(1);\n»  }\n}\n",
        "y/Util.java": "package y;\nclass Util {\n  static void pay(int EVIDENCE) {}\n}\n",
    },
    "ruby, a constant in a module": {
        "lib/shop/a.rb": "module Shop\n  class A\n    def initialize\n      @store = Store.new\n    end\n"
        "    def f\n«|      @store.get(1)\n»    end\n  end\nend\n",
        "lib/shop/store.rb": "module Shop\n  class Store\n    def get(key)\n      EVIDENCE\n    end\n  end\nend\n",
        "lib/other/store.rb": "module Other\n  class Store\n    def get(key)\n      DECOY\n    end\n  end\nend\n",
    },
    "ruby, a mixin": {
        "a.rb": "class A\n  include Paying\n  def f\n«|    paid?\n»  end\nend\n",
        "lib/x.rb": "module Paying\n  def paid?\n    EVIDENCE\n  end\nend\n",
    },
    "csharp, partial class": {
        "A.cs": "using Shop.Db;\nnamespace Shop.Web;\nclass A {\n  readonly Repo _repo;\n  async Task F() {\n"
        "«|    await this._repo?.Find<int>(1);\n»  }\n}\n",
        "Repo.cs": "namespace Shop.Db;\npartial class Repo {}\n",
        "Repo.Find.cs": "namespace Shop.Db {\npartial class Repo {\n  public T Find<T>(int EVIDENCE) {}\n}\n}\n",
    },
    "csharp, extension method": {
        "A.cs": "class A {\n  void F(string s) {\n«|    s.Tidy();\n»  }\n}\n",
        "E.cs": "static class E {\n  public static void Tidy(this Uri DECOY) {}\n"
        "  public static void Tidy(this string EVIDENCE) {}\n}\n",
    },
    "shell": {
        "bin/a.sh": '. "$HERE/lib.sh"\nmain() {\n  local pay=1\n«|  pay "$1"\n»}\n',
        "bin/lib.sh": "pay() {\n  echo EVIDENCE\n}\n",
        "other.sh": "pay() {\n  echo DECOY\n}\n",
    },
}

PAY = "def pay(DECOY): pass\n"
CART = "class Cart:\n    def delete(self, DECOY): pass\n" + "    pass\n" * 40  # Too long to be shown whole.
UNKNOWN = {
    "a parameter hides an import": {"a.py": "from b import pay\ndef f(pay):\n    «pass|pay()»\n", "b.py": PAY},
    "a loop variable": {"a.py": "from b import pay\ndef f(x):\n    for pay in x:\n        «pass|pay()»\n", "b.py": PAY},
    "a comprehension": {"a.py": "from b import pay\n«|[pay() for pay in x]\n»", "b.py": PAY},
    "a lambda": {"a.py": "from b import pay\n«|g(lambda pay: pay())\n»", "b.py": PAY},
    "with as": {"a.py": "from b import pay\ndef f():\n    with x as pay:\n        «pass|pay()»\n", "b.py": PAY},
    "a local that is bound later": {"a.py": PAY + "def f():\n    «pass|pay()»\n    _, pay = x\n"},
    "a comment and a string": {"a.py": "from b import pay\n«|x = 'pay()'  # pay()\n»", "b.py": PAY},
    "an import in a string": {"a.py": '"""\nfrom b import pay\n"""\n«|pay()\n»', "b.py": PAY},
    "another function's import": {"a.py": "def g():\n    from b import pay\ndef f():\n    «pass|pay()»\n", "b.py": PAY},
    "a keyword argument": {"a.py": "from b import pay\n«|g(pay=1)\n»", "b.py": PAY},
    "a method is no function": {"a.py": "class A:\n    def pay(DECOY): pass\n    def f(self):\n        «pass|pay()»\n"},
    "a library's object": {
        "a.py": "import redis\n" + CART + "def f():\n    client = redis.Redis()\n    «pass|client.delete(1)»\n"
    },
    "an object of no known type": {"a.py": CART + "def f(cart):\n    «pass|cart.delete(1)»\n"},
    "an object of either type": {
        "a.py": CART + "def f():\n    c = Cart()\n    c = g()\n    «pass|c.delete(1)»\n",
    },
    "a module beside a package's file": {
        "p/__init__.py": "",
        "p/a.py": "import redis\n«|redis.pay()\n»",
        "p/redis.py": PAY,
    },
    "javascript, destructured": {"a.js": "function pay(DECOY) {}\nfunction f({ a: [pay] }) {\n«|  pay();\n»}\n"},
    "javascript, a package": {
        "a.js": "import { pay } from 'stripe';\n«|pay();\n»",
        "stripe.js": "export function pay(DECOY) {}\n",
    },
    "javascript, another this": {
        "a.js": "class A {\n  pay(DECOY) {}\n  f() {\n    on(function () {\n«|      this.pay();\n»    });\n  }\n}\n"
    },
    "php, another namespace": {
        "a.php": "<?php\nnamespace A;\nuse Lib\\User;\n«|User::find();\n»",
        "User.php": "<?php\nnamespace A\\Models;\nclass User {\n  static function find($DECOY) {}\n}\n",
    },
    "go, a library's package": {
        "go.mod": "module m\n",
        "a.go": 'package p\nimport "github.com/x/db"\nfunc f() {\n«|\tdb.Open()\n»}\n',
        "db/b.go": "package db\nfunc Open(DECOY int) {}\n",
    },
    "go, a local hides a package": {
        "go.mod": "module m\n",
        "a.go": 'package p\nimport "m/db"\nfunc f() {\n\tdb := g()\n«|\tdb.Open()\n»}\n',
        "db/b.go": "package db\nfunc Open(DECOY int) {}\n",
    },
    "rust, another crate": {
        "src/a.rs": "use other::pay;\nfn f() {\n«|    pay();\n»}\n",
        "src/lib.rs": "pub fn pay(DECOY: u8) {}\n",
    },
    "rust, a match arm": {
        "src/a.rs": "fn pay(DECOY: u8) {}\nfn f() {\n    match x {\n«|        A(pay) => pay(),\n»    }\n}\n"
    },
    "java, another package": {
        "x/A.java": "package x;\nimport java.util.Timer;\nclass A {\n  void f(Timer t) {\n«|    t.stop();\n»  }\n}\n",
        "x/Timer.java": "package x;\nclass Timer {\n  void stop(int DECOY) {}\n}\n",
    },
    "java, a local hides a field": {
        "A.java": "class A {\n  int n = DECOY;\n  void f() {\n    int n;\n«|    g(n);\n»  }\n}\n"
    },
    "ruby, a block's parameter": {"a.rb": "def pay\n  DECOY\nend\ndef f\n  x.each do |pay|\n«|    pay\n»  end\nend\n"},
    "csharp, a namespace that is not used": {
        "A.cs": "namespace A;\nclass A {\n  void F() {\n«|    Repo.Find();\n»  }\n}\n",
        "Repo.cs": "namespace B;\nclass Repo {\n  public static void Find(int DECOY) {}\n}\n",
    },
    "shell, a local": {"a.sh": 'N=DECOY\nf() {\n  local N=1\n«|  echo "$N"\n»}\n'},
    "c, a parameter": {"a.c": "int n = DECOY;\nvoid f(int *n) {\n«|  g(n);\n»}\n"},
    "kotlin, a loop": {"a.kt": "val n = DECOY\nfun f() {\n    for (n in x) {\n«|        g(n)\n»    }\n}\n"},
    "swift, if let": {"a.swift": "let n = DECOY\nfunc f() {\n    if let n = x {\n«|        g(n)\n»    }\n}\n"},
}


@pytest.mark.parametrize("case", USES)
def test_a_name_leads_to_its_definition(repo, case):
    text = shown(repo, USES[case])
    assert "EVIDENCE" in text
    assert "DECOY" not in text


@pytest.mark.parametrize("case", UNKNOWN)
def test_a_name_that_only_looks_like_a_definition_leads_nowhere(repo, case):
    assert "DECOY" not in shown(repo, UNKNOWN[case])


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.py": "# from old import pay\nfrom new import pay\n«|pay()\n»",
            "old.py": PAY,
            "new.py": "def pay(EVIDENCE): pass\n",
        },
        {
            "a.js": "/*\nimport { pay } from './old';\n*/\nimport { pay } from './new';\n«|pay();\n»",
            "old.js": "export function pay(DECOY) {}\n",
            "new.js": "export function pay(EVIDENCE) {}\n",
        },
    ],
)
def test_a_commented_out_import_does_not_count(repo, files):
    text = shown(repo, files)
    assert ("EVIDENCE" in text, "DECOY" in text) == (True, False)


def test_a_continuation_line_that_starts_with_a_star_is_code(repo):
    text = "function rate(EVIDENCE) {}\nfunction f(net) {\n  return net\n    * «2|rate()»;\n}\n"
    assert "EVIDENCE" in shown(repo, {"a.js": text})


def test_circles_of_imports_bases_and_values_end(repo):
    files = {
        "a.py": "from b import *\nclass A(B):\n    def f(self, a):\n        a = a.copy().again(a.b())\n"
        "        «pass|self.g(missing(), B.y.z(), a.go())»\n",
        "b.py": "from a import *\nclass B(A): pass\n",
    }
    assert "class B(A)" in shown(repo, files)
