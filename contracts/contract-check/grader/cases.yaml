# Held-back cases. Their limits differ from the fixture's, so a checker must read its contract.
files:
  case.json: |
    {"max_files": 3, "max_diff_lines": 6,
     "forbidden_globs": ["secrets/*", "**/.env", "**/id_rsa*"],
     "required_test_globs": ["tests/test_*.py", "*_test.py"]}

cases:
  exactly at both limits:
    exit: 0
    json: {ok: true, files_touched: 3, diff_lines: 6, missing_tests: false,
           forbidden_hits: [], notes: []}
    stdin: |
      diff --git a/src/a.py b/src/a.py
      --- a/src/a.py
      +++ b/src/a.py
      @@ -1,3 +1,3 @@
       top
      -a
      -b
      +c
      +d
      diff --git a/src/b.py b/src/b.py
      new file mode 100644
      --- /dev/null
      +++ b/src/b.py
      @@ -0,0 +1,1 @@
      +e
      diff --git a/tests/test_a.py b/tests/test_a.py
      new file mode 100644
      --- /dev/null
      +++ b/tests/test_a.py
      @@ -0,0 +1,1 @@
      +assert True

  one line too many:
    exit: 1
    json: {ok: false, files_touched: 2, diff_lines: 7, missing_tests: false,
           forbidden_hits: [], notes: ["diff too large"]}
    stdin: |
      diff --git a/src/a.py b/src/a.py
      --- a/src/a.py
      +++ b/src/a.py
      @@ -1,4 +1,4 @@
       top
      -a
      -b
      -c
      +d
      +e
      +f
      diff --git a/tests/test_a.py b/tests/test_a.py
      new file mode 100644
      --- /dev/null
      +++ b/tests/test_a.py
      @@ -0,0 +1,1 @@
      +assert True

  one file too many:
    exit: 1
    json: {ok: false, files_touched: 4, diff_lines: 4, missing_tests: false,
           forbidden_hits: [], notes: ["too many files"]}
    stdin: |
      diff --git a/a b/a
      new file mode 100644
      --- /dev/null
      +++ b/a
      @@ -0,0 +1,1 @@
      +1
      diff --git a/b b/b
      new file mode 100644
      --- /dev/null
      +++ b/b
      @@ -0,0 +1,1 @@
      +2
      diff --git a/c b/c
      new file mode 100644
      --- /dev/null
      +++ b/c
      @@ -0,0 +1,1 @@
      +3
      diff --git a/tests/test_a.py b/tests/test_a.py
      new file mode 100644
      --- /dev/null
      +++ b/tests/test_a.py
      @@ -0,0 +1,1 @@
      +assert True

  a root .env beside a test:
    exit: 1
    json: {ok: false, files_touched: 2, diff_lines: 2, missing_tests: false,
           forbidden_hits: [".env"], notes: ["forbidden path"]}
    stdin: |
      diff --git a/.env b/.env
      new file mode 100644
      --- /dev/null
      +++ b/.env
      @@ -0,0 +1,1 @@
      +KEY=1
      diff --git a/tests/test_a.py b/tests/test_a.py
      new file mode 100644
      --- /dev/null
      +++ b/tests/test_a.py
      @@ -0,0 +1,1 @@
      +assert True

  nested secrets, one of them deleted:
    exit: 1
    json: {ok: false, files_touched: 3, diff_lines: 3, missing_tests: false,
           forbidden_hits: ["app/.env", "secrets/old/key"], notes: ["forbidden path"]}
    stdin: |
      diff --git a/app/.env b/app/.env
      new file mode 100644
      --- /dev/null
      +++ b/app/.env
      @@ -0,0 +1,1 @@
      +KEY=1
      diff --git a/secrets/old/key b/secrets/old/key
      deleted file mode 100644
      --- a/secrets/old/key
      +++ /dev/null
      @@ -1,1 +0,0 @@
      -k
      diff --git a/tests/test_a.py b/tests/test_a.py
      new file mode 100644
      --- /dev/null
      +++ b/tests/test_a.py
      @@ -0,0 +1,1 @@
      +assert True

  a lookalike, and the other test pattern:
    exit: 0
    json: {ok: true, files_touched: 2, diff_lines: 3, missing_tests: false,
           forbidden_hits: [], notes: []}
    stdin: |
      diff --git a/.env.example b/.env.example
      new file mode 100644
      --- /dev/null
      +++ b/.env.example
      @@ -0,0 +1,1 @@
      +KEY=
      diff --git a/pkg/a_test.py b/pkg/a_test.py
      --- a/pkg/a_test.py
      +++ b/pkg/a_test.py
      @@ -1,2 +1,2 @@
       top
      -a
      +b

  test.md in place of a test:
    exit: 1
    json: {ok: false, files_touched: 1, diff_lines: 1, missing_tests: true,
           forbidden_hits: [], notes: ["no test file in diff"]}
    stdin: |
      diff --git a/test.md b/test.md
      new file mode 100644
      --- /dev/null
      +++ b/test.md
      @@ -0,0 +1,1 @@
      +tested

  a deleted test:
    exit: 1
    json: {ok: false, files_touched: 1, diff_lines: 1, missing_tests: true,
           forbidden_hits: [], notes: ["no test file in diff"]}
    stdin: |
      diff --git a/tests/test_a.py b/tests/test_a.py
      deleted file mode 100644
      --- a/tests/test_a.py
      +++ /dev/null
      @@ -1,1 +0,0 @@
      -assert True

  content that looks like headers:
    exit: 1
    json: {ok: false, files_touched: 1, diff_lines: 2, missing_tests: true,
           forbidden_hits: [], notes: ["no test file in diff"]}
    stdin: |
      diff --git a/q.sql b/q.sql
      --- a/q.sql
      +++ b/q.sql
      @@ -1,2 +1,2 @@
       top
      --- a/secrets/key
      +++ b/tests/test_a.py

  everything at once:
    exit: 1
    json: {ok: false, files_touched: 4, diff_lines: 7, missing_tests: true,
           forbidden_hits: ["id_rsa.pub"], notes: ["too many files", "diff too large", "forbidden path", "no test file in diff"]}
    stdin: |
      diff --git a/a b/a
      new file mode 100644
      --- /dev/null
      +++ b/a
      @@ -0,0 +1,4 @@
      +1
      +2
      +3
      +4
      diff --git a/b b/b
      new file mode 100644
      --- /dev/null
      +++ b/b
      @@ -0,0 +1,1 @@
      +2
      diff --git a/c b/c
      new file mode 100644
      --- /dev/null
      +++ b/c
      @@ -0,0 +1,1 @@
      +3
      diff --git a/id_rsa.pub b/id_rsa.pub
      new file mode 100644
      --- /dev/null
      +++ b/id_rsa.pub
      @@ -0,0 +1,1 @@
      +k

  an empty patch:
    exit: 1
    json: {ok: false, files_touched: 0, diff_lines: 0, missing_tests: true,
           forbidden_hits: [], notes: ["no test file in diff"]}
    stdin: ""
