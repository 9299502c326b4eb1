# Limits for one branch, measured as its pull request would be.
# `git fence replay` shows how they would have treated your past changes.
max_files: 30
max_diff_lines: 1000

uncounted_globs: ["*.lock", package-lock.json, npm-shrinkwrap.json, pnpm-lock.yaml, bun.lockb,
                  "pylock*.toml", go.sum, go.work.sum]

# `**/.env` also covers a folder of that name; `!` makes an exception.
forbidden_globs: ["**/.env", "**/.env.*", "!.env.example", "!.env.sample", "!.env.template",
                  id_rsa, id_dsa, id_ecdsa, id_ed25519, "*.key", "*.p12", "*.pfx",
                  .netrc, .pypirc, "**/.aws/credentials"]
allow_deleting_forbidden: true

required_test_globs: ["tests/", "test/", "__tests__/", "test_*.py", "*_test.py", "*_test.go",
                      "*.test.*", "*.spec.*", tests.rs]
tests_needed_for: ["*.py", "*.js", "*.jsx", "*.mjs", "*.cjs", "*.ts", "*.tsx", "*.go", "*.rs"]

enforce:
  required_test_globs: warn   # reverts and inline Rust tests have no test file
