# Work lands here as a series of small commits, so each is judged alone.
scope: commit
max_files: 60
max_diff_lines: 3000
max_file_bytes: 500000
forbidden_globs: ["**/.env", "id_rsa*", "id_ed25519*", "*.pem", ".venv*/", ".tools/"]
required_test_globs: ["tests/"]
tests_needed_for: ["hooks/"]
uncounted_globs: ["tests/data/"]

# The packets' PROMPT.md files are products here, not instructions.
prompt_globs: []

enforce:
  required_test_globs: warn
